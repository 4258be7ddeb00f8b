# dureader experiment ablation --data DATA. See docs/score.md.
about: >-
  The paper's ablation, cut down for a CPU. One pass over all the labelled questions that `fast`
  learns from, each with a sentence or two around its answer and two such distractors; a narrow
  network of hidden size 32; two seeds. Entity questions have a short span as their answer, and
  description questions have whole sentences.
seeds: [1, 2]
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
      - {name: detail, config: hierarchical, set: {model.fragment: false, model.summary: false}}
      - {name: detail+fragment, config: hierarchical, set: {model.summary: false}}
      - {name: detail+fragment+summary, config: hierarchical}
      - {name: sliding_window}
