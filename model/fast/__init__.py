"""The recipe of `fast`, the small built-in model."""
