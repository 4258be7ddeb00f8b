# Multiple choice, no training: the sliding window. See docs/train.md.
vectors:
  method: random  # Unused.
model:
  name: window_choice
