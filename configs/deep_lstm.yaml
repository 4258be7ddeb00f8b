# Cloze: the Deep LSTM Reader. See docs/train.md.
reading:
  max_passage_words: 500
  features: [match]
vectors:
  method: glove
  size: 100
  max_words: 50000
model:
  name: deep_lstm
  hidden_size: 256
  layers: 2
  dropout: 0.2
train:
  epochs: 10
  batch_size: 32
  learning_rate: 0.002
  schedule: linear
  l2: 0
  clip_norm: 10
