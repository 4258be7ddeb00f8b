"""Fits the ranker with which an encoder answers from web pages."""
