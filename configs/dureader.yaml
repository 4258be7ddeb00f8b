# The paper's six layers, sizes and vectors, with the inputs, labels and training that measured
# best. docs/train.md lists every setting.
reading:
  segmenter: rjieba
  selection: match
  max_passages: 5
  max_passage_words: 500
  max_question_words: 50
  characters: true
  features: [match, title, position, agreement, word_class, sentence, document, kind]
labels:
  locator: rouge
  every_passage: true
vectors:
  method: glove
  size: 200
  max_words: 500000
  character_size: 32
model:
  name: hierarchical
  hidden_size: 100
  fragment: true
  summary: true
  dropout: 0.1
  tune_characters: true
  direct: true
train:
  epochs: 3
  batch_size: auto
  learning_rate: 0.002
  schedule: linear
  warm_up: 200
  l2: 0
  clip_norm: 5
  references: all
