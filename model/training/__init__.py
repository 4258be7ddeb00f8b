"""The training loop that every reader shares."""
