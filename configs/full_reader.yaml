# The paper's network with all the heads of a full reader, as `fast` is. With train.init, only the
# `train` section applies.
reading:
  max_passage_words: 128
  max_answer_words: 60
  characters: true
  features: [match, position, word_class, coverage]
  null_answer: true
vectors:
  method: random
  size: 32
  max_words: 2000
  character_size: 96
model:
  name: full_reader
  hidden_size: 64
  encoder_layers: 1
  highway_layers: 1
  narrow: true
  tune_words: true
  dropout: 0.1
train:
  epochs: 3
  batch_size: auto
  learning_rate: 0.001
  schedule: linear
  l2: 0
  clip_norm: 5
