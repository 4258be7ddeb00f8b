"""Training span readers: their loss and their task."""
