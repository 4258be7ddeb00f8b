# dureader experiment features --data DATA. See docs/score.md.
about: >-
  The feature-based classifier, and the same without each feature in turn: 4 epochs over 3,000 cloze
  questions, with 150 words of the passage, scored on 600 dev questions.
groups:
  - subset: {name: cloze, train: 3000, dev: 600}
    set:
      reading.max_passage_words: 150
      reading.max_question_words: 20
      train.batch_size: 16
      train.threads: 1
    runs:
      - {name: most_frequent}
      - {name: all_features, config: feature_classifier}
      - {name: no_in_question, config: feature_classifier, set: {model.without: [in_question]}}
      - {name: no_frequency, config: feature_classifier, set: {model.without: [frequency]}}
      - {name: no_position, config: feature_classifier, set: {model.without: [position]}}
      - {name: no_n_gram, config: feature_classifier, set: {model.without: [n_gram]}}
      - {name: no_distance, config: feature_classifier, set: {model.without: [distance]}}
      - {name: no_co_occurrence, config: feature_classifier, set: {model.without: [co_occurrence]}}
