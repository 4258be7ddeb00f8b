"""The encoder's loss: every head's, on each row, and the ranking of an example's rows."""

import numpy as np
import paddle
from paddle import Tensor
from paddle.nn import functional

from model.encoder.batches import Batch
from model.networks.encoder import EncoderNetwork
from model.networks.layers import MASKED


def relevance(network: EncoderNetwork, batch: Batch) -> np.ndarray:
    """[B, K], as `Batch.teacher`. Only an example of three rows or more has a ranking to hold."""
    held = (real := batch.places >= 0) & (real.sum(1, keepdims=True) > 2)
    if not held.any():
        return batch.teacher
    with paddle.no_grad():
        rows = [_forward(network, _tensors(part))[1].numpy() for part in batch.parts]
    return np.where(held, np.concatenate(rows)[batch.places, 0], batch.teacher)


def example_loss(network: EncoderNetwork, batch: Batch) -> Tensor:
    """The sum over the examples."""
    totals, scores = [], []
    binary = functional.binary_cross_entropy_with_logits
    for part in map(_tensors, batch.parts):
        tokens, rows = _forward(network, part)
        ends = _only(tokens[:, :, :2].transpose([0, 2, 1]), part["allowed"].unsqueeze(1))
        inside = binary(tokens[:, :, 2], part["inside"], reduction="none") * part["text"]
        losses = [
            _surprise(ends, part["span"]).mean(1),
            2 * inside.sum(1) / part["text"].sum(1).clip(min=1),
            binary(rows[:, 1], part["right"], reduction="none"),
            _surprise(rows[:, 2:6], part["verdict"]),
        ]
        totals.append((paddle.stack(losses, 1) * part["weights"]).sum())
        scores.append(rows)
    logits = paddle.concat(scores)
    score = by_example(logits[:, 0], batch)
    ranking = ranking_loss(score, batch)
    if network.screen is not None:
        ranking = ranking + ranking_loss(by_example(logits[:, 6], batch), batch)
    held = paddle.to_tensor(~np.isnan(batch.teacher), "float32")
    drift = (score - paddle.to_tensor(np.nan_to_num(batch.teacher))) ** 2 * held
    drift = drift.sum(1) / held.sum(1).clip(min=1)
    return paddle.add_n(totals) + (ranking + network.settings.distil * drift).sum()


def by_example(logits: Tensor, batch: Batch) -> Tensor:
    """One logit for each of the parts' rows, laid out as [B, K]."""
    return logits.gather(paddle.to_tensor(batch.places.clip(min=0).ravel())).reshape(
        batch.places.shape
    )


def ranking_loss(score: Tensor, batch: Batch) -> Tensor:
    """[B], from [B, K]: -log of the right rows' share of a softmax over the example's rows."""
    real, right = (paddle.to_tensor(m, "float32") for m in (batch.places >= 0, batch.right))
    return _only(score, real).logsumexp(1) - _only(score, right).logsumexp(1)


def _tensors(part: dict[str, np.ndarray]) -> dict[str, Tensor]:
    return {name: paddle.to_tensor(array) for name, array in part.items()}


def _forward(network: EncoderNetwork, part: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    tokens, rows, _ = network(part["ids"], part["segments"], part["mask"])
    return tokens.astype("float32"), rows.astype("float32")


def _only(scores: Tensor, mask: Tensor) -> Tensor:
    return scores + (1 - mask.astype("float32")) * MASKED


def _surprise(logits: Tensor, wanted: Tensor) -> Tensor:
    """-log softmax over the last axis, at `wanted`."""
    chosen = functional.one_hot(wanted, logits.shape[-1])
    return -(functional.log_softmax(logits) * chosen).sum(-1)
