"""One pretrained encoder with several heads, which ranks, reads and judges a passage in one pass.

The body is a BERT's or an XLM-R's. We depart in two ways: the text is folded first, and a token's
segment also says whether it is path, text or label, and whether the other side has it too.
`fragment` and `summary` put the paper's layers of those names over the last states.
"""

from typing import Any

import numpy as np
import paddle
from paddle import Tensor, nn
from pydantic import NonNegativeFloat, NonNegativeInt

from dureader.reading.encoder.tokens import SEGMENTS
from dureader.reading.span.settings import Settings
from model.networks.base import Network, Sizes
from model.networks.bert import BertSettings, Block
from model.networks.hierarchical import Fragment, Summary
from model.networks.layers import Dropout, Table
from preprocess.config import Config

_SUMMARY_SIZE = 100


class EncoderSettings(BertSettings):
    tune_words: bool = False
    frozen_layers: NonNegativeInt = 0
    """How many of the lowest layers, with the tables below them, training leaves alone."""
    distil: NonNegativeFloat = 0.0
    """The weight of a squared error that holds the relevance to that of the starting model."""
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
        answerable and the four verdicts [N, 6]; and the last states [N, L, H]."""
        places = paddle.arange(ids.shape[1], dtype="int64")
        x = self.words(ids) + self.positions(places) + self.segments(segments)
        x = self.dropout(self.norm(x))
        for number, block in enumerate(self.blocks):
            x = block(x + self.marks(segments) if number == len(self.blocks) // 2 else x, mask)
        first, lengths = x[:, 0], mask.astype("int64").sum(1)
        relevance = self.relevance(paddle.tanh(self.pool(first)))
        judged = self.judgement(paddle.tanh(self.judge(first)))
        logits = self.output(x if self.fragment is None else self.fragment(x, mask, lengths))
        if self.summary is not None:
            # The passage's share goes to every start and end but the first token's "no span".
            share = self.summary(x, mask, lengths)
            share = paddle.concat([share, paddle.zeros_like(share[:, :, :1])], 2)
            logits = logits + share * (places > 0).astype(share.dtype).unsqueeze(1)
        return logits, paddle.concat([relevance, judged], 1), x

    def run(self, ids: np.ndarray, segments: np.ndarray) -> list[np.ndarray]:
        """As the graph of an `Encoder`."""
        with paddle.no_grad():
            outputs = self(*map(paddle.to_tensor, (ids, segments, np.ones(ids.shape, bool))))
        return [output.numpy() for output in outputs]


def _head(width: int, outputs: int) -> nn.Linear:
    return nn.Linear(width, outputs, paddle.ParamAttr(initializer=nn.initializer.Normal(std=0.02)))
