# One pretrained encoder that ranks, reads and judges: the built-in model's network.
# It is also the preset of --set train.init=meaning. See docs/train.md.
model:
  name: encoder
  pretrained: cross-encoder/mmarco-mMiniLMv2-L12-H384-v1
  frozen_layers: 6
  distil: 0.02
  fragment: false
  summary: false
train:
  epochs: 2
  batch_size: 16
  learning_rate: 0.00005
  schedule: linear
  l2: 0
  clip_norm: 1
  words_per_pass: 3000
