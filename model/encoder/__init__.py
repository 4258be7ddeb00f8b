"""Trains and exports the encoder that ranks, reads and judges a passage in one pass."""
