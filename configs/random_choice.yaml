# Cloze or multiple choice, no training: a random candidate. See docs/readers.md.
vectors:
  method: random  # Unused.
model:
  name: random_choice
