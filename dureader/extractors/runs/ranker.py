"""Chooses between the network's span and a run of sentences, and says how sure it is."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from dureader.errors import InputError
from dureader.extractors.candidates import Method
from dureader.extractors.runs.networks import Weights, head_logits, run_logits
from dureader.extractors.runs.runs import Runs, find_runs
from dureader.extractors.runs.signals import needs_sentences, run_signals, span_signals
from dureader.reading.saved import RANKER
from dureader.reading.span.decode import Distribution, Span, best_spans
from dureader.reading.span.material import Material
from dureader.query.parse import Query
from dureader.records import Length
from dureader.scoring.rouge import RECALL_WEIGHT
from dureader.storage import write_arrays

_RIVALS, _RUNNER_UP = 200, 0.9
_LEAN = 0.05  # Of a span and a run that are about as good, people want the span.
_PARTS = ("runs", "quality", "absence")


class Candidates(NamedTuple):
    """What the ranker needs of a question. None of it depends on the ranker's weights."""

    question: str
    span: Span
    """The network's best."""
    signals: np.ndarray
    runs: Runs


class Ranking(NamedTuple):
    order: np.ndarray
    """The likeliest runs, best first."""
    values: np.ndarray
    """Their expected overlap with the answer."""
    signals: np.ndarray


def find_candidates(
    question: str, material: Material, found: Distribution, max_words: int
) -> Candidates:
    span = next(best_spans(found, max_words))
    signals = span_signals(question, material, found, span)
    return Candidates(question, span, signals, find_runs(question, material, found))


def weigh_runs(
    weights: Weights, runs: Runs, recall_weight: float = RECALL_WEIGHT
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every run's chance of being the answer; the likeliest, best first; and their values.

    A value is the expected ROUGE-L, if the answer is a run and runs share only their overlap.
    """
    logits = run_logits(weights, runs.inputs()).astype(np.float64)
    chances = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).mean(axis=0)
    likely = np.argsort(-chances, kind="stable")[:_RIVALS]
    ends = runs.sizes.cumsum()
    start, end = (ends - runs.sizes)[runs.first[likely]], ends[runs.last[likely]]
    common = (np.minimum.outer(end, end) - np.maximum.outer(start, start)).clip(min=0)
    sizes = np.add.outer(end - start, recall_weight * (end - start))
    values = ((1 + recall_weight) * common / sizes) @ chances[likely]
    order = np.argsort(-values, kind="stable")
    return chances, likely[order], values[order]


def rank_runs(weights: Weights, candidates: Candidates) -> Ranking:
    chances, order, values = weigh_runs(weights, candidates.runs)
    own = run_signals(candidates.runs, chances, order[0], values[0], candidates.span)
    return Ranking(order, values, np.append(candidates.signals, own))


@dataclass(frozen=True)
class Ranker:
    runs: Weights
    quality: Weights
    """The ROUGE-L to expect of the best span and of the best run, if there is an answer."""
    absence: Weights
    """The probability that there is none."""

    def judge(
        self, candidates: Candidates, length: Length = "auto"
    ) -> tuple[Ranking, float, float, float]:
        """The runs in order, the best span's and the best run's scores, and `no_answer`."""
        ranking = rank_runs(self.runs, candidates)
        (span, run), (absent,) = (
            np.exp(-np.logaddexp(0, -head_logits(head, ranking.signals[None]))).mean(axis=(0, 1))
            for head in (self.quality, self.absence)
        )
        if length == "short":
            run = 0
        elif length == "long" or needs_sentences(
            candidates.question, candidates.runs, ranking.order[0]
        ):
            span, run = 0, max(span, run)
        elif span + _LEAN >= run:
            run = min(run, _RUNNER_UP * span)
        else:
            span = min(span, _RUNNER_UP * run)
        return ranking, float(span * (1 - absent)), float(run * (1 - absent)), float(absent)

    def rank(
        self, query: Query, material: Material, found: Distribution, max_words: int
    ) -> tuple[Iterator[tuple[Span, Method]], float]:
        """Spans and runs by falling score, and the probability that none is an answer."""
        candidates = find_candidates(query.text, material, found, max_words)
        ranking, span_score, run_score, no_answer = self.judge(candidates, query.length)
        runs = (
            candidates.runs.span(run, run_score * value / ranking.values[0])
            for run, value in zip(ranking.order, ranking.values, strict=True)
        )
        scale = span_score / max(candidates.span.score, 1e-300)
        spans = (one._replace(score=one.score * scale) for one in best_spans(found, max_words))
        both: list[Iterator[tuple[Span, Method]]] = [
            ((one, "sentences") for one in runs if query.length != "short"),
            ((one, "span") for one in spans if query.length != "long"),
        ]
        return heapq.merge(*both, key=lambda pair: -pair[0].score), no_answer

    def save(self, folder: Path) -> None:
        parts = (((f"{p}/{k}", v) for k, v in getattr(self, p).items()) for p in _PARTS)
        write_arrays(folder / RANKER, dict(chain.from_iterable(parts)))

    @classmethod
    def load(cls, folder: Path) -> "Ranker":
        parts: dict[str, dict[str, np.ndarray]] = {}
        try:
            for name, value in load_file(folder / RANKER).items():
                part, key = name.split("/")
                parts.setdefault(part, {})[key] = value
            return cls(**parts)
        except (OSError, SafetensorError, TypeError, ValueError) as error:
            raise InputError(f"{folder / RANKER} is missing or damaged: {error}") from error
