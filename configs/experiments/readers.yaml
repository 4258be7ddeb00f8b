# dureader experiment readers --data DATA. See docs/score.md.
about: >-
  Every reader under one budget: 2 epochs over 3,000 training questions on one thread, with hidden
  size 32, match features and random word vectors, scored on 600 dev questions with one seed. Span
  questions are CMRC 2018's, each among two distractors, read as 3 windows of 64 words. BERT cannot
  be narrowed, so it keeps 1 layer and gets 1 epoch over 600 questions, read as 2 windows of 96
  characters. Cloze and multiple-choice readers see 150 words of the passage, for 4 epochs.
seeds: [1]
groups:
  - subset: {name: cmrc2018, train: 3000, dev: 600, distractors: 2}
    set: &budget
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
    runs:
      - {name: selected_paragraph}
      - {name: lead}
      - {name: sliding_window}
      - name: hierarchical
        set: &small {model.hidden_size: 32, model.encoder_layers: 1, model.highway_layers: 1}
      - name: passage_ranking
        config: hierarchical
        set: {<<: *small, model.summary: false, model.ranking: true}
      - name: verification
        config: hierarchical
        set: {<<: *small, model.summary: false, model.verification: true}
      - {name: sru, config: hierarchical, set: {<<: *small, model.cell: sru}}
      - {name: elmo, config: hierarchical, set: {<<: *small, vectors.elmo_size: 32}}
      - name: bidaf
        set:
          model.hidden_size: 32
          model.character_filters: 16
          model.highway_layers: 1
          model.modelling_layers: 1
      - {name: match_lstm, set: {model.hidden_size: 32}}
      - {name: drqa, set: {model.hidden_size: 32, model.layers: 2, model.tuned_words: 200}}
      - name: qanet
        set:
          vectors.character_size: 8
          model.hidden_size: 32
          model.heads: 2
          model.highway_layers: 1
          model.embedding_convolutions: 1
          model.model_blocks: 1
          model.model_convolutions: 1

  - subset: {name: cmrc2018, train: 600, dev: 600, distractors: 2}
    set:
      <<: *budget
      reading.max_passages: 2
      reading.max_passage_words: 96
      reading.max_answer_words: 60
      train.epochs: 1
      train.batch_size: 8
      train.learning_rate: 0.0003
      model.layers: 1
      model.tune_words: false
    runs:
      - {name: bert}
      - {name: bert_hierarchical, set: {model.hidden_size: 32, model.highway_layers: 1}}

  - subset: {name: cloze, train: 3000, dev: 600}
    set: &choosing
      <<: *budget
      reading.max_passage_words: 150
      reading.max_question_words: 20
      train.epochs: 4
      model.hidden_size: 32
    runs:
      - {name: random_candidate, config: random_choice}
      - {name: most_frequent}
      - {name: deep_lstm}
      - {name: attentive}
      - {name: impatient}
      - {name: stanford_cloze}

  - subset: {name: cloze, train: 3000, dev: 600}
    set:  # A linear model has no hidden size or dropout, and needs larger steps.
      reading.max_passage_words: 150
      reading.max_question_words: 20
      train.epochs: 4
      train.batch_size: 16
      train.threads: 1
    runs:
      - {name: feature_classifier}

  - subset: {name: c3, train: 3000, dev: 600}
    set: *choosing
    runs:
      - {name: random_choice}
      - {name: window_choice}
      - {name: stanford_choice}
