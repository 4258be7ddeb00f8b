"""The step-by-step part of a recurrent layer, compiled for the CPU.

Paddle's CPU LSTM pays a fixed price for every step of a batch and steps through the padding, which
with a few long rows is most of its time. These loops take each row to its own length. D is the
number of directions, of which the second runs backwards.
"""

from typing import Any

import numba
import numpy as np
import paddle
from paddle import Tensor
from paddle.autograd import PyLayer

_compiled = numba.njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
_HALF, _ONE = np.float32(0.5), np.float32(1)
# Lambert's continued fraction for tanh, cut where it is as good as float32 up to the limit.
_ABOVE = tuple(np.float32(c / 316234143225) for c in (78, 75075, 18378360, 1571349780, 45831035250))
_BELOW = tuple(
    np.float32(c / 316234143225) for c in (1, 3003, 1351350, 192972780, 9820936125, 151242416325)
)
_LIMIT = np.float32(8)


class LSTMScan(PyLayer):
    """From inputs [N, L, D·4H], recurrent weights [D, 4H, H] and lengths to outputs [N, L, D·H]."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weights: Tensor, lengths: np.ndarray) -> Tensor:
        (rows, length, _), (directions, _, size) = inputs.shape, weights.shape
        gates = inputs.numpy().reshape(rows, length, directions, 4 * size)
        cells, outputs, before = np.zeros((3, rows, length, directions, size), np.float32)
        recurrent = weights.numpy()
        turned = np.ascontiguousarray(recurrent.transpose(0, 2, 1))
        _lstm_forward(gates, turned, lengths, cells, outputs, before)
        context.kept = gates, recurrent, lengths, cells, before
        return paddle.to_tensor(outputs.reshape(rows, length, -1))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        gates, recurrent, lengths, cells, before = context.kept
        del context.kept
        _lstm_backward(gates, recurrent, lengths, cells, gradient.numpy().reshape(cells.shape))
        by_weight = [
            paddle.matmul(
                *(paddle.to_tensor(x[:, :, d].reshape(-1, x.shape[3])) for x in (gates, before)),
                transpose_x=True,
            )
            for d in range(len(recurrent))
        ]
        return paddle.to_tensor(gates.reshape(*gates.shape[:2], -1)), paddle.stack(by_weight)


class LinearScan(PyLayer):
    """cₜ = keptₜ · cₜ₋₁ + addedₜ from c = 0, all [N, L, H]."""

    @staticmethod
    def forward(context: Any, kept: Tensor, added: Tensor) -> Tensor:
        context.kept = shares, cells = kept.numpy(), added.numpy()
        _linear_forward(shares, cells)
        return paddle.to_tensor(cells)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        (shares, cells), by_added = context.kept, gradient.numpy()
        del context.kept
        by_kept = np.zeros_like(cells)
        _linear_backward(shares, cells, by_added, by_kept)
        return paddle.to_tensor(by_kept), paddle.to_tensor(by_added)


@numba.njit(inline="always")
def _tanh(x: np.float32) -> np.float32:
    """Within 1e-6. The library's is a call, which keeps a loop from using vector instructions."""
    x = min(max(x, -_LIMIT), _LIMIT)
    s, (a, b, c, d, e), (u, v, w, y, z, t) = x * x, _ABOVE, _BELOW
    above = ((((a * s + b) * s + c) * s + d) * s + e) * s + _ONE
    return x * above / ((((((u * s + v) * s + w) * s + y) * s + z) * s + t) * s + _ONE)


@_compiled
def _add_product(total: np.ndarray, vector: np.ndarray, matrix: np.ndarray) -> None:
    """total += vector @ matrix, four rows at a time."""
    whole = len(vector) // 4 * 4
    for j in range(0, whole, 4):
        a, b, c, d = vector[j], vector[j + 1], vector[j + 2], vector[j + 3]
        w, x, y, z = matrix[j], matrix[j + 1], matrix[j + 2], matrix[j + 3]
        for k in range(len(total)):
            total[k] += a * w[k] + b * x[k] + c * y[k] + d * z[k]
    for j in range(whole, len(vector)):
        for k in range(len(total)):
            total[k] += vector[j] * matrix[j, k]


