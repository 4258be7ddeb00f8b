"""The loss of a full reader, on the labelled rows that the encoder learns from too."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import paddle
from paddle import Tensor
from paddle.nn import functional

from dureader.extractors.spans.inputs import Example as Inputs
from dureader.extractors.spans.inputs import collate, group_rows
from model.encoder.examples import NO_SPAN, VERDICTS, LabelledPassage, Range
from model.networks.full_reader import FullReader
from model.networks.layers import MASKED

# A wrong row says less about where the sentences of an answer lie than a right one does.
_WRONG_ROW = 0.3


class Labelled(NamedTuple):
    """A question as the network takes it, with each row's labels and its words' offsets [P, 2]."""

    inputs: Inputs
    rows: list[LabelledPassage]
    offsets: list[np.ndarray]


def full_loss(network: FullReader, examples: Sequence[Labelled]) -> Tensor:
    """The sum over the examples of every head's loss.

    Starts and ends each have one softmax over "no answer" and, for all the passages, their words
    and their slot for a long answer. Any of the right passages may take the probability.
    """
    inputs, loss = [one.inputs for one in examples], paddle.zeros([])
    owners, right, totals, hits = [], [], [], []
    for group in group_rows(inputs, whole_questions=False):
        start, end, _, inside, whole = network.run(collate(inputs, group))
        rows = [(examples[e].rows[p], examples[e].offsets[p]) for e, p in group]
        found = zip(*(_targets(*row, start.shape[1]) for row in rows), strict=True)
        wanted = _Targets(*(paddle.to_tensor(np.array(field, np.float32)) for field in found))
        slots = paddle.stack([paddle.concat([x, whole[:, :1]], 1) for x in (start, end)], 1)
        totals.append(_total(slots, paddle.unsqueeze(wanted.allowed, 1)))
        hits.append(_total(slots, wanted.ends))
        owners += [e for e, _ in group]
        right += [row.right for row, _ in rows]
        loss += _binary(inside, wanted.inside, wanted.inside_weight)
        loss += _binary(whole[:, 1], wanted.right, wanted.weight)
        loss -= (functional.log_softmax(whole[:, 2:]) * wanted.verdict).sum()
    own = np.equal.outer(np.arange(len(examples)), owners)
    answers = own & np.array(right)
    everything = _across(totals, own, np.ones(len(own)))
    return loss + (everything - _across(hits, answers, ~answers.any(1))).sum() / 2


class _Targets(NamedTuple):
    """For a row padded to P words. The slot for a long answer follows them."""

    allowed: np.ndarray
    """[P + 1]: the words that stand in the document, and the slot."""
    ends: np.ndarray
    """[2, P + 1]: the right starts, and the right ends."""
    inside: np.ndarray
    inside_weight: np.ndarray
    right: bool
    weight: float
    verdict: np.ndarray
    """[4]: the row's weight at its verdict, if that is known."""


def _targets(row: LabelledPassage, offsets: np.ndarray, width: int) -> _Targets:
    starts, ends = np.pad(offsets, ((0, width - len(offsets)), (0, 0)), constant_values=-1).T
    text = starts >= 0

    def within(*ranges: Range) -> np.ndarray:
        return text & np.any([(starts < b) & (ends > a) for a, b in (NO_SPAN, *ranges)], 0)

    allowed, marked = np.append(text, True), np.flatnonzero(within(row.span or NO_SPAN))
    wanted = np.stack([allowed, allowed])
    if len(marked) or row.span == NO_SPAN:
        first, last = marked[[0, -1]] if len(marked) else (width, width)
        wanted = np.equal.outer([first, last], np.arange(width + 1))
    share = 2 * row.weight * (1 if row.right else _WRONG_ROW) * (row.evidence is not None)
    inside = within(*row.evidence or ()), share * text / max(text.sum(), 1)
    verdict = row.weight * np.array([row.verdict == one for one in VERDICTS])
    return _Targets(allowed, wanted, *inside, row.right, row.weight, verdict)


def _total(logits: Tensor, mask: Tensor) -> Tensor:
    """The log of the sum of the exponentials along the last axis, where the mask is 1."""
    return (logits.astype("float32") + (1 - mask) * MASKED).logsumexp(-1)


def _across(parts: list[Tensor], rows: np.ndarray, null: np.ndarray) -> Tensor:
    """From rows' totals [N, 2] to questions' [B, 2], over `rows` [B, N] and "no answer" [B]."""
    totals = paddle.concat([*parts, paddle.zeros([1, 2])]).T.unsqueeze(0)
    return _total(totals, paddle.to_tensor(np.c_[rows, null][:, None].astype(np.float32)))


def _binary(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        logits.astype("float32"), targets, weights, "sum"
    )
