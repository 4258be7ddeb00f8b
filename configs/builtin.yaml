# The first stage of the model `fast`. The recipe supplies its data, and makes it a full reader.
reading:
  max_passages: 3
  max_passage_words: 128
  max_answer_words: 60
  characters: true
  features: [match, position, word_class]
  null_answer: true
vectors:
  method: random
  size: 32
  max_words: 2000
  character_size: 96
  characters_from: google-bert/bert-base-chinese
model:
  name: hierarchical
  hidden_size: 64
  encoder_layers: 1
  highway_layers: 1
  narrow: true
  tune_words: true
  dropout: 0.2
train:
  epochs: 3
  batch_size: 32
  learning_rate: 0.003
  schedule: linear
  l2: 0
  clip_norm: 5
  average: 0.995
  references: all
