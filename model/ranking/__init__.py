"""Trains the ranker that follows the built-in model's network."""
