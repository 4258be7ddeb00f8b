"""Fits the heads that make a follow-up stand alone."""
