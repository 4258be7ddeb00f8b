"""BiDAF (Seo et al., Bidirectional Attention Flow for Machine Comprehension).

We depart in one way: the character convolution runs over a word's first, middle and last
character, which is all of most Chinese words, with a kernel of 3.
"""

import paddle
from paddle import Tensor, nn
from paddle.nn import functional
from pydantic import NonNegativeInt, PositiveInt

from model.networks.base import Sizes, SpanNetwork, Text
from model.networks.cells import RecurrentSettings
from model.networks.layers import (
    MASKED,
    BiLSTM,
    Dropout,
    Embedding,
    Highway,
    Trilinear,
    masked_softmax,
    with_features,
    word_mask,
)
from preprocess.config import Fraction


class BidafSettings(RecurrentSettings):
    hidden_size: PositiveInt = 100
    character_filters: PositiveInt = 100
    highway_layers: NonNegativeInt = 2
    modelling_layers: PositiveInt = 2
    dropout: Fraction = 0.2
    tune_words: bool = False


class Bidaf(SpanNetwork):
    schema = BidafSettings

    def __init__(self, settings: BidafSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        hidden, h, rate = settings.hidden_size, 2 * settings.hidden_size, settings.dropout
        self.embedding = Embedding(sizes, settings.tune_words, tune_characters=True)
        self.dropout = Dropout(rate)
        width = self.embedding.word_width + sizes.features
        if sizes.characters:
            self.spelling = CharacterCNN(sizes.character_size, settings.character_filters)
            width += settings.character_filters
        self.highways = nn.Sequential(*(Highway(width) for _ in range(settings.highway_layers)))
        self.encoder = BiLSTM(width, hidden, rate, cell=settings.cell)
        self.similarity = Trilinear(h)
        self.modelling = BiLSTM(4 * h, hidden, rate, settings.modelling_layers, settings.cell)
        self.end_modelling = BiLSTM(h, hidden, rate, cell=settings.cell)
        self.start = nn.Linear(5 * h, 1, bias_attr=False)
        self.end = nn.Linear(5 * h, 1, bias_attr=False)

    def forward(self, question: Text, passage: Text, owners: Tensor) -> tuple[Tensor, ...]:
        """G = [H; Ũ; H∘Ũ; H∘H̃], M = BiLSTM(G), start = w·[G; M], end = w'·[G; BiLSTM(M)]."""
        asked, read = self._encode(question), self._encode(passage)
        absent = 1 - word_mask(question).astype(read.dtype).unsqueeze(1)
        scores = self.similarity(read, asked) + absent * MASKED  # [N, P, Q]
        attention = functional.softmax(scores)
        aligned = paddle.matmul(attention, asked)
        salience = masked_softmax(scores.max(axis=2), word_mask(passage))
        gist = paddle.matmul(salience.unsqueeze(1), read)  # [N, 1, H]
        flow = paddle.concat([read, aligned, read * aligned, read * gist], 2)
        for_start = self.modelling(flow, passage.lengths)
        for_end = self.end_modelling(for_start, passage.lengths)
        start = self.start(paddle.concat([flow, for_start], 2))
        end = self.end(paddle.concat([flow, for_end], 2))
        return start.squeeze(2), end.squeeze(2), attention

    def _encode(self, text: Text) -> Tensor:
        vectors = self.embedding.whole_words(text)
        if self.embedding.characters is not None:
            spelling = self.spelling(self.embedding.characters(text.characters))
            vectors = paddle.concat([vectors, spelling], 2)
        vectors = with_features(self.dropout(vectors), text, self.sizes)
        return self.encoder(self.highways(vectors), text.lengths)


class CharacterCNN(nn.Layer):
    """A zero-padded convolution of width 3 over three characters, then the maximum and a ReLU."""

    def __init__(self, size: int, filters: int) -> None:
        super().__init__()
        self.size = size
        self.kernel = nn.Linear(3 * size, filters)

    def forward(self, characters: Tensor) -> Tensor:
        """[N, L, 3, size] to [N, L, filters]."""
        row, size = characters.flatten(2), self.size
        weight, bias = self.kernel.weight, self.kernel.bias
        first = paddle.matmul(row[:, :, : 2 * size], weight[size:])
        last = paddle.matmul(row[:, :, size:], weight[: 2 * size])
        best = paddle.maximum(paddle.maximum(first, last), paddle.matmul(row, weight))
        return functional.relu(best + bias)
