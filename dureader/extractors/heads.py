"""Small learned functions from named signals to a logit, and the file that holds a model's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from dureader.errors import InputError
from dureader.reading.saved import CONFIDENCE
from dureader.storage import read_manifest, write_manifest

_KIND, _VERSION = "dureader confidence", 1

Signals = Mapping[str, Any]
"""Each a number, or an array with one for each of several options."""


@dataclass(frozen=True)
class Head:
    """A weighted sum of the signals, plus one layer of tanh units if it has any."""

    weights: dict[str, float]
    bias: float = 0.0
    hidden: list[list[float]] = field(default_factory=list)
    """For each unit: its weights in the order of `weights`, its bias, and its output's weight."""

    def __call__(self, signals: Signals) -> np.ndarray:
        if missing := self.weights.keys() - signals.keys():
            raise InputError(f"the model needs the signal {min(missing)!r}. Upgrade dureader.")
        x = np.stack([signals[name] for name in self.weights], -1).astype(np.float64)
        logits = x @ np.array(list(self.weights.values())) + self.bias
        if not self.hidden:
            return logits
        units = np.array(self.hidden)
        return logits + np.tanh(x @ units[:, :-2].T + units[:, -2]) @ units[:, -1]

    def chance(self, signals: Signals) -> float:
        return float(sigmoid(self(signals)))


@dataclass(frozen=True)
class Heads:
    """The defaults take an encoder at its word. `python -m model.confidence` fits better ones."""

    passage: Head = field(default_factory=lambda: Head({"relevance": 1, "answerable": 1}))
    """A softmax over the passages read: which one answers."""
    cell: Head = field(default_factory=lambda: Head({"labelled": 1, "marked": 1}))
    """A softmax over the cells of a row."""
    found: Head = field(default_factory=lambda: Head({"answerable": 1}))
    """The best passage's long answer is right."""
    span: Head = field(default_factory=lambda: Head({"span": 1}))
    """If so, its short answer is right too."""
    verdict: Head = field(default_factory=lambda: Head({"read": 1}))
    """A softmax over the verdicts, and there being none."""

    def save(self, folder: Path) -> None:
        save_heads(folder / CONFIDENCE, {one.name: getattr(self, one.name) for one in fields(self)})

    @classmethod
    def load(cls, folder: Path) -> "Heads | None":
        return cls(**load_heads(folder / CONFIDENCE)) if (folder / CONFIDENCE).exists() else None


def save_heads(file: Path, heads: Mapping[str, Head]) -> None:
    write_manifest(file, _KIND, _VERSION, {"heads": {k: vars(v) for k, v in heads.items()}})


def load_heads(file: Path) -> dict[str, Head]:
    manifest = read_manifest(file, _KIND, _VERSION)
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
