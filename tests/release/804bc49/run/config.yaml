data:
  train:
  - train.json
  dev:
  - dev.json
  cache: null
reading:
  segmenter: rjieba
  selection: match
  max_passages: 5
  max_passage_words: 500
  max_question_words: 50
  max_answer_words: 30
  characters: true
  features:
  - match
  - title
  - position
  - agreement
  - word_class
  - sentence
  - document
  - kind
  null_answer: true
labels:
  locator: rouge
  min_rouge_l: 0.3
  max_gap: 5
  every_passage: true
vectors:
  method: random
  file: null
  size: 8
  max_words: 500000
  min_count: 2
  window: 10
  epochs: 15
  seed: 0
  memory_mb: 512
  gensim_threads: 1
  character_size: 4
  characters_from: null
  elmo_size: 0
  elmo_updates: 1000
model:
  name: hierarchical
  cell: lstm
  hidden_size: 4
  highway_layers: 1
  fragment: true
  summary: true
  dropout: 0.0
  narrow: true
  across_documents: false
  ranking: false
  verification: false
  encoder_layers: 1
  tune_words: false
  tune_characters: true
  direct: true
train:
  epochs: 3
  batch_size: 2
  learning_rate: 0.03
  schedule: linear
  halve_every: 9
  warm_up: 2
  direct_rate: 0.04
  l2: 0.0
  clip_norm: 5.0
  average: 0.5
  references: all
  risk_weight: 0.0
  init: null
  seed: 1
  device: auto
  mixed_precision: false
  processes: auto
  threads: 1
  words_per_pass: 12000
  checkpoint_minutes: 0.0
