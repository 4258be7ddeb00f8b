"""The recipe that builds every shipped file: `python -m model.recipes`."""
