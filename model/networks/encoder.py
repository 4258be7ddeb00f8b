"""One pretrained encoder with several heads, which ranks, reads and judges a passage in one pass.

The body is a BERT's or an XLM-R's. We depart in two ways: the text is folded first, and a token's
segment also says whether it is path, text or label, and whether the other side has it too.
`fragment` and `summary` put the paper's layers of those names over the last states.
"""

from typing import Any

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.nn import functional
from pydantic import NonNegativeFloat, NonNegativeInt

from dureader.errors import InputError
from dureader.extractors.spans.settings import Settings
from dureader.reading.encoder.tokens import SEGMENTS, Role
from model.networks.base import Network, Sizes
from model.networks.bert import BertSettings, Block
from model.networks.hierarchical import Fragment, Summary
from model.networks.layers import MASKED, Dropout, Table, masked_softmax, zero_padding
from preprocess.config import Config

_SUMMARY_SIZE, _SCREEN_SIZE = 100, 32


class EncoderSettings(BertSettings):
    tune_words: bool = False
    frozen_layers: NonNegativeInt = 0
    """How many of the lowest layers, with the tables below them, training leaves alone."""
    distil: NonNegativeFloat = 0.0
    """The weight of a squared error that holds the relevance to that of the starting model."""
    screen_layers: NonNegativeInt = 0
    """After how many layers a `Screen` judges the relevance too. With 0 there is none."""
    fragment: bool = False
    summary: bool = False


