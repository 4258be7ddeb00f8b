"""Cleaning and segmentation that keep a map back to the user's own characters."""
