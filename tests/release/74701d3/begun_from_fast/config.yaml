data:
  train:
  - train.json
  dev:
  - dev.json
  cache: null
reading:
  segmenter: rjieba
  selection: match
  max_passages: 8
  max_passage_words: 128
  max_question_words: 50
  max_answer_words: 60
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
model:
  name: hierarchical
  hidden_size: 64
  highway_layers: 1
  fragment: true
  summary: true
  dropout: 0.2
  narrow: true
  across_documents: false
  encoder_layers: 1
  tune_words: true
  tune_characters: false
train:
  epochs: 1
  batch_size: 2
  learning_rate: 0.001
  schedule: halve
  halve_every: 1
  l2: 0.001
  clip_norm: null
  average: 0.0
  references: best
  risk_weight: 0.0
  init: builtin
  seed: 1
  device: auto
  mixed_precision: false
  processes: 1
  threads: 1
  words_per_pass: 12000
  checkpoint_minutes: 0.0
