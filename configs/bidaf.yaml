# BiDAF at its published sizes. See docs/train.md.
reading:
  characters: true
vectors:
  method: glove
  size: 100
  character_size: 8
model:
  name: bidaf
  hidden_size: 100
  character_filters: 100
  dropout: 0.2
train:
  epochs: 12
  batch_size: 60
  learning_rate: 0.002
  schedule: linear
  l2: 0
  clip_norm: 5
  average: 0.999
