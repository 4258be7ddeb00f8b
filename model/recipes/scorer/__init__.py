"""Fits a built-in model's scorer on questions that its network never trained on."""
