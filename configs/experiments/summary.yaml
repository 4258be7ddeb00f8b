# dureader experiment summary --data DATA. See docs/score.md.
about: >-
  Does the summary layer do the work of passage ranking and of answer verification, without a loss
  of its own? Each takes its place in turn, under the budget of the ablation but with one seed.
  With the ablation's --out, the two runs that they have in common are not trained again.
seeds: [1]
groups:
  - subset: {name: labelled, train: 30000, dev: 2000, distractors: 2}
    set:
      reading.max_passages: 3
      reading.max_passage_words: 160
      reading.max_answer_words: 120
      reading.characters: true
      reading.features: [match, position]
      vectors.method: random
      vectors.size: 16
      vectors.max_words: 2000
      vectors.character_size: 32
      vectors.characters_from: google-bert/bert-base-chinese
      train.epochs: 1
      train.batch_size: 32
      train.learning_rate: 0.006
      train.schedule: linear
      train.l2: 0
      train.clip_norm: 5
      train.average: 0
      train.threads: 1
      train.checkpoint_minutes: 1
      model.dropout: 0
      model.narrow: true
      model.tune_words: true
      model.hidden_size: 32
      model.encoder_layers: 1
      model.highway_layers: 1
    runs:
      - {name: detail+fragment, config: hierarchical, set: {model.summary: false}}
      - {name: detail+fragment+summary, config: hierarchical}
      - name: detail+fragment+ranking
        config: hierarchical
        set: {model.summary: false, model.ranking: true}
      - name: detail+fragment+verification
        config: hierarchical
        set: {model.summary: false, model.verification: true}
