# The paper's network and training settings, on our data preparation. These are the defaults.
# docs/train.md lists every setting.
reading:
  segmenter: rjieba
  selection: match
  max_passages: 5
  max_passage_words: 500
  max_question_words: 50
labels:
  locator: rouge
vectors:
  method: glove
  size: 200
  max_words: 500000
model:
  name: hierarchical
  hidden_size: 100
  fragment: true
  summary: true
  dropout: 0.2
train:
  epochs: 7
  batch_size: 24
  learning_rate: 0.001
  halve_every: 1
  l2: 0.001
