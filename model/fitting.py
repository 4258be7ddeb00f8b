"""Fits a `Head` by L-BFGS, to yes-or-no labels or to a choice among options."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from dureader.logistic import Features, Head

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""Maps all the logits to the loss and its gradient."""


def fit_chance(
    rows: Sequence[Features],
    labels: Sequence[bool],
    penalty: float,
    units: int = 0,
    names: Sequence[str] | None = None,
    weights: Sequence[float] | None = None,
    members: int = 1,
) -> Head:
    """Logistic regression with an L2 `penalty`, plus so many hidden `units`.

    Where hidden units start sways rare cases, so the logits of several `members` can be averaged.
    """
    names, wanted = names or list(rows[0]), np.array(labels, np.float64)
    counts = np.ones(len(wanted)) if weights is None else np.array(weights)

    def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
        losses = np.logaddexp(0, logits) - wanted * logits
        return counts @ losses, counts * (expit(logits) - wanted)

    table = np.array([[row[name] for name in names] for row in rows], np.float32)
    return _mean([_fit(table, names, loss, penalty, units, seed) for seed in range(members)])


def fit_choice(
    groups: Sequence[Features], labels: Sequence[np.ndarray], penalty: float, units: int = 0
) -> Head:
    """Each group has an array for each feature. Any option that is labelled true will do."""
    kept = [(group, own) for group, own in zip(groups, labels, strict=True) if own.any()]
    sizes, right = [len(own) for _, own in kept], np.concatenate([own for _, own in kept])
    firsts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)

    def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(logits - np.maximum.reduceat(logits, firsts)[owner]) + 1e-30
        total, good = (np.add.reduceat(one, firsts) for one in (odds, odds * right))
        return np.log(total / good).sum(), odds / total[owner] - odds * right / good[owner]

    names = list(groups[0])
    table = np.column_stack([np.hstack([group[name] for group, _ in kept]) for name in names])
    return _fit(table.astype(np.float32), names, loss, penalty, units)


def _mean(heads: Sequence[Head]) -> Head:
    count = len(heads)
    weights = {name: sum(one.weights[name] for one in heads) / count for name in heads[0].weights}
    hidden = [[*unit[:-1], unit[-1] / count] for one in heads for unit in one.hidden]
    return Head(weights, sum(one.bias for one in heads) / count, hidden)


def _fit(
    table: np.ndarray, names: Sequence[str], loss: Loss, penalty: float, units: int, seed: int = 0
) -> Head:
    """The features are standardised while fitting, and the result takes them as they are."""
    mean, spread = table.mean(axis=0, dtype=float), table.std(axis=0, dtype=float).clip(min=0.2)
    x, width = (
        np.c_[(table - mean) / spread, np.ones(len(table))].astype(np.float32),
        len(names) + 1,
    )
    free = np.arange(width * (units + 1) + units) == width - 1  # The bias has no penalty.

    def parts(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return flat[: width * (units + 1)].reshape(-1, width), flat[width * (units + 1) :]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        layer, output = parts(flat.astype(np.float32))
        sums = x @ layer.T
        hidden = np.tanh(sums[:, 1:])
        value, slope = loss((sums[:, 0] + hidden @ output).astype(float))
        slope = slope.astype(np.float32)
        inner = np.c_[slope, slope[:, None] * output * (1 - hidden**2)]
        held = flat * ~free
        gradient = np.append(inner.T @ x, slope @ hidden) + 2 * penalty * held
        return value + penalty * held @ held, gradient

    start = np.random.default_rng(seed).normal(0, 0.1, len(free))
    options = {"maxiter": 200, "ftol": 1e-6}
    layer, output = parts(
        minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    )
    weights = layer[:, :-1] / spread
    biases = layer[:, -1] - weights @ mean
    hidden = np.c_[weights[1:], biases[1:], output].round(5).tolist()
    linear = dict(zip(names, weights[0].round(5).tolist(), strict=True))
    return Head(linear, round(float(biases[0]), 5), hidden)
