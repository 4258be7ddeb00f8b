data:
  train:
  - train.json
  dev:
  - dev.json
  cache: null
reading:
  segmenter: rjieba
  selection: match
  max_passages: 3
  max_passage_words: 128
  max_question_words: 50
  max_answer_words: 30
  characters: true
  features:
  - match
  - position
  - word_class
  null_answer: true
labels:
  locator: rouge
  min_rouge_l: 0.3
  max_gap: 5
  every_passage: false
vectors:
  method: glove
  file: null
  size: 200
  max_words: 500000
  min_count: 2
  window: 10
  epochs: 15
  seed: 0
  memory_mb: 512
  gensim_threads: 1
  character_size: 64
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
  tune_words: true
  tune_characters: false
  direct: false
train:
  epochs: 2
  batch_size: 2
  learning_rate: 0.001
  schedule: halve
  halve_every: 1
  warm_up: 0
  direct_rate: 0.04
  l2: 0.001
  clip_norm: null
  average: 0.0
  references: best
  risk_weight: 0.0
  init: tiny_fast
  seed: 1
  device: auto
  mixed_precision: false
  processes: auto
  threads: 1
  words_per_pass: 12000
  checkpoint_minutes: 0.0
