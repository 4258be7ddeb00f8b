"""Match-LSTM with the boundary pointer (Wang and Jiang, Machine Comprehension Using Match-LSTM and
Answer Pointer).

We depart in two ways. The preprocessing LSTM reads in both directions. The pointer's first step
attends within one passage, although its logits then compete with those of the other passages.
"""

import paddle
from paddle import Tensor, nn
from paddle.nn.functional import sigmoid, softmax
from pydantic import PositiveInt

from model.networks.base import Sizes, SpanNetwork, Text
from model.networks.cells import RecurrentSettings
from model.networks.layers import (
    MASKED,
    BiLSTM,
    Dropout,
    Embedding,
    masked_softmax,
    with_features,
    word_mask,
)
from preprocess.config import Fraction


class MatchLstmSettings(RecurrentSettings):
    hidden_size: PositiveInt = 150
    dropout: Fraction = 0.2
    tune_words: bool = False


class MatchLstm(SpanNetwork):
    schema = MatchLstmSettings

    def __init__(self, settings: MatchLstmSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        hidden = settings.hidden_size
        self.embedding = Embedding(sizes, settings.tune_words)
        self.dropout = Dropout(settings.dropout)
        self.encoder = BiLSTM(
            self.embedding.width + sizes.features, hidden, settings.dropout, cell=settings.cell
        )
        self.matching = Matching(2 * hidden, hidden)
        self.pointer = Pointer(2 * hidden, hidden)

    def forward(self, question: Text, passage: Text, owners: Tensor) -> tuple[Tensor, ...]:
        asked, read, mask = self._encode(question), self._encode(passage), word_mask(passage)
        matched, attention = self.matching(asked, read, word_mask(question), mask)
        start, end = self.pointer(self.dropout(matched), mask)
        return start, end, attention

    def _encode(self, text: Text) -> Tensor:
        vectors = with_features(self.dropout(self.embedding(text)), text, self.sizes)
        return self.encoder(vectors, text.lengths)


class Matching(nn.Layer):
    """αᵢ = softmax(w · tanh(Wq Hq + Wp pᵢ + Wr rᵢ₋₁ + b)), rᵢ = LSTM([pᵢ; Hq αᵢ], rᵢ₋₁).

    The two directions share their attention's weights. They take each step together, on an axis
    of size 2, and whatever does not depend on r is computed before the loop.
    """

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.hidden = hidden
        self.question_key = nn.Linear(width, hidden)
        self.passage_key = nn.Linear(width, hidden, bias_attr=False)
        self.state_key = nn.Linear(hidden, hidden, bias_attr=False)
        self.score = nn.Linear(hidden, 1, bias_attr=False)
        self.forward_gates = nn.Linear(width, 4 * hidden)
        self.backward_gates = nn.Linear(width, 4 * hidden)
        spread = nn.initializer.XavierUniform(width + hidden, 4 * hidden)
        self.recurrent_gates = self.create_parameter(
            [2, width + hidden, 4 * hidden], default_initializer=spread
        )

    def forward(
        self, asked: Tensor, read: Tensor, question_mask: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Hr [N, P, 2 * hidden] and the forward direction's attention [N, P, Q]."""
        keys, queries = self.question_key(asked), self.passage_key(read)
        values = paddle.stack([asked, asked])  # Paddle's matmul fails to broadcast its gradient.
        absent = (1 - question_mask.astype(read.dtype)) * MASKED
        real = mask.astype(read.dtype).unsqueeze(2)
        gates = _by_step(self.forward_gates(read), self.backward_gates(read))
        step_queries, step_real = _by_step(queries, queries), _by_step(real, real)
        state = cell = paddle.zeros_like(step_queries[0])  # [2, N, hidden]
        states, attentions = _record(state), _record(paddle.zeros_like(values[:, :, :, 0]))
        for i in range(read.shape[1]):
            query = (step_queries[i] + self.state_key(state)).unsqueeze(2)
            weights = softmax(self.score(paddle.tanh(keys + query)).squeeze(3) + absent)
            aligned = paddle.matmul(weights.unsqueeze(2), values).squeeze(2)
            own = gates[i] + paddle.matmul(paddle.concat([aligned, state], 2), self.recurrent_gates)
            enter, keep, candidate, leave = own.split(4, axis=2)
            cell = sigmoid(keep) * cell + sigmoid(enter) * paddle.tanh(candidate)
            cell = cell * step_real[i]  # The backward direction starts in the padding.
            state = sigmoid(leave) * paddle.tanh(cell)
            states, attentions = _extend(states, state), _extend(attentions, weights)
        both = _by_word(states)
        return paddle.concat([both[0], _reverse(both[1])], 2), _by_word(attentions)[0]


def _reverse(x: Tensor) -> Tensor:
    """`x.flip(1)`, which paddle2onnx converts only at a fixed length."""
    length = paddle.shape(x)[1]
    return paddle.gather(x, length - 1 - paddle.arange(length, dtype="int64"), axis=1)


def _by_step(forward: Tensor, backward: Tensor) -> Tensor | list[Tensor]:
    """Two [N, P, H] to P steps of [2, N, H], the second in reverse."""
    steps = paddle.stack([forward, _reverse(backward)]).transpose([2, 0, 1, 3])
    # In training, indexing the tensor would make a gradient as large as all of it at every step.
    return steps.unbind() if paddle.in_dynamic_mode() else steps


def _record(first: Tensor) -> Tensor | list[Tensor]:
    """A list of steps. In a graph it is a growing tensor: paddle2onnx loses a loop's lists."""
    return [first] if paddle.in_dynamic_mode() else first.unsqueeze(0)


def _extend(steps: Tensor | list[Tensor], step: Tensor) -> Tensor | list[Tensor]:
    if paddle.in_dynamic_mode():
        return [*steps, step]
    return paddle.concat([steps, step.unsqueeze(0)])


def _by_word(steps: Tensor | list[Tensor]) -> Tensor:
    """All the steps of [2, N, H] but the first, as [2, N, P, H]."""
    joined = paddle.stack(steps) if paddle.in_dynamic_mode() else steps
    return paddle.transpose(joined[1:], [1, 2, 0, 3])


class Pointer(nn.Layer):
    """βₖ = v · tanh(V Hr + W aₖ₋₁ + b) with a₀ = 0 and a₁ = LSTM(Hr softmax(β₁), a₀)."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.key = nn.Linear(width, hidden)
        self.state_key = nn.Linear(hidden, hidden, bias_attr=False)
        self.score = nn.Linear(hidden, 1, bias_attr=False)
        # One step from a zero state needs no forget gate and no recurrent weights.
        self.gates = nn.Linear(width, 3 * hidden)

    def forward(self, matched: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """[N, P, H] to start and end logits, [N, P]."""
        keys = self.key(matched)
        start = self.score(paddle.tanh(keys)).squeeze(2)
        chosen = paddle.matmul(masked_softmax(start, mask).unsqueeze(1), matched)
        enter, candidate, leave = self.gates(chosen).split(3, axis=2)
        cell = sigmoid(enter) * paddle.tanh(candidate)
        state = sigmoid(leave) * paddle.tanh(cell)
        return start, self.score(paddle.tanh(keys + self.state_key(state))).squeeze(2)
