"""Fits a `Head` by L-BFGS, to yes-or-no labels or to a choice among options."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from dureader.extractors.heads import Head, Signals, sigmoid

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""Maps all the logits to the loss and its gradient."""


def fit_chance(
    rows: Sequence[Signals],
    labels: Sequence[bool],
    penalty: float,
    units: int = 0,
    names: Sequence[str] | None = None,
    weights: Sequence[float] | None = None,
) -> Head:
    wanted = np.array(labels, np.float64)
    counts = np.ones(len(wanted)) if weights is None else np.array(weights)

    def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
        return counts @ (np.logaddexp(0, logits) - wanted * logits), counts * (
            sigmoid(logits) - wanted
        )

    return _fit(rows, names or list(rows[0]), loss, penalty, units)


def fit_choice(
    groups: Sequence[Signals], labels: Sequence[np.ndarray], penalty: float, units: int = 0
) -> Head:
    """Each group has an array for each signal. Any of its options that is labelled true will do."""
    kept = [(group, own) for group, own in zip(groups, labels, strict=True) if own.any()]
    sizes, right = [len(own) for _, own in kept], np.concatenate([own for _, own in kept])
    firsts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)

    def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(logits - np.maximum.reduceat(logits, firsts)[owner]) + 1e-30
        total, good = (np.add.reduceat(one, firsts) for one in (odds, odds * right))
        return np.log(total / good).sum(), odds / total[owner] - odds * right / good[owner]

    return _fit([group for group, _ in kept], list(groups[0]), loss, penalty, units)


def _fit(
    rows: Sequence[Signals], names: Sequence[str], loss: Loss, penalty: float, units: int
) -> Head:
    """The signals are standardised while fitting, and the result takes them as they are."""
    raw = np.column_stack([np.hstack([row[name] for row in rows]) for name in names]).astype(float)
    mean, spread = raw.mean(axis=0), raw.std(axis=0).clip(min=0.2)
    x, width = np.c_[(raw - mean) / spread, np.ones(len(raw))], len(names) + 1
    free = np.arange(width * (units + 1) + units) == width - 1  # The bias has no penalty.

    def parts(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return flat[: width * (units + 1)].reshape(-1, width), flat[width * (units + 1) :]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        layer, output = parts(flat)
        sums = x @ layer.T
        hidden = np.tanh(sums[:, 1:])
        value, slope = loss(sums[:, 0] + hidden @ output)
        inner = np.c_[slope, slope[:, None] * output * (1 - hidden**2)]
        held = flat * ~free
        gradient = np.append(inner.T @ x, slope @ hidden) + 2 * penalty * held
        return value + penalty * held @ held, gradient

    start = np.random.default_rng(0).normal(0, 0.1, len(free))
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 300})
    layer, output = parts(found.x)
    weights = layer[:, :-1] / spread
    biases = layer[:, -1] - weights @ mean
    hidden = np.c_[weights[1:], biases[1:], output].round(5).tolist()
    linear = dict(zip(names, weights[0].round(5).tolist(), strict=True))
    return Head(linear, round(float(biases[0]), 5), hidden)
