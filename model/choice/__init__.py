"""Training and running the cloze and multiple-choice readers."""
