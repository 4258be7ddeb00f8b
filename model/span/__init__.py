"""The losses of span readers."""
