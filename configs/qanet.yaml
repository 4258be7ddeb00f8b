# QANet at its published sizes. See docs/train.md.
reading:
  max_passage_words: 400
  characters: true
vectors:
  method: glove
  size: 300
  character_size: 200
model:
  name: qanet
  hidden_size: 128
  heads: 8
  model_blocks: 7
  dropout: 0.1
train:
  epochs: 10
  batch_size: 32
  learning_rate: 0.001
  schedule: linear
  l2: 3.0e-7
  clip_norm: 5
  average: 0.9999
  words_per_pass: 2000
