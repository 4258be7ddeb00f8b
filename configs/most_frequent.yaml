# Cloze, no training: the most frequent candidate. See docs/train.md.
vectors:
  method: random  # Unused.
model:
  name: most_frequent
