data:
  train:
  - facts.json
  dev:
  - facts.json
  cache: null
reading:
  segmenter: rjieba
  selection: match
  max_passages: 5
  max_passage_words: 500
  max_question_words: 50
  max_answer_words: 300
  characters: false
  features: []
  null_answer: false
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
  name: encoder
  pretrained: bert
  layers: null
  tune_words: false
  dropout: 0.0
  architecture:
    hidden_size: 16
    intermediate_size: 16
    num_attention_heads: 2
    num_hidden_layers: 2
    max_position_embeddings: 512
    type_vocab_size: 2
    layer_norm_eps: 1.0e-12
    model_type: bert
  frozen_layers: 1
  distil: 0.0
  fragment: false
  summary: false
train:
  epochs: 2
  batch_size: 2
  learning_rate: 5.0e-05
  schedule: linear
  halve_every: 1
  warm_up: 0
  direct_rate: 0.04
  l2: 0.0
  clip_norm: 1.0
  average: 0.0
  references: best
  risk_weight: 0.0
  init: tiny_meaning
  seed: 1
  device: auto
  mixed_precision: false
  processes: auto
  threads: 1
  words_per_pass: 3000
  checkpoint_minutes: 0.0
