"""The deep-hierarchical-feature reader (霍欢, 王忠萌, 基于深度层次特征的阅读理解模型).

The default settings are the paper's network. docs/architecture.md lists where we had to interpret
the paper, and docs/train.md the switches that go beyond it.
"""

import paddle
from paddle import Tensor, nn
from paddle.nn import functional
from pydantic import NonNegativeInt, PositiveInt

from model.networks.base import Sizes, SpanNetwork, Text
from model.networks.cells import Cell, RecurrentSettings
from model.networks.direct import Direct
from model.networks.layers import (
    AttentionPool,
    BiLSTM,
    Dropout,
    Embedding,
    Highway,
    masked_softmax,
    word_mask,
    zero_padding,
)
from model.networks.passage_ranking import PassageRanking
from model.networks.verification import Verification
from preprocess.config import Fraction


class HierarchySettings(RecurrentSettings):
    hidden_size: PositiveInt = 100
    highway_layers: NonNegativeInt = 3
    fragment: bool = True
    summary: bool = True
    dropout: Fraction = 0.2
    narrow: bool = False
    """Project the input and G down to the BiLSTM's width, with Uᴾ∘A and Uᴾ∘B added to G."""
    across_documents: bool = False
    ranking: bool = False
    verification: bool = False

    @property
    def whole_questions(self) -> bool:
        return self.across_documents or self.verification


class HierarchicalSettings(HierarchySettings):
    encoder_layers: PositiveInt = 2
    tune_words: bool = False
    tune_characters: bool = False
    direct: bool = False
    """Add a linear path from the features to the logits."""


