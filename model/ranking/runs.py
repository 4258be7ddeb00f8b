"""Trains the scorer of runs. Every run has a ROUGE-L, so one question teaches a great deal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import paddle
from paddle import Tensor
from paddle.nn import functional

from dureader.answering.runs.network import RunInputs, Weights, run_logits
from model.networks.layers import MASKED
from model.ranking.descent import descend, random_weights, scaling
from model.ranking.examples import RunExample

_BATCH = 16
# A step sees a question's best runs and a sample that stands for the rest.
_BEST, _SAMPLED = 32, 224


@dataclass(frozen=True)
class RunSettings:
    members: int = 6
    hidden: int = 24
    mixed: int = 8
    epochs: int = 9
    rate: float = 0.01
    penalty: float = 0.03
    dropout: float = 0.25
    temperature: float = 0.08
    """The target gives a run a probability in proportion to exp(ROUGE-L / temperature)."""
    risk_weight: float = 4.0
    """Of the expected ROUGE-L, beside the cross-entropy with that target."""
    seed: int = 0


def fit_runs(
    examples: Sequence[RunExample],
    names: tuple[list[str], list[str]],
    settings: RunSettings,
    start: Weights | None = None,
) -> Weights:
    """`names` are those of the units' features and of the runs'."""
    inputs = [one.runs.inputs(*names) for one in examples]
    generator = np.random.default_rng(settings.seed)
    order = np.concatenate([generator.permutation(len(examples)) for _ in range(settings.epochs)])

    def loss(weights: Weights, batch: np.ndarray) -> Tensor:
        joined, shares, qualities = _sample([(examples[i], inputs[i]) for i in batch], generator)
        kept = generator.random(joined.units.shape, np.float32) >= settings.dropout
        joined = joined._replace(units=np.where(kept, joined.units, weights["unit_mean"].numpy()))
        logits = run_logits(weights, RunInputs(*map(paddle.to_tensor, joined)), paddle.gather)
        log_chances = functional.log_softmax(
            logits.reshape([0, *shares.shape]) + paddle.to_tensor(shares)
        )
        target = functional.softmax(paddle.to_tensor(qualities / settings.temperature + shares))
        # A question whose best run is poor says little about where answers lie.
        target = target * paddle.to_tensor(qualities.max(axis=1, keepdims=True))
        reward = log_chances.exp() * paddle.to_tensor(settings.risk_weight * qualities)
        importance = np.array([[examples[i].weight / _BATCH] for i in batch], np.float32)
        return -((log_chances * target + reward) * paddle.to_tensor(importance)).sum()

    steps = np.split(order, range(_BATCH, len(order), _BATCH))
    initial = start or _initial(inputs, settings)
    return descend(initial, loss, steps, settings.rate, settings.penalty, start is not None)


def _initial(inputs: Sequence[RunInputs], settings: RunSettings) -> Weights:
    units = np.concatenate([one.units for one in inputs])
    runs = np.concatenate([one.runs[::7] for one in inputs])
    hidden, mixed = settings.hidden, settings.mixed
    shapes = {
        "unit": (units.shape[1], hidden),
        "unit_bias": (1, hidden),
        **dict.fromkeys(("opening", "closing", "content"), (hidden, mixed)),
        "run": (runs.shape[1], mixed),
        "run_bias": (1, mixed),
        **dict.fromkeys(("direct", "output"), (mixed, 1)),
    }
    weights = random_weights(shapes, settings.members, settings.seed)
    return {**weights, **scaling("unit_", units), **scaling("run_", runs)}


def _sample(
    batch: Sequence[tuple[RunExample, RunInputs]], generator: np.random.Generator
) -> tuple[RunInputs, np.ndarray, np.ndarray]:
    """The batch as one question; the log of how many runs each one stands for; their ROUGE-L."""
    shares = np.full((len(batch), _BEST + _SAMPLED), MASKED, np.float32)
    parts, qualities, offset = [], [], 0
    for row, (example, (units, sizes, first, last, runs)) in enumerate(batch):
        order = np.argsort(-example.qualities)
        rest = generator.permutation(order[_BEST:])
        chosen = np.append(order[:_BEST], rest[:_SAMPLED])
        shares[row, : len(chosen)] = 0
        shares[row, _BEST:] += np.log(max(len(rest) / _SAMPLED, 1))
        chosen = np.resize(chosen, shares.shape[1])
        parts.append((units, sizes, first[chosen] + offset, last[chosen] + offset, runs[chosen]))
        qualities.append(example.qualities[chosen])
        offset += len(units)
    return RunInputs(*map(np.concatenate, zip(*parts, strict=True))), shares, np.array(qualities)
