# dureader experiment ablation --data DATA. See docs/experiments.md.
about: >-
  The paper's ablation, cut down for a CPU. 3,000 training and 600 dev questions of CMRC 2018, each
  with its passage among two distractors; 3 windows of 64 words; hidden size 32; match features and
  random word vectors; 2 epochs on one thread; three seeds.
seeds: [1, 2, 3]
groups:
  - subset: {name: cmrc2018, train: 3000, dev: 600, distractors: 2}
    set:
      reading.max_passages: 3
      reading.max_passage_words: 64
      reading.max_answer_words: 40
      reading.features: [match]
      vectors.method: random
      vectors.size: 32
      vectors.max_words: 2000
      train.epochs: 2
      train.batch_size: 16
      train.learning_rate: 0.005
      train.schedule: linear
      train.l2: 0
      train.clip_norm: 5
      train.average: 0
      train.threads: 1
      train.checkpoint_minutes: 1
      model.dropout: 0.1
      model.hidden_size: 32
      model.encoder_layers: 1
      model.highway_layers: 1
    runs:
      - {name: detail, config: hierarchical, set: {model.fragment: false, model.summary: false}}
      - {name: detail+fragment, config: hierarchical, set: {model.summary: false}}
      - {name: detail+fragment+summary, config: hierarchical}
      - {name: sliding_window}
