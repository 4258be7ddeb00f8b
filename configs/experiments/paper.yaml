# dureader experiment paper --data DUREADER. See docs/score.md.
about: >-
  The paper's ablation at full size: its network, its data preparation and its training settings,
  with three seeds.
seeds: [1, 2, 3]
groups:
  - runs:
      - {name: detail, config: paper, set: {model.fragment: false, model.summary: false}}
      - {name: detail+fragment, config: paper, set: {model.summary: false}}
      - {name: detail+fragment+summary, config: paper}
      - {name: selected_paragraph}
