"""One recurrent layer: an LSTM, or an SRU in its place.

Each maps x [N, L, width] and its lengths to [N, L, directions * hidden_size], with zeros at the
padding. The second direction reads each row backwards from its last word.
"""

from typing import Literal

import paddle
from paddle import Tensor, nn
from paddle.nn import functional

from dureader.extractors.spans.settings import Settings
from model.networks.scans import LinearScan, LSTMScan

Cell = Literal["lstm", "sru"]
# With more rows, or weights that leave a core's cache, Paddle's batched steps are faster.
_MAX_SCANNED_ROWS, _MAX_SCANNED_SIZE = 6, 160


class RecurrentSettings(Settings):
    cell: Cell = "lstm"


def _compiled_loops_apply(x: Tensor) -> bool:
    """A saved graph, and a GPU, need Paddle's own operators."""
    return paddle.in_dynamic_mode() and x.place.is_cpu_place()


class LSTM(nn.LSTM):
    def __init__(self, width: int, hidden_size: int, directions: int = 2) -> None:
        xavier = nn.initializer.XavierUniform
        super().__init__(
            width,
            hidden_size,
            direction="bidirect" if directions == 2 else "forward",
            weight_ih_attr=xavier(),
            weight_hh_attr=xavier(),
        )

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        small = self.hidden_size <= _MAX_SCANNED_SIZE
        if _compiled_loops_apply(x) and small and len(x) <= _MAX_SCANNED_ROWS:
            return self._scan(x, lengths)
        return nn.LSTM.forward(self, x, None, lengths.astype("int32"))[0]

    def _scan(self, x: Tensor, lengths: Tensor) -> Tensor:
        suffixes = ("_l0", "_l0_reverse")[: self.num_directions]
        inward, recurrent, bias, second_bias = (
            paddle.stack([getattr(self, name + suffix) for suffix in suffixes])
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        inputs = paddle.matmul(x, inward.flatten(0, 1), transpose_y=True)
        return LSTMScan.apply(inputs + (bias + second_bias).flatten(), recurrent, lengths.numpy())


class SRU(nn.Layer):
    """The simple recurrent unit (Lei et al. 2017, Training RNNs as Fast as CNNs).

    f = σ(W_f x + b_f), r = σ(W_r x + b_r), cₜ = f·cₜ₋₁ + (1 - f)·W x, h = r·tanh(c) + (1 - r)·W' x.
    No gate sees the state, so every matrix product is made for all words at once.
    """

    def __init__(self, width: int, hidden_size: int, directions: int = 2) -> None:
        super().__init__()
        self.directions, size = directions, directions * hidden_size
        self.forget, self.reset = nn.Linear(width, size), nn.Linear(width, size)
        self.new = nn.Linear(width, size, bias_attr=False)
        self.skip = nn.Linear(width, size, bias_attr=False)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        places = paddle.arange(paddle.shape(x)[1], dtype="int64")
        real = (places < lengths.unsqueeze(1)).astype(x.dtype).unsqueeze(2)
        kept, reset = functional.sigmoid(self.forget(x)), functional.sigmoid(self.reset(x))
        # Padding adds nothing, so the backward direction reaches a row's last word with c = 0.
        added = (1 - kept) * self.new(x) * real
        cells = self._turned(_linear_scan(self._turned(kept), self._turned(added)))
        return (reset * paddle.tanh(cells) + (1 - reset) * self.skip(x)) * real

    def _turned(self, x: Tensor) -> Tensor:
        """With the second direction's half in reverse order."""
        if self.directions == 1:
            return x
        ahead, back = x.chunk(2, axis=2)
        length = paddle.shape(x)[1]
        reverse = length - 1 - paddle.arange(length, dtype="int64")
        return paddle.concat([ahead, back.gather(reverse, axis=1)], 2)


def _linear_scan(kept: Tensor, added: Tensor) -> Tensor:
    if _compiled_loops_apply(kept):
        return LinearScan.apply(kept, added)
    return doubling_scan(kept, added)


def doubling_scan(kept: Tensor, added: Tensor) -> Tensor:
    """cₜ = keptₜ · cₜ₋₁ + addedₜ in log₂ L steps, each of which doubles a word's reach."""
    length = paddle.shape(kept)[1]
    places, reach = paddle.arange(length, dtype="int64"), paddle.ones([], "int64")
    while reach < length:
        earlier = (places - reach).clip(min=0)
        kept = kept * (places >= reach).astype(kept.dtype).unsqueeze(1)
        added = added + kept * added.gather(earlier, axis=1)
        kept, reach = kept * kept.gather(earlier, axis=1), reach * 2
    return added


def words_at(x: Tensor, places: Tensor) -> Tensor:
    """Of each row of x [N, L, H], the words at its own `places` [N, M]: [N, M, H]."""
    rows, length, width = paddle.shape(x)[0], paddle.shape(x)[1], x.shape[2]
    places = places + paddle.arange(rows, dtype="int64").unsqueeze(1) * length.astype("int64")
    return x.reshape([-1, width]).gather(places.flatten()).reshape([rows, -1, width])


CELLS: dict[Cell, type[nn.Layer]] = {"lstm": LSTM, "sru": SRU}
