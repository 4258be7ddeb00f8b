"""QANet (Yu et al., Combining Local Convolution with Global Self-Attention for Reading
Comprehension).

We depart in three ways: a word has three characters, its first, middle and last; a linear map
brings each encoder's input to the hidden size; and no data is added by back-translation.
"""

import math

import paddle
from paddle import Tensor, nn
from paddle.nn import functional
from pydantic import NonNegativeInt, PositiveInt, ValidationInfo, field_validator

from dureader.extractors.spans.settings import Settings
from model.networks.base import Sizes, SpanNetwork, Text
from model.networks.layers import (
    Dropout,
    Embedding,
    Highway,
    SelfAttention,
    Trilinear,
    masked_softmax,
    with_features,
    word_mask,
    zero_padding,
)
from preprocess.config import Fraction


class QanetSettings(Settings):
    heads: PositiveInt = 8
    hidden_size: PositiveInt = 128
    highway_layers: NonNegativeInt = 2
    embedding_convolutions: NonNegativeInt = 4
    embedding_kernel: PositiveInt = 7
    model_blocks: PositiveInt = 7
    model_convolutions: NonNegativeInt = 2
    model_kernel: PositiveInt = 5
    dropout: Fraction = 0.1
    layer_dropout: Fraction = 0.1
    """The chance that training skips an encoder's last sublayer. Earlier ones have less."""
    tune_words: bool = False

    model_config = Settings.model_config | {"validate_default": True}

    @field_validator("hidden_size")
    @classmethod
    def _divisible(cls, size: int, info: ValidationInfo) -> int:
        if size % info.data.get("heads", 1):
            raise ValueError(f"it must be a multiple of model.heads ({info.data['heads']})")
        return size


class Qanet(SpanNetwork):
    schema = QanetSettings

    def __init__(self, settings: QanetSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        h = settings.hidden_size
        self.embedding = Embedding(sizes, settings.tune_words, tune_characters=True)
        self.dropout = Dropout(settings.dropout)
        width = (
            self.embedding.word_width
            + sizes.features
            + (sizes.character_size if sizes.characters else 0)
        )
        self.highways = nn.Sequential(*(Highway(width) for _ in range(settings.highway_layers)))
        self.input_map = nn.Linear(width, h)
        self.encoder = Encoder(
            settings, 1, settings.embedding_convolutions, settings.embedding_kernel
        )
        self.similarity = Trilinear(h)
        self.mixed_map = nn.Linear(4 * h, h)
        self.modelling = Encoder(
            settings, settings.model_blocks, settings.model_convolutions, settings.model_kernel
        )
        self.start = nn.Linear(2 * h, 1, bias_attr=False)
        self.end = nn.Linear(2 * h, 1, bias_attr=False)

    def forward(self, question: Text, passage: Text, owners: Tensor) -> tuple[Tensor, ...]:
        """A = S̄ Q and B = S̄ S̿ᵀ C; one encoder runs three times over [C; A; C∘A; C∘B]."""
        asked, read, mask = self._encode(question), self._encode(passage), word_mask(passage)
        scores = self.similarity(read, asked)
        attention = masked_softmax(scores, word_mask(question).unsqueeze(1))
        reverse = masked_softmax(scores.transpose([0, 2, 1]), mask.unsqueeze(1))  # [N, Q, P]
        aligned = paddle.matmul(attention, asked)
        echoed = paddle.matmul(attention, paddle.matmul(reverse, read))
        mixed = paddle.concat([read, aligned, read * aligned, read * echoed], 2)
        first = self.modelling(self.mixed_map(self.dropout(mixed)), mask)
        second = self.modelling(first, mask)
        third = self.modelling(second, mask)
        start = self.start(paddle.concat([first, second], 2))
        end = self.end(paddle.concat([first, third], 2))
        return start.squeeze(2), end.squeeze(2), attention

    def _encode(self, text: Text) -> Tensor:
        vectors = self.embedding.whole_words(text)
        if self.embedding.characters is not None:
            spelling = self.embedding.characters(text.characters).max(axis=2)
            vectors = paddle.concat([vectors, spelling], 2)
        vectors = with_features(self.dropout(vectors), text, self.sizes)
        return self.encoder(self.input_map(self.highways(vectors)), word_mask(text))


class Encoder(nn.Layer):
    """Blocks of position signal, convolutions, self-attention and feed-forward, then a norm."""

    def __init__(
        self, settings: QanetSettings, blocks: int, convolutions: int, kernel: int
    ) -> None:
        super().__init__()
        self.width = h = settings.hidden_size
        self.block_size = convolutions + 2
        layers: list[nn.Layer] = []
        for _ in range(blocks):
            layers += [SeparableConvolution(h, kernel) for _ in range(convolutions)]
            layers += [SelfAttention(h, settings.heads, dropout=0), FeedForward(h)]
        self.stack = nn.LayerList(
            Residual(layer, h, settings.dropout, settings.layer_dropout * depth / len(layers))
            for depth, layer in enumerate(layers, 1)
        )
        self.norm = nn.LayerNorm(h)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """[N, L, H] to [N, L, H]."""
        index = paddle.arange(paddle.shape(x)[1], dtype="int64").astype("float32").unsqueeze(1)
        rates = paddle.to_tensor([1e-4 ** (i // 2 * 2 / self.width) for i in range(self.width)])
        phases = paddle.to_tensor([i % 2 * math.pi / 2 for i in range(self.width)])
        positions = paddle.sin(index * rates + phases)
        for depth, layer in enumerate(self.stack):
            if depth % self.block_size == 0:
                x = x + positions
            x = layer(x, mask)
        return self.norm(x)


class Residual(nn.Layer):
    """x + f(norm(x)), where training skips f with the chance `skip`."""

    def __init__(self, layer: nn.Layer, width: int, dropout: float, skip: float) -> None:
        super().__init__()
        self.layer, self.skip = layer, skip
        self.norm, self.dropout = nn.LayerNorm(width), Dropout(dropout)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        if self.training and float(paddle.rand([])) < self.skip:
            return x
        change = self.dropout(self.layer(self.norm(x), mask))
        return x + (change / (1 - self.skip) if self.training else change)


class SeparableConvolution(nn.Layer):
    """Depthwise, as a sum of shifted copies, then pointwise: [N, L, H] to [N, L, H]."""

    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        self.width, self.kernel = width, kernel
        spread = nn.initializer.Normal(std=kernel**-0.5)
        self.depthwise = self.create_parameter([kernel, width], default_initializer=spread)
        self.pointwise = nn.Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        rows, length, kernel = paddle.shape(x)[0], x.shape[1], self.kernel
        before = paddle.zeros([rows, (kernel - 1) // 2, self.width], x.dtype)
        after = paddle.zeros([rows, kernel // 2, self.width], x.dtype)
        filled = paddle.concat([before, zero_padding(x, mask), after], 1)
        total = filled[:, :length] * self.depthwise[0]
        for i in range(1, kernel):
            total = total + filled[:, i : i + length] * self.depthwise[i]
        return functional.relu(self.pointwise(total))


class FeedForward(nn.Layer):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.outer(functional.relu(self.inner(x)))