@_compiled
def _lstm_forward(
    gates: np.ndarray,
    weights: np.ndarray,
    lengths: np.ndarray,
    cells: np.ndarray,
    outputs: np.ndarray,
    before: np.ndarray,
) -> None:
    """Turns `gates` into the four activations, in Paddle's order: input, forget, new, output."""
    size = cells.shape[3]
    # σ(x) = (1 + tanh(x / 2)) / 2, so one loop serves all four.
    scale = np.full(4 * size, _HALF)
    scale[2 * size : 3 * size] = _ONE
    for d in range(len(weights)):
        for n, length in enumerate(lengths):
            cell = state = np.zeros(size, np.float32)
            for step in range(length):
                t = length - 1 - step if d else step
                own, new_cell, new_state = gates[n, t, d], cells[n, t, d], outputs[n, t, d]
                _add_product(own, state, weights[d])
                for k in range(4 * size):
                    own[k] = _tanh(own[k] * scale[k]) * scale[k] + (_ONE - scale[k])
                i, f, g, o = own.reshape(4, size)
                for k in range(size):
                    before[n, t, d, k] = state[k]
                for k in range(size):
                    new_cell[k] = f[k] * cell[k] + i[k] * g[k]
                for k in range(size):
                    new_state[k] = o[k] * _tanh(new_cell[k])
                cell, state = new_cell, new_state


@_compiled
def _lstm_backward(
    gates: np.ndarray, weights: np.ndarray, lengths: np.ndarray, cells: np.ndarray, by: np.ndarray
) -> None:
    """Turns `gates` into the gradient of the inputs, given that of the outputs, `by`."""
    size = cells.shape[3]
    nothing, squashed = np.zeros(size, np.float32), np.empty(size, np.float32)
    for d in range(len(weights)):
        for n, length in enumerate(lengths):
            gates[n, length:, d] = 0
            by_cell = np.zeros(size, np.float32)
            for step in range(length - 1, -1, -1):
                t = length - 1 - step if d else step
                earlier = t + 1 if d else t - 1
                cell, by_state = cells[n, t, d], by[n, t, d]
                last = cells[n, earlier, d] if step else nothing
                i, f, g, o = gates[n, t, d].reshape(4, size)
                for k in range(size):
                    squashed[k] = _tanh(cell[k])
                for k in range(size):
                    by_cell[k] += by_state[k] * o[k] * (_ONE - squashed[k] * squashed[k])
                    o[k] = by_state[k] * squashed[k] * o[k] * (_ONE - o[k])
                for k in range(size):
                    through = by_cell[k] * i[k]
                    i[k], g[k] = through * g[k] * (_ONE - i[k]), through * (_ONE - g[k] * g[k])
                for k in range(size):
                    by_cell[k] *= f[k]
                    f[k] = by_cell[k] * last[k] * (_ONE - f[k])
                if step:
                    _add_product(by[n, earlier, d], gates[n, t, d], weights[d])


@_compiled
def _linear_forward(kept: np.ndarray, cells: np.ndarray) -> None:
    for n in range(cells.shape[0]):
        for t in range(1, cells.shape[1]):
            for k in range(cells.shape[2]):
                cells[n, t, k] += kept[n, t, k] * cells[n, t - 1, k]


@_compiled
def _linear_backward(
    kept: np.ndarray, cells: np.ndarray, by_added: np.ndarray, by_kept: np.ndarray
) -> None:
    for n in range(cells.shape[0]):
        for t in range(cells.shape[1] - 1, 0, -1):
            for k in range(cells.shape[2]):
                by_kept[n, t, k] = by_added[n, t, k] * cells[n, t - 1, k]
                by_added[n, t - 1, k] += by_added[n, t, k] * kept[n, t, k]
