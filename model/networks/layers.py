"""Layers that several networks share. A mask is boolean, and true for a real word."""

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.nn import functional

from dureader.extractors.spans.vocabulary import CHARACTER_SLOTS
from model.networks.base import Sizes, Text
from model.networks.cells import CELLS, Cell
from model.networks.elmo import Elmo

MASKED = -1e4
"""Added to a score that a softmax must ignore. It is finite, in half precision too."""

_masks = np.random.default_rng(0)


def seed_everything(*entropy: int) -> None:
    """Fix initial weights and dropout masks from here on."""
    state = np.random.PCG64(entropy)
    paddle.seed(int(state.random_raw() >> 33))
    _masks.bit_generator.state = state.state


def word_mask(text: Text) -> Tensor:
    """[N, L]."""
    return paddle.arange(paddle.shape(text.words)[1], dtype="int64") < text.lengths.unsqueeze(1)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the last axis. `mask` broadcasts to `scores`."""
    return functional.softmax(scores + (1 - mask.astype(scores.dtype)) * MASKED)


def zero_padding(x: Tensor, mask: Tensor) -> Tensor:
    """x [N, L, H] with zeros wherever mask [N, L] is false."""
    return x * mask.astype(x.dtype).unsqueeze(2)


def with_features(x: Tensor, text: Text, sizes: Sizes) -> Tensor:
    """[N, L, H] to [N, L, H + sizes.features]."""
    return paddle.concat([x, text.features], 2) if sizes.features else x


class Dropout(nn.Layer):
    """Dropout whose CPU masks come from NumPy, which draws them several times faster."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        if not x.place.is_cpu_place():
            return functional.dropout(x, self.rate)
        kept = _masks.integers(2**16, size=x.shape, dtype=np.uint16) >= int(self.rate * 2**16)
        return x * paddle.to_tensor(kept * np.float32(1 / (1 - self.rate)))


class Table(nn.Embedding):
    """Vectors by id, which are trained only if `tuned`."""

    def __init__(self, rows: int, size: int, tuned: bool) -> None:
        zeros = nn.initializer.Constant(0)
        super().__init__(
            rows, size, weight_attr=paddle.ParamAttr(initializer=zeros, trainable=tuned)
        )


class Embedding(nn.Layer):
    """A word's vector, then ELMo's and its characters' vectors where in use: [N, L, width]."""

    def __init__(
        self, sizes: Sizes, tune_words: bool = False, tune_characters: bool = False
    ) -> None:
        super().__init__()
        self.words = Table(sizes.words, sizes.word_size, tune_words)
        self.characters = None
        self.elmo = Elmo(sizes.words, sizes.elmo_size) if sizes.elmo_size else None
        self.width = self.word_width = sizes.word_size + 2 * sizes.elmo_size
        if sizes.characters:
            self.characters = Table(sizes.characters, sizes.character_size, tune_characters)
            self.width += CHARACTER_SLOTS * sizes.character_size

    def fill(self, word_table: np.ndarray, character_table: np.ndarray) -> None:
        self.words.weight.set_value(word_table)
        if self.characters is not None:
            self.characters.weight.set_value(character_table)

    def whole_words(self, text: Text) -> Tensor:
        """Without the characters: [N, L, word_width]."""
        words = self.words(text.words)
        if self.elmo is None:
            return words
        return paddle.concat([words, self.elmo(text.words, text.lengths)], axis=2)

    def forward(self, text: Text) -> Tensor:
        words = self.whole_words(text)
        if self.characters is None:
            return words
        return paddle.concat([words, self.characters(text.characters).flatten(2)], axis=2)


class BiLSTM(nn.Layer):
    """[N, L, H] to [N, L, 2 * hidden_size], with dropout on each layer's output."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        dropout: float,
        layers: int = 1,
        cell: Cell = "lstm",
    ) -> None:
        super().__init__()
        self.stack = nn.LayerList(
            CELLS[cell](2 * hidden_size if i else input_size, hidden_size) for i in range(layers)
        )
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        for layer in self.stack:
            x = self.dropout(layer(x, lengths))
        return x


class Highway(nn.Layer):
    """g = σ(W_g x + b_g), y = ReLU(W_H x + b_H)·g + x·(1 - g)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate, self.transform = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + functional.sigmoid(self.gate(x)) * (functional.relu(self.transform(x)) - x)


class Trilinear(nn.Layer):
    """S = w · [p; q; p∘q] for every pair of words, without building the pairs: [N, P, Q]."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.passage = nn.Linear(width, 1, bias_attr=False)
        self.question = nn.Linear(width, 1, bias_attr=False)
        spread = nn.initializer.XavierUniform(width, 1)
        self.product = self.create_parameter([width], default_initializer=spread)

    def forward(self, read: Tensor, asked: Tensor) -> Tensor:
        products = paddle.matmul(read, asked * self.product, transpose_y=True)
        return products + self.passage(read) + self.question(asked).transpose([0, 2, 1])


class SelfAttention(nn.Layer):
    """Multi-head softmax(Q Kᵀ / √d) V: [N, L, H] to [N, L, H]."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.size = heads, width // heads
        self.query, self.value = nn.Linear(width, width), nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias_attr=False)  # A bias would cancel in the softmax.
        self.output = nn.Linear(width, width)
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        query = self._split(self.query(x) * self.size**-0.5)
        scores = paddle.matmul(query, self._split(self.key(x)), transpose_y=True)
        weights = self.dropout(masked_softmax(scores, mask.unsqueeze([1, 2])))
        joined = paddle.matmul(weights, self._split(self.value(x))).transpose([0, 2, 1, 3])
        return self.output(joined.reshape([0, 0, self.heads * self.size]))

    def _split(self, x: Tensor) -> Tensor:
        return x.reshape([0, 0, self.heads, self.size]).transpose([0, 2, 1, 3])


class AttentionPool(nn.Layer):
    """softmax(v · xᵀ) x with v trainable: [N, L, H] to [N, 1, H]."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1, bias_attr=False)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return paddle.matmul(masked_softmax(self.score(x).squeeze(2), mask).unsqueeze(1), x)
