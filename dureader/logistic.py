"""Small fitted functions from named features to a logit, and the files that hold them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from dureader.errors import InputError
from dureader.storage import read_manifest, write_manifest

KIND, VERSION = "dureader confidence", 2

Features = Mapping[str, Any]
"""Each a number, or an array with one number for each of several options."""


@dataclass(frozen=True)
class Head:
    """A weighted sum of features, plus one layer of tanh units if it has any.

    It takes the features that it names and ignores others, so adding one breaks no stored head.
    """

    weights: dict[str, float]
    bias: float = 0.0
    hidden: list[list[float]] = field(default_factory=list)
    """For each unit: its weights in the order of `weights`, its bias, and its output's weight."""

    def __call__(self, features: Features) -> np.ndarray:
        self._check(features)
        return self.logits(np.stack([features[name] for name in self.weights], -1))

    def chance(self, features: Features) -> float:
        return float(sigmoid(self(features)))

    def chances(self, rows: Sequence[Mapping[str, float]]) -> np.ndarray:
        """One probability for each row of features."""
        if not rows:
            return np.zeros(0)
        self._check(rows[0])
        return sigmoid(self.logits(np.array([[row[n] for n in self.weights] for row in rows])))

    def logits(self, table: np.ndarray) -> np.ndarray:
        """`table` has the features along its last axis, in the order of `weights`."""
        linear, units = self._arrays
        inner = np.tanh(table @ units[:, :-2].T + units[:, -2])
        return table @ linear + self.bias + inner @ units[:, -1]

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray]:
        units = np.array(self.hidden, np.float64).reshape(-1, len(self.weights) + 2)
        return np.array(list(self.weights.values()), np.float64), units

    def _check(self, features: Features) -> None:
        if missing := self.weights.keys() - features.keys():
            raise InputError(f"the model needs the feature {min(missing)!r}. Upgrade dureader.")


def save_heads(file: Path, heads: Mapping[str, Head]) -> None:
    stored = {
        name: {"weights": head.weights, "bias": head.bias, "hidden": head.hidden}
        for name, head in heads.items()
    }
    write_manifest(file, KIND, VERSION, {"heads": stored})


def load_heads(file: Path) -> dict[str, Head]:
    manifest = read_manifest(file, KIND, VERSION)
    try:
        return {name: Head(**values) for name, values in manifest["heads"].items()}
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{file} is damaged: {error}") from error


def sigmoid(logits: Any) -> Any:
    return np.exp(-np.logaddexp(0, -np.asarray(logits, np.float64)))


def logit(chance: Any) -> Any:
    clipped = np.clip(chance, 1e-4, 1 - 1e-4)
    return np.log(clipped / (1 - clipped))


def softmax(logits: Any) -> np.ndarray:
    values = np.asarray(logits, np.float64)
    return np.exp(values - np.logaddexp.reduce(values))
