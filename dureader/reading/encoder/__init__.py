"""Answers from one pretrained encoder, which ranks and reads a passage in one pass."""
