"""Trains the ranker that chooses a long answer among runs of sentences."""
