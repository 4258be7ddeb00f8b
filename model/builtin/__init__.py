"""The recipe of the built-in model that reads meaning, with the examples written for it."""
