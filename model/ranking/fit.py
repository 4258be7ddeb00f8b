"""Fits a whole ranker, or tunes one to a user's questions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import paddle
from paddle import Tensor
from paddle.nn import functional

from dureader.extractors.runs.networks import Weights, head_logits
from dureader.extractors.runs.ranker import Ranker, Ranking, rank_runs
from model.ranking.cases import Case
from model.ranking.descent import descend, random_weights, scaling
from model.ranking.runs import RunSettings, fit_runs

_INNER_FOLDS = 3
_HEAD_MEMBERS, _HEAD_HIDDEN, _HEAD_STEPS = 3, 12, 200
_QUALITY_PENALTY, _ABSENCE_PENALTY, _TUNING_PENALTY = 0.003, 0.0005, 0.02


def fit_ranker(cases: Sequence[Case], settings: RunSettings) -> Ranker:
    """The heads learn from rankings by scorers that did not train on the case."""
    cheaper, ranked = replace(settings, members=2), []
    groups = sorted({case.lesson.group for case in cases})
    for fold in range(_INNER_FOLDS):
        held = set(groups[fold::_INNER_FOLDS])
        weights = fit_runs([case for case in cases if case.lesson.group not in held], cheaper)
        ranked += [(c, rank_runs(weights, c.candidates)) for c in cases if c.lesson.group in held]
    absent = np.array([[not case.answered] for case, _ in ranked])
    absence = _fit_head(ranked, absent, _ABSENCE_PENALTY)
    return Ranker(fit_runs(cases, settings), _fit_quality(ranked, _QUALITY_PENALTY), absence)


def tune_ranker(ranker: Ranker, cases: Sequence[Case], seed: int) -> Ranker:
    """`absence` stays as it is, because users' files hold few questions without an answer."""
    ranked = [(case, rank_runs(ranker.runs, case.candidates)) for case in cases if case.answered]
    if not ranked:
        return ranker
    runs = fit_runs(cases, RunSettings(epochs=6, rate=0.002, penalty=0.05, seed=seed), ranker.runs)
    return Ranker(runs, _fit_quality(ranked, _TUNING_PENALTY, ranker.quality), ranker.absence)


def _fit_quality(
    ranked: Sequence[tuple[Case, Ranking]], penalty: float, start: Weights | None = None
) -> Weights:
    ranked = [pair for pair in ranked if pair[0].answered]
    targets = [[case.span_quality, case.run_qualities[found.order[0]]] for case, found in ranked]
    return _fit_head(ranked, np.array(targets), penalty, start)


def _fit_head(
    ranked: Sequence[tuple[Case, Ranking]],
    targets: np.ndarray,
    penalty: float,
    start: Weights | None = None,
) -> Weights:
    signals = np.array([ranking.signals for _, ranking in ranked])
    importance = np.array([[case.lesson.head_weight] for case, _ in ranked])
    width, outputs = signals.shape[1], targets.shape[1]
    shapes = {
        "hidden": (width, _HEAD_HIDDEN),
        "hidden_bias": (1, _HEAD_HIDDEN),
        "direct": (width, outputs),
        "output": (_HEAD_HIDDEN, outputs),
        "bias": (1, outputs),
    }
    initial = start or {**random_weights(shapes, _HEAD_MEMBERS, 0), **scaling("", signals)}
    x, y, share = (
        paddle.to_tensor(array.astype(np.float32))
        for array in (signals, targets, importance / importance.sum())
    )

    def loss(weights: Weights, _: int) -> Tensor:
        logits = head_logits(weights, x)
        return ((functional.softplus(logits) - y * logits) * share).sum()

    return descend(initial, loss, range(_HEAD_STEPS), 0.03, penalty, start is not None)
