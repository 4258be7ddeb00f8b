"""Has a network read passages, and turns its logits into probabilities and a best span."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dureader.logistic import sigmoid, softmax
from dureader.query.parse import Query
from dureader.reading.readings import Network, Reading
from dureader.retrieval.passages import Passage, Range
from dureader.text.clean import fold

_MAX_SPAN_TOKENS = 80
_PLAIN = 1.5
"""A passage plainly answers if its `answerable` logit is above this."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """A passage that has been read. Its arrays have a row for each of `tokens`."""

    passage: Passage
    rank: int
    """Its place in the search's results, from 0."""
    reading: Reading
    tokens: np.ndarray
    """The reading's tokens that stand in the document, and are not labels."""
    offsets: np.ndarray
    pieces: list[Range]
    """The stretches of the document that were read: a row's cells, or the lead and the text."""
    starts: np.ndarray
    ends: np.ndarray
    """Each token's chance of starting and of ending the span, if there is one here."""
    span: Range
    span_chance: float
    """That of `span` among all spans."""
    span_covers: float
    """The chance that the right span lies inside `span`."""
    span_margin: float
    """The log odds that some span answers."""

    @property
    def wording(self) -> str:
        """The span's letters and digits, by which two passages are seen to agree."""
        return "".join(filter(str.isalnum, fold(self.passage.document.text[slice(*self.span)])))

    def holds(self, units: Sequence[Range]) -> np.ndarray:
        """[units, tokens]: whether each token starts in each range."""
        first, last = np.array(units).T[:, :, None]
        return (self.offsets[:, 0] >= first) & (self.offsets[:, 0] < last)

    def chances(self, units: Sequence[Range]) -> np.ndarray:
        """How likely each unit is to hold the answer, by the span's ends and the sentence head."""
        holds = self.holds(units)
        inside = holds @ sigmoid(self.reading.inside[self.tokens]) / holds.sum(axis=1).clip(min=1)
        trust = 0.3 + 0.4 * sigmoid(self.span_margin)
        marked = inside / max(inside.max(), 1e-9) ** 0.5 / max(inside.sum(), 1e-9) ** 0.5
        return trust * (holds @ (self.starts + self.ends)) / 2 + (1 - trust) * marked


def read(
    network: Network, query: Query, passages: Sequence[Passage], first: int, more: int = 0
) -> list[Evidence]:
    """The network reads the `first` passages. Unless one plainly answers, it picks `more`.

    A long answer is chosen among many passages, so for one it never stops early.
    """
    rows = [(one.path, one.pieces) for one in passages]
    readings = list(network.read(query.bare, rows[:first], None))
    is_plain = any(one and one.answerable > _PLAIN for one in readings)
    if more and rows[first:] and (query.length == "long" or not is_plain):
        readings += network.read(query.bare, rows[first:], more)
    return [
        _decode(passage, rank, reading)
        for rank, (passage, reading) in enumerate(zip(passages, readings, strict=False))
        if reading is not None and (reading.offsets >= 0).any()
    ]


def _decode(passage: Passage, rank: int, reading: Reading) -> Evidence:
    tokens = np.flatnonzero(reading.offsets[:, 0] >= 0)
    offsets, logits = reading.offsets[tokens], (reading.start[tokens], reading.end[tokens])
    starts, ends = map(softmax, logits)
    pieces = [(at, at + len(text)) for text, at in passage.pieces if at is not None]
    piece = np.searchsorted(sorted(end for _, end in pieces), offsets[:, 0], "right")
    distance = np.subtract.outer(*[np.arange(len(piece))] * 2).T
    legal = (piece[:, None] == piece) & (distance >= 0) & (distance < _MAX_SPAN_TOKENS)
    spans = np.outer(starts, ends) * legal
    first, last = divmod(int(spans.argmax()), len(tokens))
    total = sum(map(np.logaddexp.reduce, logits)) - reading.null_start - reading.null_end
    return Evidence(
        *(passage, rank, reading, tokens, offsets, pieces, starts, ends),
        span=(int(offsets[first, 0]), int(offsets[last, 1])),
        span_chance=float(spans[first, last]),
        span_covers=float(spans[first:, : last + 1].sum()),
        span_margin=float(total) / 2,
    )
