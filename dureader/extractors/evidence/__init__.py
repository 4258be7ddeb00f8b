"""Weighs the passages that a model has read against each other, and answers from the best."""
