"""Fits the heads that choose among passages and say how sure an answer is."""
