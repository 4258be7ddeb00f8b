"""Gradient descent on a dictionary of arrays."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import paddle
from paddle import Tensor

from dureader.answering.runs.network import Weights

Step = TypeVar("Step")


def random_weights(shapes: dict[str, tuple[int, int]], members: int, seed: int) -> Weights:
    generator = np.random.default_rng(seed)
    return {
        name: generator.normal(0, 0.5 * rows**-0.5 * (rows > 1), (members, rows, columns))
        for name, (rows, columns) in shapes.items()
    }


def scaling(prefix: str, rows: np.ndarray) -> Weights:
    """The floor on the scale keeps a rare feature from growing huge."""
    return {f"{prefix}mean": rows.mean(axis=0), f"{prefix}scale": rows.std(axis=0).clip(min=0.2)}


def descend(
    start: Weights,
    loss: Callable[[Weights, Step], Tensor],
    steps: Sequence[Step],
    rate: float,
    penalty: float,
    stay_close: bool = False,
) -> Weights:
    """Adam at a falling rate. The L2 penalty pulls towards zero, or towards `start`."""
    weights = {name: paddle.to_tensor(value.astype(np.float32)) for name, value in start.items()}
    anchors = {
        name: value.clone() * stay_close
        for name, value in weights.items()
        if not name.endswith(("mean", "scale"))
    }
    for name in anchors:
        initial = paddle.nn.initializer.Assign(weights[name])
        shape = weights[name].shape
        weights[name] = paddle.create_parameter(shape, "float32", default_initializer=initial)
    adam = paddle.optimizer.Adam(rate, parameters=[weights[name] for name in anchors])
    for number, step in enumerate(steps):
        adam.set_lr(rate * (1 - number / len(steps)))
        drift = [(weights[k] - v).square().sum() for k, v in anchors.items() if "bias" not in k]
        (loss(weights, step) + penalty * paddle.add_n(drift)).backward()
        adam.step()
        adam.clear_grad()
    return {name: value.numpy() for name, value in weights.items()}
