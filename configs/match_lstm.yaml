# Match-LSTM with the boundary pointer, at its published sizes. See docs/train.md.
vectors:
  method: glove
  size: 300
model:
  name: match_lstm
  hidden_size: 150
  dropout: 0.2
train:
  epochs: 10
  batch_size: 30
  learning_rate: 0.002
  schedule: linear
  l2: 0
  clip_norm: 5
