# The Stanford Attentive Reader as in DrQA, at its published sizes. See docs/train.md.
reading:
  features: [exact_match, word_class, frequency]
vectors:
  method: glove
  size: 300
model:
  name: drqa
  hidden_size: 128
  layers: 3
  tuned_words: 1000
  dropout: 0.3
train:
  epochs: 10
  batch_size: 32
  learning_rate: 0.002
  schedule: linear
  l2: 0
  clip_norm: 10
