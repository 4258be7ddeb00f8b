"""The ranker's small network, written once for NumPy, which answers, and Paddle, which trains.

It is an ensemble: every weight has a leading axis of M members.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

Array = Any
Weights = Mapping[str, Array]


class RunInputs(NamedTuple):
    """Run `r` is units `first[r]` to `last[r]`, both included."""

    units: Array
    """[units, U]: each unit's features, then those of the one before and the one after."""
    sizes: Array
    """[units, 1]: characters."""
    first: Array
    last: Array
    runs: Array
    """[runs, R]."""


def run_logits(weights: Weights, inputs: RunInputs, take: Callable[..., Array] = np.take) -> Array:
    """[M, runs], from how each run opens, how it closes, what it holds and its own features."""
    units = (inputs.units - weights["unit_mean"]) / weights["unit_scale"]
    runs = (inputs.runs - weights["run_mean"]) / weights["run_scale"]
    hidden = (units @ weights["unit"] + weights["unit_bias"]).clip(min=0)

    def total(values: Array) -> Array:
        sums = values.cumsum(1)
        return take(sums, inputs.last, 1) - take(sums - values, inputs.first, 1)

    mixed = (
        take(hidden @ weights["opening"], inputs.first, 1)
        + take(hidden @ weights["closing"], inputs.last, 1)
        + total(hidden @ weights["content"] * inputs.sizes) / total(inputs.sizes[None])
        + runs @ weights["run"]
        + weights["run_bias"]
    )
    return (mixed @ weights["direct"] + mixed.clip(min=0) @ weights["output"]).squeeze(2)
