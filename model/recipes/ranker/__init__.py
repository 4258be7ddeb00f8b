"""Fits a built-in model's ranker of long answers on the DuReader demo."""
