# BERT with a start and an end vector. See docs/train.md.
reading:
  segmenter: wordpiece
  max_question_words: 61
  max_passage_words: 448
  max_answer_words: 448
vectors:
  method: random  # Unused: BERT brings its own.
model:
  name: bert
  pretrained: google-bert/bert-base-chinese
  dropout: 0.1
train:
  epochs: 3
  batch_size: 32
  learning_rate: 0.00005
  schedule: linear
  l2: 0
  clip_norm: 1
  words_per_pass: 2000
