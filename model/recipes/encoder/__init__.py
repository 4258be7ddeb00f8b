"""Trains the built-in encoder: its examples, its two stages, and its screening head."""
