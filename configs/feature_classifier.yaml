# Cloze: a linear classifier on hand-made features. See docs/train.md.
reading:
  max_passage_words: 500
vectors:
  method: random  # Unused.
model:
  name: feature_classifier
train:
  epochs: 4
  batch_size: 32
  learning_rate: 0.1
  schedule: linear
  l2: 0