class EncoderNetwork(Network):
    schema = EncoderSettings

    def __init__(self, settings: EncoderSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        shape = settings.architecture
        assert shape, "`complete` fills it in"
        width, below = shape.hidden_size, not settings.frozen_layers
        self.limit = shape.max_position_embeddings - shape.skipped
        self.words = Table(sizes.words, width, settings.tune_words and below)
        self.positions = Table(self.limit, width, below)
        self.segments = Table(len(SEGMENTS), width, below)
        # Frozen layers cannot learn to pass the segments on, so the middle layer gets them again.
        self.marks = Table(len(SEGMENTS), width, tuned=True)
        self.norm = nn.LayerNorm(width, shape.layer_norm_eps)
        self.dropout = Dropout(settings.dropout)
        count = settings.layers or shape.num_hidden_layers
        self.blocks = nn.LayerList(Block(shape, settings.dropout) for _ in range(count))
        for layer in [] if below else [self.norm, *self.blocks[: settings.frozen_layers]]:
            for parameter in layer.parameters():
                parameter.trainable = False
        self.pool, self.relevance = nn.Linear(width, width), _head(width, 1)
        self.judge, self.judgement = nn.Linear(width, width), _head(width, 5)
        self.output = _head(width, 3)
        if settings.screen_layers > count:
            raise InputError(f"model.screen_layers must be at most {count}, the number of layers")
        self.screen = Screen(width) if settings.screen_layers else None
        self.fragment = Fragment(width, highway_layers=1) if settings.fragment else None
        self.summary = Summary(width, _SUMMARY_SIZE, settings.dropout) if settings.summary else None
        # Both start by adding nothing, so that they can be put on an encoder that already reads.
        last = [self.fragment.to_left, self.fragment.to_right] if self.fragment else []
        for layer in [*last, self.summary.output] if self.summary else last:
            layer.weight.set_value(np.zeros(layer.weight.shape, np.float32))

    @classmethod
    def complete(cls, settings: Any, config: Config) -> Settings:
        return settings.model_copy(update={"architecture": settings.checked_shape(config)})

    def forward(self, ids: Tensor, segments: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From [N, L] each: start, end and inside logits [N, L, 3]; the logits of relevance,
        answerable, the four verdicts and any screen [N, 6 or 7]; and the last states [N, L, H]."""
        x = self._lower_states(ids, segments, mask)
        screened = [] if self.screen is None else [self.screen(x, segments, mask)]
        x = self._layers(x, segments, mask, self.settings.screen_layers, len(self.blocks))
        first, lengths = x[:, 0], mask.astype("int64").sum(1)
        relevance = self.relevance(paddle.tanh(self.pool(first)))
        judged = self.judgement(paddle.tanh(self.judge(first)))
        logits = self.output(x if self.fragment is None else self.fragment(x, mask, lengths))
        if self.summary is not None:
            # The passage's share goes to every start and end but the first token's "no span".
            share = self.summary(x, mask, lengths)
            share = paddle.concat([share, paddle.zeros_like(share[:, :, :1])], 2)
            later = paddle.arange(ids.shape[1]) > 0
            logits = logits + share * later.astype(share.dtype).unsqueeze(1)
        return logits, paddle.concat([relevance, judged, *screened], 1), x

    def _lower_states(self, ids: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        """[N, L, H], after the `screen_layers`."""
        places = paddle.arange(ids.shape[1], dtype="int64")
        x = self.dropout(
            self.norm(self.words(ids) + self.positions(places) + self.segments(segments))
        )
        return self._layers(x, segments, mask, 0, self.settings.screen_layers)

    def _layers(self, x: Tensor, segments: Tensor, mask: Tensor, first: int, stop: int) -> Tensor:
        for number in range(first, stop):
            marked = number == len(self.blocks) // 2
            x = self.blocks[number](x + self.marks(segments) if marked else x, mask)
        return x

    def run(self, ids: np.ndarray, segments: np.ndarray) -> list[np.ndarray]:
        """As the graph of an `Encoder`."""
        with paddle.no_grad():
            outputs = self(*map(paddle.to_tensor, (ids, segments, np.ones(ids.shape, bool))))
        return [output.numpy() for output in outputs]

    def run_screen(self, ids: np.ndarray, segments: np.ndarray) -> list[np.ndarray]:
        """As the screen of an `Encoder`."""
        assert self.screen is not None
        with paddle.no_grad():
            inputs = list(map(paddle.to_tensor, (ids, segments, np.ones(ids.shape, bool))))
            x = self._lower_states(*inputs)
            return [self.screen(x, *inputs[1:]).numpy(), x.numpy()]


class Screen(nn.Layer):
    """Judges a row's relevance from low layers, whose first token does not yet sum the row up.

    As in ColBERT (Khattab and Zaharia, 2020), each token finds its best match on the other side.
    A small network turns the token and its match into a value and a weight. The logit is the sum
    of two weighted means of the values, one over the question and one over the passage.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.states, self.match = _head(width, _SCREEN_SIZE), _head(1, _SCREEN_SIZE, 2)
        self.segments = Table(len(SEGMENTS), _SCREEN_SIZE, tuned=True)
        self.output = _head(_SCREEN_SIZE, 2, 0.3)

    def forward(self, x: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        """From x [N, L, H] and two [N, L], the logits [N, 1]."""
        return self.judge(x, self.matches(x, segments, mask), segments, mask)

    @staticmethod
    def matches(x: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        """[N, L, 1]: each token's highest cosine with the other side, about the row's mean."""
        count = mask.astype(x.dtype).sum(1).reshape([-1, 1, 1])
        unit = functional.normalize(x - zero_padding(x, mask).sum(1, keepdim=True) / count, axis=2)
        asked = segments % len(Role) == int(Role.QUESTION)
        across = (asked.unsqueeze(2) != asked.unsqueeze(1)) & mask.unsqueeze(1)
        cosines = paddle.matmul(unit, unit, transpose_y=True)
        return (cosines + (1 - across.astype(x.dtype)) * MASKED).max(2, keepdim=True)

    def judge(self, x: Tensor, matches: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        hidden = self.states(x) + self.match(matches) + self.segments(segments)
        values, weights = self.output(paddle.tanh(hidden)).unbind(2)
        asked = segments % len(Role) == int(Role.QUESTION)
        shares = masked_softmax(weights, asked & mask) + masked_softmax(weights, ~asked & mask)
        return (shares * values).sum(1, keepdim=True)


def _head(width: int, outputs: int, spread: float = 0.02) -> nn.Linear:
    return nn.Linear(
        width, outputs, paddle.ParamAttr(initializer=nn.initializer.Normal(std=spread))
    )
