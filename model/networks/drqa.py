"""The Stanford Attentive Reader as in DrQA (Chen et al., Reading Wikipedia to Answer Open-Domain
Questions).

We depart in the features. Folded Chinese has no case or lemma, so there is one exact match in
place of three. jieba's word classes stand for both part of speech and named entity. Term frequency
is relative to the passage's commonest word.
"""

from collections.abc import Iterable

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.nn import functional
from pydantic import NonNegativeInt, PositiveInt

from dureader.extractors.spans.inputs import Example
from dureader.extractors.spans.vocabulary import RESERVED
from model.networks.base import Sizes, SpanNetwork, Text
from model.networks.cells import RecurrentSettings
from model.networks.layers import (
    AttentionPool,
    BiLSTM,
    Dropout,
    Embedding,
    Table,
    masked_softmax,
    with_features,
    word_mask,
    zero_padding,
)
from preprocess.config import Fraction


class DrqaSettings(RecurrentSettings):
    hidden_size: PositiveInt = 128
    layers: PositiveInt = 3
    tuned_words: NonNegativeInt = 1000
    """How many of the training questions' commonest words have their vectors trained."""
    dropout: Fraction = 0.3


class Drqa(SpanNetwork):
    schema = DrqaSettings

    def __init__(self, settings: DrqaSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        self.embedding = Embedding(sizes)
        width, h = self.embedding.width, 2 * settings.hidden_size * settings.layers
        self.tuning = Tuning(sizes.words, settings.tuned_words, width)
        self.dropout = Dropout(settings.dropout)
        self.alignment = nn.Linear(width, width)
        self.question_encoder = StackedBiLSTM(width, settings)
        self.passage_encoder = StackedBiLSTM(2 * width + sizes.features, settings)
        self.pool = AttentionPool(h)
        self.start = nn.Linear(h, h, bias_attr=False)
        self.end = nn.Linear(h, h, bias_attr=False)

    def survey(self, examples: Iterable[Example]) -> None:
        counts = np.zeros(self.sizes.words, dtype=np.int64)
        for example in examples:
            np.add.at(counts, example.question.words, 1)
        counts[:RESERVED] = 0
        commonest = np.argsort(-counts, kind="stable")[: self.settings.tuned_words]
        self.tuning.choose(commonest[counts[commonest] > 0])

    def forward(self, question: Text, passage: Text, owners: Tensor) -> tuple[Tensor, ...]:
        """a = softmax(α(E p) · α(E q)), q = pool(BiLSTM(E q)), start = p W q, end = p W' q."""
        asked, read, mask = self._embed(question), self._embed(passage), word_mask(question)
        keys, queries = (functional.relu(self.alignment(x)) for x in (asked, read))
        scores = paddle.matmul(queries, keys, transpose_y=True)
        attention = masked_softmax(scores, mask.unsqueeze(1))
        read = paddle.concat([read, paddle.matmul(attention, asked)], 2)
        read = self.passage_encoder(with_features(read, passage, self.sizes), passage.lengths)
        whole = self.pool(self.question_encoder(asked, question.lengths), mask)  # [N, 1, H]
        start = paddle.matmul(read, self.start(whole), transpose_y=True)
        end = paddle.matmul(read, self.end(whole), transpose_y=True)
        return start.squeeze(2), end.squeeze(2), attention

    def _embed(self, text: Text) -> Tensor:
        return self.dropout(self.embedding(text) + self.tuning(text.words))


class Tuning(nn.Layer):
    """A trained offset for a few chosen words, and zero for the rest: [N, L] to [N, L, width]."""

    def __init__(self, words: int, count: int, width: int) -> None:
        super().__init__()
        self.offsets = Table(count + 1, width, tuned=count > 0)
        # Each word's row among the offsets, or 0. As a fixed weight, it is saved with the others.
        self.rows = Table(words, 1, tuned=False)

    def choose(self, ids: np.ndarray) -> None:
        rows = np.zeros(self.rows.weight.shape, dtype=np.float32)
        rows[ids, 0] = 1 + np.arange(len(ids))
        self.rows.weight.set_value(rows)

    def forward(self, words: Tensor) -> Tensor:
        rows = self.rows(words).squeeze(2).astype("int64")
        return zero_padding(self.offsets(rows), rows > 0)


class StackedBiLSTM(nn.Layer):
    """Every layer's output, side by side: [N, L, width] to [N, L, 2 * hidden_size * layers]."""

    def __init__(self, width: int, settings: DrqaSettings) -> None:
        super().__init__()
        hidden = settings.hidden_size
        self.stack = nn.LayerList(
            BiLSTM(2 * hidden if i else width, hidden, settings.dropout, cell=settings.cell)
            for i in range(settings.layers)
        )

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        outputs = []
        for lstm in self.stack:
            x = lstm(x, lengths)
            outputs.append(x)
        return paddle.concat(outputs, 2)