class Hierarchical(SpanNetwork):
    schema = HierarchicalSettings

    def __init__(self, settings: HierarchicalSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        self.whole_questions = settings.whole_questions
        self.embedding = Embedding(sizes, settings.tune_words, settings.tune_characters)
        self.dropout = Dropout(settings.dropout)
        hidden, width = settings.hidden_size, self.embedding.width
        if settings.narrow:
            self.input_map = nn.Linear(width, 2 * hidden)
            width = 2 * hidden
        if sizes.features:
            self.question_features = nn.Linear(sizes.features, width, bias_attr=False)
            self.passage_features = nn.Linear(sizes.features, width, bias_attr=False)
        self.encoder = BiLSTM(
            width, hidden, settings.dropout, settings.encoder_layers, settings.cell
        )
        self.hierarchy = Hierarchy(settings)
        self.direct = Direct(sizes.features) if settings.direct and sizes.features else None

    def forward(self, question: Text, passage: Text, owners: Tensor) -> tuple[Tensor, ...]:
        asked, read = self._embed(question), self._embed(passage)
        if self.sizes.features:
            asked = asked + self.question_features(question.features)
            read = read + self.passage_features(passage.features)
        asked, read = self.encoder(asked, question.lengths), self.encoder(read, passage.lengths)
        start, end, *rest = self.hierarchy(asked, read, question, passage, owners)
        if self.direct is not None:
            logits = self.direct(passage)
            start, end = start + logits[:, :, 0], end + logits[:, :, 1]
        return start, end, *rest

    def _embed(self, text: Text) -> Tensor:
        vectors = self.dropout(self.embedding(text))
        return self.input_map(vectors) if self.settings.narrow else vectors


class Hierarchy(nn.Layer):
    """Every layer above the encoder: mixing, fragment, modelling, summary and output."""

    def __init__(self, settings: HierarchySettings) -> None:
        super().__init__()
        hidden, h = settings.hidden_size, 2 * settings.hidden_size
        mixed = h if settings.narrow else 3 * h
        self.mixing = Mixing(h, settings.narrow)
        self.across = AcrossDocuments(mixed) if settings.across_documents else None
        self.fragment = Fragment(mixed, settings.highway_layers) if settings.fragment else None
        self.modelling = BiLSTM(h + mixed, hidden, settings.dropout, cell=settings.cell)
        self.summary = (
            Summary(mixed, hidden, settings.dropout, settings.cell) if settings.summary else None
        )
        self.output = nn.Linear(h, 2, bias_attr=False)
        self.ranking = PassageRanking(h) if settings.ranking else None
        self.verification = Verification(h) if settings.verification else None

    def forward(
        self, asked: Tensor, detail: Tensor, question: Text, passage: Text, owners: Tensor
    ) -> tuple[Tensor, ...]:
        """From Uᵠ, `asked` [N, Q, H], and Uᴾ, `detail` [N, P, H], to a span network's outputs."""
        mask = word_mask(passage)
        mixed, attention = self.mixing(asked, detail, word_mask(question))
        if self.across is not None:
            mixed = self.across(mixed, mask, owners)
        fragment = mixed if self.fragment is None else self.fragment(mixed, mask, passage.lengths)
        states = self.modelling(paddle.concat([detail, fragment], 2), passage.lengths)
        logits = self.output(states)
        if self.summary is not None:
            logits = logits + self.summary(mixed, mask, passage.lengths)
        start, end = logits[:, :, 0], logits[:, :, 1]
        scores, side = {}, {}
        if self.ranking is not None:
            scores["ranking"] = self.ranking(asked, word_mask(question), states, mask)
        if self.verification is not None:
            scores["verification"], side["content"] = self.verification(
                detail, states, mask, owners
            )
        for name, score in scores.items():
            # Half at each end makes it a factor of the span's score. Only its own loss trains it.
            half = (score.detach() if self.training else score) / 2
            start, end, side[name] = start + half, end + half, score + paddle.zeros_like(start)
        return (start, end, attention, side) if self.training and side else (start, end, attention)


class Mixing(nn.Layer):
    """A = softmax(Uᴾ Uᵠᵀ) Uᵠ, B = softmax(v · Uᵠᵀ) Uᵠ tiled, G = [Uᴾ; A; B]."""

    def __init__(self, width: int, narrow: bool) -> None:
        super().__init__()
        self.pool = AttentionPool(width)
        self.projection = nn.Linear(5 * width, width) if narrow else None

    def forward(self, asked: Tensor, detail: Tensor, question_mask: Tensor) -> tuple[Tensor, ...]:
        """G [N, P, 3H] (or [N, P, H] if narrow) and the attention [N, P, Q]."""
        scores = paddle.matmul(detail, asked, transpose_y=True)
        attention = masked_softmax(scores, question_mask.unsqueeze(1))
        aligned = paddle.matmul(attention, asked)
        # A product with a column of ones tiles B, with a far cheaper gradient than `expand`.
        ones = paddle.ones_like(scores[:, :, :1])
        whole = paddle.matmul(ones, self.pool(asked, question_mask))
        parts = [detail, aligned, whole]
        if self.projection is None:
            return paddle.concat(parts, 2), attention
        joined = paddle.concat([*parts, detail * aligned, detail * whole], 2)
        return functional.relu(self.projection(joined)), attention


class Fragment(nn.Layer):
    """Convolution (kernel 4, stride 2), highway layers, transposed convolution, plus the input.

    With words taken two by two, a window is two neighbouring pairs, so each convolution is two
    matrix products. A passage is filled up with zeros to its last window and has no window past
    that one, whatever its batch's length.
    """

    def __init__(self, width: int, highway_layers: int) -> None:
        super().__init__()
        self.width = width
        self.from_left = nn.Linear(2 * width, width)
        self.from_right = nn.Linear(2 * width, width, bias_attr=False)
        self.highways = nn.Sequential(*(Highway(width) for _ in range(highway_layers)))
        self.to_left = nn.Linear(width, 2 * width, bias_attr=False)
        self.to_right = nn.Linear(width, 2 * width, bias_attr=False)
        self.bias = self.create_parameter([width], is_bias=True)

    def forward(self, mixed: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        """[N, P, H] to [N, P, H]."""
        rows, length = paddle.shape(mixed)[0], paddle.shape(mixed)[1]
        count = (length + 3) // 2
        filler = paddle.zeros([rows, 2 * count - length, self.width], mixed.dtype)
        filled = paddle.concat([zero_padding(mixed, mask), filler], 1)
        pairs = filled.reshape([0, -1, 2 * self.width])
        index = paddle.arange(count - 1, dtype="int64")
        # On a CPU, `gather` has a far cheaper gradient than a slice.
        firsts, seconds = pairs.gather(index, axis=1), pairs.gather(index + 1, axis=1)
        windows = self.from_left(firsts) + self.from_right(seconds)
        real = 2 * index + 2 < lengths.clip(min=3).unsqueeze(1)
        windows = zero_padding(self.highways(windows), real)
        edge = paddle.zeros([rows, 1, 2 * self.width], windows.dtype)
        left, right = self.to_left(windows), self.to_right(windows)
        pairs = paddle.concat([left, edge], 1) + paddle.concat([edge, right], 1)
        words = pairs.reshape([0, -1, self.width])
        return words.gather(paddle.arange(length, dtype="int64"), axis=1) + self.bias + mixed


class Summary(nn.Layer):
    """R = W pool(BiLSTM(G)). R is the same at every word, so it is mapped to logits once."""

    def __init__(self, width: int, hidden_size: int, dropout: float, cell: Cell = "lstm") -> None:
        super().__init__()
        self.lstm = BiLSTM(width, hidden_size, dropout, cell=cell)
        self.pool = AttentionPool(2 * hidden_size)
        self.map = nn.Linear(2 * hidden_size, 2 * hidden_size, bias_attr=False)
        self.output = nn.Linear(2 * hidden_size, 2, bias_attr=False)

    def forward(self, mixed: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        """[N, P, H] to the passage's share of its start and end logits, [N, 1, 2]."""
        return self.output(self.feature(mixed, mask, lengths))

    def feature(self, mixed: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        """R, [N, 1, H]."""
        return self.map(self.pool(self.lstm(mixed, lengths), mask))


class AcrossDocuments(nn.Layer):
    """Each word attends over one pooled vector for each of its question's passages."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.scale = width**-0.5
        self.pool = AttentionPool(width)
        self.key = nn.Linear(width, width, bias_attr=False)
        self.value = nn.Linear(width, width, bias_attr=False)

    def forward(self, mixed: Tensor, mask: Tensor, owners: Tensor) -> Tensor:
        """[N, P, H] to [N, P, H]."""
        passages = self.pool(mixed, mask).squeeze(1)
        scores = paddle.matmul(mixed, self.key(passages) * self.scale, transpose_y=True)  # [N,P,N]
        related = (owners.unsqueeze(1) == owners.unsqueeze(0)).unsqueeze(1)
        return mixed + paddle.matmul(masked_softmax(scores, related), self.value(passages))
