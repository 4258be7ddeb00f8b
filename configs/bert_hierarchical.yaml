# BERT under the hierarchical reader's upper layers. See docs/train.md.
reading:
  segmenter: wordpiece
  max_question_words: 61
  max_passage_words: 448
  max_answer_words: 448
vectors:
  method: random  # Unused: BERT brings its own.
model:
  name: bert_hierarchical
  pretrained: google-bert/bert-base-chinese
  hidden_size: 100
  fragment: true
  summary: true
  dropout: 0.1
train:
  epochs: 3
  batch_size: 32
  learning_rate: 0.00005
  schedule: linear
  l2: 0
  clip_norm: 1
  words_per_pass: 2000
