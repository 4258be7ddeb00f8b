"""Builds the table that lets a search match words by meaning."""
