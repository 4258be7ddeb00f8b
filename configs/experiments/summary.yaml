# dureader experiment summary --data DATA. See docs/experiments.md.
about: >-
  Does the summary layer do the work of passage ranking and of answer verification, without a loss
  of its own? Each takes its place in turn, under the budget of the ablation: 3,000 training and 600
  dev questions of CMRC 2018, each among two distractors; hidden size 32; 2 epochs; three seeds.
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
      - {name: none, config: hierarchical, set: {model.summary: false}}
      - {name: summary, config: hierarchical}
      - name: passage_ranking
        config: hierarchical
        set: {model.summary: false, model.ranking: true}
      - name: verification
        config: hierarchical
        set: {model.summary: false, model.verification: true}
