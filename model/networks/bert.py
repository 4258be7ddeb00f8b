"""BERT (Devlin et al., Pre-training of Deep Bidirectional Transformers for Language Understanding).

We depart in two ways: the text is folded first, and any `reading.features` are added to the input
through a map that starts at zero.
"""

from typing import Any

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.nn import functional
from pydantic import PositiveInt

from dureader.errors import InputError
from dureader.extractors.spans.settings import Settings
from model.networks.base import Sizes, SpanNetwork, Text
from model.networks.bert_weights import (
    Architecture,
    fill,
    read_architecture,
    read_weights,
    weights_file,
)
from model.networks.layers import Dropout, SelfAttention, Table, masked_softmax, word_mask
from preprocess.config import Config, Fraction

_MARKERS = 3  # [CLS] and two [SEP]


class BertSettings(Settings):
    pretrained: str
    """A Hugging Face name or a folder."""
    layers: PositiveInt | None = None
    """How many layers to keep, from the bottom. By default, all."""
    tune_words: bool = True
    dropout: Fraction = 0.1
    architecture: Architecture | None = None
    """Filled in from the model's config.json, so that a saved run needs nothing else."""

    def checked_shape(self, config: Config) -> Architecture:
        """A new run finds out here, before it prepares any data, that it can get the weights."""
        if (shape := self.architecture) is None:
            shape = read_architecture(self.pretrained)
            weights_file(self.pretrained)
        if (self.layers or 0) > shape.num_hidden_layers:
            raise InputError(
                f"{config.origin('model.layers')}: model.layers is {self.layers}, "
                f"but {self.pretrained} has {shape.num_hidden_layers}"
            )
        return shape


class BertNetwork(SpanNetwork):
    """What the readers on top of BERT share."""

    def __init__(self, settings: BertSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        self.bert = BertEncoder(settings, sizes)

    @classmethod
    def complete(cls, settings: Any, config: Config) -> Settings:
        reading = config.reading
        if reading.segmenter != "wordpiece" or reading.characters:
            raise InputError("BERT needs reading.segmenter=wordpiece and reading.characters=false")
        shape = settings.checked_shape(config)
        if shape.model_type != "bert":
            raise InputError(
                f"{settings.pretrained} is an {shape.model_type}. The preset `encoder` reads those."
            )
        needed = reading.max_question_words + reading.max_passage_words + _MARKERS
        if needed > shape.max_position_embeddings:
            raise InputError(
                f"reading.max_question_words ({reading.max_question_words}), "
                f"reading.max_passage_words ({reading.max_passage_words}) and {_MARKERS} markers "
                f"take {needed} positions, but {settings.pretrained} has "
                f"{shape.max_position_embeddings}. Lower one of them."
            )
        return settings.model_copy(update={"architecture": shape})

    def initialise(self, word_table: np.ndarray, character_table: np.ndarray) -> None:
        self.bert.load(self.settings.pretrained)


class Bert(BertNetwork):
    schema = BertSettings

    def __init__(self, settings: BertSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        small = paddle.ParamAttr(initializer=nn.initializer.Normal(std=0.02))
        self.output = nn.Linear(self.bert.width, 2, weight_attr=small)

    def forward(self, question: Text, passage: Text, owners: Tensor) -> tuple[Tensor, ...]:
        """The attention is for display alone: how like each question word a word ends up."""
        asked, read = self.bert(question, passage)
        logits = self.output(read)
        scores = paddle.matmul(read, asked, transpose_y=True) * self.bert.width**-0.5
        attention = masked_softmax(scores, word_mask(question).unsqueeze(1))
        return logits[:, :, 0], logits[:, :, 1], attention


class BertEncoder(nn.Layer):
    """Reads [CLS] question [SEP] passage [SEP].

    Attention knows order only from the position vectors. So a row is laid out as the markers, the
    padded question and the padded passage, each token with the position it would really have.
    """

    def __init__(self, settings: BertSettings, sizes: Sizes) -> None:
        super().__init__()
        shape = settings.architecture
        assert shape, "`complete` fills it in"
        self.width = width = shape.hidden_size
        self.pieces = Table(sizes.words, width, settings.tune_words)
        self.markers = Table(2, width, tuned=True)
        self.positions = Table(shape.max_position_embeddings, width, tuned=True)
        self.segments = Table(shape.type_vocab_size, width, tuned=True)
        zeros = paddle.ParamAttr(initializer=nn.initializer.Constant(0))
        self.features = nn.Linear(sizes.features, width, zeros, False) if sizes.features else None
        self.norm = nn.LayerNorm(width, shape.layer_norm_eps)
        self.dropout = Dropout(settings.dropout)
        count = settings.layers or shape.num_hidden_layers
        self.blocks = nn.LayerList(Block(shape, settings.dropout) for _ in range(count))

    def load(self, model: str) -> None:
        fill(self, read_weights(model, len(self.blocks)), model)

    def forward(self, question: Text, passage: Text) -> tuple[Tensor, Tensor]:
        """The last layer's states of the question, [N, Q, H], and of the passage, [N, P, H]."""
        q, p = question.lengths.unsqueeze(1), passage.lengths.unsqueeze(1)
        zero = paddle.zeros_like(q)
        markers = (
            self.markers(paddle.concat([zero, zero + 1, zero + 1], 1))
            + self.positions(paddle.concat([zero, q + 1, q + p + 2], 1))
            + self.segments(paddle.concat([zero, zero, zero + 1], 1))
        )
        parts = [
            markers,
            self._embed(question, zero + 1, zero),
            self._embed(passage, q + 2, zero + 1),
        ]
        always = paddle.concat([zero, zero, zero], 1) == 0
        mask = paddle.concat([always, word_mask(question), word_mask(passage)], 1)
        x = self.dropout(self.norm(paddle.concat(parts, 1)))
        for block in self.blocks:
            x = block(x, mask)
        split = _MARKERS + question.words.shape[1]
        return x[:, _MARKERS:split], x[:, split:]

    def _embed(self, text: Text, first: Tensor, segment: Tensor) -> Tensor:
        index = first + paddle.arange(paddle.shape(text.words)[1], dtype="int64")
        x = self.pieces(text.words) + self.positions(index) + self.segments(segment)
        return x if self.features is None else x + self.features(text.features)


class Block(nn.Layer):
    def __init__(self, shape: Architecture, dropout: float) -> None:
        super().__init__()
        width = shape.hidden_size
        self.attention = SelfAttention(width, shape.num_attention_heads, dropout)
        self.attention_norm = nn.LayerNorm(width, shape.layer_norm_eps)
        self.inner = nn.Linear(width, shape.intermediate_size)
        self.outer = nn.Linear(shape.intermediate_size, width)
        self.norm = nn.LayerNorm(width, shape.layer_norm_eps)
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """[N, L, H] to [N, L, H]."""
        x = self.attention_norm(x + self.dropout(self.attention(x, mask)))
        return self.norm(x + self.dropout(self.outer(functional.gelu(self.inner(x)))))
