"""Turns logits into probabilities across passages, and those into spans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dureader.extractors.spans.windows import Window


class Logits(NamedTuple):
    """A network's output for one passage, without padding: [P], [P] and [P, Q]."""

    start: np.ndarray
    end: np.ndarray
    attention: np.ndarray
    inside: np.ndarray | None = None
    """[P], from a full reader: the word belongs to the long answer."""
    passage: np.ndarray | None = None
    """[6], from a full reader: a long answer's slot in the softmax, answerable, and the verdict."""


class Span(NamedTuple):
    document: int
    token_start: int
    token_end: int
    score: float


@dataclass(frozen=True)
class Distribution:
    """Start and end probabilities, each summing to 1 over all the passages of a question."""

    passages: Sequence[Window]
    starts: list[np.ndarray]
    ends: list[np.ndarray]
    null_logit: float
    """The log odds of "no answer", whose logit is fixed at 0, against all the passages."""


def normalise(passages: Sequence[Window], logits: Sequence[Logits]) -> Distribution:
    starts, start_total = _softmax([one.start for one in logits])
    ends, end_total = _softmax([one.end for one in logits])
    return Distribution(passages, starts, ends, -(start_total + end_total) / 2)


def _softmax(parts: list[np.ndarray]) -> tuple[list[np.ndarray], float]:
    total = float(np.logaddexp.reduce(np.concatenate(parts).astype(np.float64)))
    return [np.exp(part.astype(np.float64) - total) for part in parts], total


def best_spans(distribution: Distribution, max_words: int) -> Iterator[Span]:
    """Spans inside one passage by falling p(start) p(end), each the best for its start or end."""
    tables = []
    for passage, start, end in zip(
        distribution.passages, distribution.starts, distribution.ends, strict=True
    ):
        width, index = min(max_words, len(start)), np.arange(len(start))
        padding = np.full(width - 1, -1.0)
        best_end = index + sliding_window_view(np.append(end, padding), width).argmax(axis=1)
        behind = sliding_window_view(np.append(padding, start), width).argmax(axis=1)
        best_start = index - (width - 1) + behind
        new = best_end[best_start] != index
        firsts, lasts = np.append(index, best_start[new]), np.append(best_end, index[new])
        offset, document = passage.token_start, np.full(len(firsts), passage.document)
        tables.append([document, firsts + offset, lasts + offset + 1, start[firsts] * end[lasts]])
    table = np.concatenate(tables, axis=1).T
    for row in np.argsort(-table[:, 3], kind="stable"):
        document, token_start, token_end, score = table[row].tolist()
        yield Span(int(document), int(token_start), int(token_end), score)
