"""Fits the encoder's screen. The layers below it are frozen, so their states are computed once."""

import random
from collections.abc import Sequence

import numpy as np
import paddle
from paddle import Tensor
from tqdm import tqdm

from dureader.reading.encoder.graphs import Graph
from dureader.reading.encoder.tokens import Tokens
from model.encoder.batches import Batch, collate, encode
from model.encoder.examples import Example
from model.encoder.loss import by_example, ranking_loss
from model.networks.encoder import Screen

_QUESTIONS, _ROWS = 1600, 5
_EPOCHS, _BATCH, _PARTS, _RATE, _DECAY = 3, 16, 4, 0.003, 0.1
Prepared = tuple[Batch, list[list[np.ndarray]]]
"""A batch, with the states and the matches of each of its parts."""


def screen_examples(first: Sequence[Example]) -> list[Example]:
    """Those of the first stage's questions that have enough rivals, once each."""
    found = {
        one.question.rstrip("？?"): one._replace(rows=one.rows[:_ROWS])
        for one in first
        if len(one.rows) >= _ROWS and one.rows[0].right
    }
    return random.Random(0).sample(list(found.values()), min(_QUESTIONS, len(found)))


def prepare(graph: Graph, tokens: Tokens, examples: Sequence[Example]) -> list[Prepared]:
    """`graph` is that of a screen on the same layers. Its own logit is not used."""
    prepared = []
    for at in tqdm(range(0, len(examples), _BATCH), "Reading", leave=False, disable=None):
        batch = collate([encode(tokens, one) for one in examples[at : at + _BATCH]], _PARTS)
        prepared.append((batch, [_states(graph, part) for part in batch.parts]))
    return prepared


def fit_screen(screen: Screen, prepared: Sequence[Prepared]) -> None:
    steps, generator = _EPOCHS * len(prepared), random.Random(0)
    rate = paddle.optimizer.lr.PolynomialDecay(_RATE, steps, 0)
    adam = paddle.optimizer.AdamW(rate, parameters=screen.parameters(), weight_decay=_DECAY)
    for _ in range(_EPOCHS):
        for one in generator.sample(prepared, len(prepared)):
            ranking_loss(logits(screen, one), one[0]).mean().backward()
            adam.step()
            adam.clear_grad()
            rate.step()


def logits(screen: Screen, prepared: Prepared) -> Tensor:
    """[B, K]."""
    batch, found = prepared[0], []
    for part, (states, matches) in zip(batch.parts, prepared[1], strict=True):
        inputs = states.astype(np.float32), matches, part["segments"], part["mask"]
        found.append(screen.judge(*map(paddle.to_tensor, inputs))[:, 0])
    return by_example(paddle.concat(found), batch)


def _states(graph: Graph, part: dict[str, np.ndarray]) -> list[np.ndarray]:
    rows = zip(part["ids"], part["segments"], part["mask"], strict=True)
    real = np.concatenate(
        [graph(ids[None, m], segments[None, m])[1][0] for ids, segments, m in rows]
    )
    states = np.zeros((*part["mask"].shape, real.shape[1]), np.float32)
    states[part["mask"]] = real
    matches = Screen.matches(*map(paddle.to_tensor, (states, part["segments"], part["mask"])))
    return [states.astype(np.float16), matches.numpy()]
