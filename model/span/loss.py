"""The span loss, under one softmax across all the passages of a question."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import paddle
from paddle import Tensor
from paddle.nn import functional

from dureader.extractors.spans.inputs import Example, collate, group_rows
from model.networks.base import SpanNetwork
from model.networks.layers import MASKED
from preprocess.config import TrainSettings
from preprocess.labels.locate import SpanLabel
from preprocess.labels.rouge import GAMMA_SQUARED

_RISK_ENDS = 8
_SIDE_WEIGHTS = {"ranking": 0.25, "verification": 0.5, "content": 0.5}  # As in their papers.


def log_probabilities(
    network: SpanNetwork, examples: Sequence[Example], null_answer: bool
) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
    """Start and end, [B, 1 + words]: "no answer" first, then the passages end to end.

    Then the logits of any separate losses, laid out alike.
    """
    constants = paddle.to_tensor([MASKED, 0.0 if null_answer else MASKED], "float32")
    parts: dict[str, list[Tensor]] = defaultdict(lambda: [constants])
    places, used = {}, 2
    for rows in group_rows(examples, network.whole_questions):
        batch = collate(examples, rows)
        start, end, _, *side = network.run(batch)
        for row, length in zip(rows, batch["passage_lengths"], strict=True):
            places[tuple(row)] = np.arange(used, used + length)
            used += start.shape[1]
        for name, logits in dict(*side, start=start, end=end).items():
            parts[name].append(logits.flatten().astype("float32"))
    joined = [
        np.concatenate([[1], *(places[e, p] for p in range(len(example.passages)))])
        for e, example in enumerate(examples)
    ]
    index = np.zeros((len(examples), max(map(len, joined))), dtype=np.int64)
    for e, own in enumerate(joined):
        index[e, : len(own)] = own
    picked = {name: _pick(paddle.concat(logits), index) for name, logits in parts.items()}
    start, end = (functional.log_softmax(picked.pop(name)) for name in ("start", "end"))
    return start, end, picked


def span_loss(
    start: Tensor,
    end: Tensor,
    examples: Sequence[Example],
    labels: Sequence[list[SpanLabel]],
    settings: TrainSettings,
) -> Tensor:
    """The sum over questions of -log p(start) p(end), weighted over references, plus any risk."""
    targets = np.zeros((2, *start.shape), dtype=np.float32)
    loss = paddle.zeros([])
    for e, (example, own) in enumerate(zip(examples, labels, strict=True)):
        bounds = _bounds(example)
        used = own if settings.references == "all" else own[:1]
        firsts = np.array([bounds[x.passage] + x.token_start for x in used] or [0])
        lasts = np.array([bounds[x.passage] + x.token_end - 1 for x in used] or [0])
        quality = np.array([max(x.quality, 1e-6) for x in used] or [1])
        np.add.at(targets[0, e], firsts, quality / quality.sum())
        np.add.at(targets[1, e], lasts, quality / quality.sum())
        if settings.risk_weight and used:
            risk = _risk(start[e], end[e], bounds, firsts, lasts, quality)
            loss = loss + settings.risk_weight * risk
    return loss - (paddle.stack([start, end]) * paddle.to_tensor(targets)).sum()


def side_losses(
    logits: dict[str, Tensor], examples: Sequence[Example], labels: Sequence[list[SpanLabel]]
) -> Tensor:
    """The separate losses of passage ranking and of verification, towards the best label."""
    loss = paddle.zeros([])
    if not logits:
        return loss
    shape = next(iter(logits.values())).shape
    opens, holds, inside, share = np.zeros((4, *shape), np.float32)
    for e, (example, own) in enumerate(zip(examples, labels, strict=True)):
        bounds = _bounds(example)
        opens[e, bounds[:-1]], share[e, 1 : bounds[-1]] = 1, 1 / (bounds[-1] - 1)
        for passage, token_start, token_end, _ in own[:1]:
            holds[e, bounds[passage]] = 1
            inside[e, bounds[passage] + token_start : bounds[passage] + token_end] = 1
    for name, values in logits.items():
        if name == "content":
            targets, weights = paddle.to_tensor(inside), paddle.to_tensor(share)
            own_loss = functional.binary_cross_entropy_with_logits(values, targets, weights, "sum")
        else:  # Every word has its passage's score, so the first stands for the passage.
            chances = functional.log_softmax(values + paddle.to_tensor((1 - opens) * MASKED))
            own_loss = -(chances * paddle.to_tensor(holds)).sum()
        loss = loss + _SIDE_WEIGHTS[name] * own_loss
    return loss


def _bounds(example: Example) -> np.ndarray:
    return np.cumsum([1, *(len(passage.words) for passage in example.passages)])


def _risk(
    start: Tensor,
    end: Tensor,
    bounds: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    quality: np.ndarray,
) -> Tensor:
    """1 - the expected ROUGE-L over the likeliest spans, taking overlap with a label as the LCS."""
    likely = [np.argsort(-p.numpy()[1 : bounds[-1]])[:_RISK_ENDS] + 1 for p in (start, end)]
    first, last = np.meshgrid(np.union1d(likely[0], firsts), np.union1d(likely[1], lasts))
    legal = (first <= last) & (np.digitize(first, bounds) == np.digitize(last, bounds))
    first, last = first[legal][:, None], last[legal][:, None]
    common = (np.minimum(last, lasts) - np.maximum(first, firsts) + 1).clip(min=0)
    sizes = last - first + 1 + GAMMA_SQUARED * (lasts - firsts + 1)
    reward = (quality * (1 + GAMMA_SQUARED) * common / sizes).max(axis=1)
    chance = functional.softmax(_pick(start, first[:, 0]) + _pick(end, last[:, 0]))
    return 1 - (chance * paddle.to_tensor(reward.astype(np.float32))).sum()


def _pick(values: Tensor, index: np.ndarray) -> Tensor:
    return paddle.gather(values, paddle.to_tensor(index.ravel())).reshape(index.shape)
