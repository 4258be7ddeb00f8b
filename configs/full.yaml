# For the full DuReader set: the paper's network with the switches that gained points for
# competition entries there. It has not been trained at that size. See docs/train.md.
reading:
  characters: true
  features: [match, title, position, agreement, word_class]
vectors:
  method: glove
  character_size: 96
  characters_from: google-bert/bert-base-chinese
model:
  name: hierarchical
  across_documents: true
train:
  schedule: linear
  l2: 0
  clip_norm: 5
  average: 0.999
  references: all
  risk_weight: 1
