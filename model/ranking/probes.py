"""Linear probes of a network's states: does a unit open, lie in or close a good answer?"""

from collections.abc import Collection, Mapping

import numpy as np
from scipy.linalg import solve

from dureader.answering.runs.runs import Runs

_TEMPERATURE = 0.08
_PENALTY = 0.1
_SCALE = 10  # Gives the probes' outputs a spread like that of other features.


class Probes:
    """Ridge regression, which keeps each fold's sums so that any folds can be left out."""

    def __init__(self, folds: Mapping[int, tuple[np.ndarray, np.ndarray]]) -> None:
        """Each fold is its units' states and their `targets`."""
        self._sums = {fold: (x.T @ x, x.T @ y) for fold, (x, y) in folds.items()}

    def without(self, folds: Collection[int], penalty: float = _PENALTY) -> np.ndarray:
        kept = [sums for fold, sums in self._sums.items() if fold not in folds]
        gram, moments = (np.asarray(np.sum(one, 0, np.float64)) for one in zip(*kept, strict=True))
        # Each input is held back by its own spread, so the states' scale does not matter.
        ridge = penalty * (gram.diagonal() - gram[-1] ** 2 / gram[-1, -1]).clip(min=0) + 1e-3
        return _SCALE * solve(gram + np.diag(ridge), moments, assume_a="pos").astype(np.float32)


def targets(runs: Runs, qualities: np.ndarray) -> np.ndarray:
    """[units, 3]. Each page's best runs count, by how good they are."""
    count, owners = len(runs.sizes), runs.spans[runs.first, 0]
    best = np.zeros(owners.max() + 1)
    np.maximum.at(best, owners, qualities)
    odds = np.exp((qualities - best[owners]) / _TEMPERATURE)
    chances = odds / np.bincount(owners, odds)[owners] * best[owners]
    opens, closes = (np.bincount(ends, chances, count) for ends in (runs.first, runs.last))
    inside = opens.cumsum() - closes.cumsum() + closes
    return np.column_stack([opens, inside, closes]).astype(np.float32)
