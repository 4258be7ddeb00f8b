# Cloze or multiple choice, no training: a random candidate. See docs/train.md.
vectors:
  method: random  # Unused.
model:
  name: random_choice
