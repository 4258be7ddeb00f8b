"""Per-question counts, from which come all figures, breakdowns and bootstrap intervals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dureader.errors import InputError
from dureader.scoring.bleu import ORDERS, corpus_bleu, ratio

RESAMPLES = 1000
_PERCENTILES = (2.5, 97.5)
_WEIGHTS_AT_ONCE = 1 << 20


class Difference(NamedTuple):
    """A figure's gain in points, its 95% interval, and the two-sided p-value of no gain."""

    gain: float
    low: float
    high: float
    p_value: float


@dataclass(frozen=True)
class Tally:
    """Arrays with one row a question, whose sums give the figures on a scale of 0 to 100.

    `counts["items"]` is how many scored items a row sums: one, except in the sub-tasks, which
    score a yes/no question once a label and count entities in questions of every type.
    """

    ids: tuple[str, ...]
    counts: Mapping[str, np.ndarray]
    smoothed: bool

    @property
    def count(self) -> int:
        return int(self.counts["items"].sum())

    def select(self, wanted: Sequence[bool] | np.ndarray) -> "Tally":
        rows = np.flatnonzero(wanted)
        counts = {name: values[rows] for name, values in self.counts.items()}
        return replace(self, ids=tuple(self.ids[row] for row in rows), counts=counts)

    def figures(self) -> dict[str, float]:
        whole = self.weighted(np.ones((1, len(self.ids))))
        return {name: float(values[0]) for name, values in whole.items()}

    def intervals(self, resamples: int = RESAMPLES, seed: int = 0) -> dict[str, list[float]]:
        """Each figure's 95% percentile interval when questions are drawn with replacement."""
        draws = self.resampled(resamples, seed)
        return {name: np.percentile(draws[name], _PERCENTILES).tolist() for name in draws}

    def resampled(self, resamples: int, seed: int) -> dict[str, np.ndarray]:
        blocks = [self.weighted(weights) for weights in _draws(len(self.ids), resamples, seed)]
        return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}

    def weighted(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """The figures of corpora that hold each question `weights[corpus, question]` times."""
        sums = {name: weights @ values for name, values in self.counts.items()}
        figures: dict[str, np.ndarray] = {
            name: ratio(sums[name], sums["items"])
            for name in ("em", "f1", "rouge_l")
            if name in sums
        }
        bleu = corpus_bleu(
            sums["matches"], sums["ngrams"], sums["length"], sums["reference_length"], self.smoothed
        )
        figures |= {f"bleu_{n}": bleu[:, n - 1] for n in ORDERS}
        if "entities" in sums:
            right, predicted, wanted = sums["entities"].T
            figures["entity_precision"] = ratio(right, predicted)
            figures["entity_recall"] = ratio(right, wanted)
            figures["entity_f1"] = ratio(2 * right, predicted + wanted)
        return {name: 100 * values for name, values in figures.items()}


def compare(
    baseline: Tally, candidate: Tally, resamples: int = RESAMPLES, seed: int = 0
) -> dict[str, Difference]:
    """Test whether one system beats another, by a paired bootstrap over the questions.

    Args:
        baseline: One system's `Scorer.tally`.
        candidate: The other's, against the same references.
        resamples: How many times the questions are drawn.
        seed: Fixes the draws.

    Returns:
        For each figure, `candidate - baseline` with its interval and p-value.

    Example:
        >>> old, new = (Scorer().tally(one, references) for one in (before, after))
        >>> compare(old, new)["rouge_l"].p_value
    """
    if baseline.ids != candidate.ids:
        raise InputError("a paired comparison needs both systems scored on the same questions")
    before, after = baseline.figures(), candidate.figures()
    draws_before, draws_after = (
        tally.resampled(resamples, seed) for tally in (baseline, candidate)
    )
    differences = {}
    for name in before:
        gains = draws_after[name] - draws_before[name]
        low, high = np.percentile(gains, _PERCENTILES).tolist()
        tail = min(int((gains <= 0).sum()), int((gains >= 0).sum()))
        p_value = min(1.0, 2 * (tail + 1) / (resamples + 1))
        differences[name] = Difference(after[name] - before[name], low, high, p_value)
    return differences


def _draws(questions: int, resamples: int, seed: int) -> Iterator[np.ndarray]:
    """Blocks of (resamples, questions): how often each question is drawn."""
    random = np.random.default_rng(seed)
    block = max(1, _WEIGHTS_AT_ONCE // max(1, questions))
    for done in range(0, resamples, block):
        rows = min(block, resamples - done)
        drawn = random.integers(questions, size=(rows, questions))
        drawn += questions * np.arange(rows)[:, None]
        yield np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)
