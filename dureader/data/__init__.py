"""Data files: questions in, predictions out."""
