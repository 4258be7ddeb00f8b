"""Examples as the arrays that a training step takes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dureader.reading.encoder.tokens import Cut, Tokens
from model.encoder.examples import NO_SPAN, VERDICTS, Example, LabelledPassage

# A wrong row says less about where spans and sentences lie than a right one does.
_WRONG_ROW = 0.3


class EncodedPassage(NamedTuple):
    """A row of L tokens with its targets. The first token stands for "no span"."""

    ids: np.ndarray
    segments: np.ndarray
    text: np.ndarray
    """[L]: whether a token stands in the document."""
    inside: np.ndarray
    span: tuple[int, int]
    """Its first and its last token."""
    right: bool
    verdict: int
    weights: tuple[float, float, float, float]
    """Of the losses of span, inside, answerable and verdict."""
    relevance: float
    """A teacher's logit, or NaN."""


class Batch(NamedTuple):
    """B examples of at most K rows. Rows of like length are padded together, as one part."""

    parts: list[dict[str, np.ndarray]]
    places: np.ndarray
    """[B, K]: each row's position among the parts' rows, or -1."""
    right: np.ndarray
    """[B, K]. All of an example's rows if none is right, so that its ranking loss is zero."""
    teacher: np.ndarray
    """[B, K]: the relevance that each row is held to, or NaN."""


def encode(tokens: Tokens, example: Example) -> list[EncodedPassage]:
    question = tokens.short(example.question)
    return [_encode_row(tokens, question, row) for row in example.rows]


def _encode_row(tokens: Tokens, question: Cut, row: LabelledPassage) -> EncodedPassage:
    """Of a row too long for one pass, the window that holds most of the answer."""
    layout = tokens.lay_out(question, (row.path, row.pieces))
    starts, ends = layout.offsets.T

    def within(*ranges: tuple[int, int]) -> np.ndarray:
        return np.any([(starts < b) & (ends > a) for a, b in (NO_SPAN, *ranges)], 0) & (starts >= 0)

    answer, evidence = within(row.span or NO_SPAN), within(*row.evidence or ())
    wanted = answer if answer.any() else evidence
    window = max(layout.windows, key=lambda one: wanted[one.first : one.stop].sum())

    def placed(values: np.ndarray) -> np.ndarray:
        found = np.zeros(len(window.ids), bool)
        found[window.at : -1] = values[window.first : window.stop]
        return found

    marked = np.flatnonzero(placed(answer))
    share = row.weight * (1 if row.right else _WRONG_ROW)
    return EncodedPassage(
        window.ids.astype(np.int32),
        window.segments.astype(np.int8),
        placed(starts >= 0),
        placed(evidence),
        (marked[0], marked[-1]) if len(marked) else NO_SPAN,
        row.right,
        VERDICTS.index(row.verdict) if row.verdict else 0,
        (
            share * (row.span == NO_SPAN or len(marked) > 0),
            share * (row.evidence is not None),
            row.weight,
            row.weight * (row.verdict is not None),
        ),
        np.nan if row.relevance is None else row.relevance,
    )


def collate(examples: Sequence[Sequence[EncodedPassage]], parts: int) -> Batch:
    """The rows are padded in at most so many `parts`."""
    rows = [row for example in examples for row in example]
    order = np.argsort([len(row.ids) for row in rows], kind="stable")
    filled = np.arange(max(map(len, examples))) < np.array([[len(one)] for one in examples])
    places, right = np.full(filled.shape, -1), np.zeros_like(filled)
    places[filled], right[filled] = order.argsort(), [row.right for row in rows]
    right |= filled & ~right.any(1, keepdims=True)
    teacher = np.full(filled.shape, np.nan, np.float32)
    teacher[filled] = [row.relevance for row in rows]
    # Parts with equal shares of the squared lengths leave little padding among the long rows.
    load = np.cumsum([len(rows[i].ids) ** 2 for i in order])
    marks = load[-1] * np.arange(1, parts) / parts
    cuts = np.unique(np.searchsorted(load, marks))
    groups = [group for group in np.split(order, cuts) if len(group)]
    return Batch([_pad([rows[i] for i in group]) for group in groups], places, right, teacher)


def _pad(rows: list[EncodedPassage]) -> dict[str, np.ndarray]:
    lengths = np.array([len(row.ids) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    part = {"mask": mask}
    for name, kind in (("ids", "i8"), ("segments", "i8"), ("text", "f4"), ("inside", "f4")):
        part[name] = np.zeros(mask.shape, kind)
        part[name][mask] = np.concatenate([getattr(row, name) for row in rows])
    for name, kind in (("span", "i8"), ("right", "f4"), ("verdict", "i8"), ("weights", "f4")):
        part[name] = np.array([getattr(row, name) for row in rows], kind)
    part["allowed"] = (part["text"] > 0) | (np.arange(mask.shape[1]) == 0)
    return part
