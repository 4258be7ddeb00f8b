"""What every network takes and gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import paddle
from paddle import Tensor, nn

from dureader.extractors.spans.inputs import Batch, Example
from dureader.extractors.spans.settings import Settings
from preprocess.config import Config


class Text(NamedTuple):
    """Padded texts: words [N, L], characters [N, L, slots], features [N, L, F], lengths [N]."""

    words: Tensor
    characters: Tensor
    features: Tensor
    lengths: Tensor


def as_text(batch: Batch, name: str) -> Text:
    return Text(*(paddle.to_tensor(batch[f"{name}_{field}"]) for field in Text._fields))


@dataclass(frozen=True)
class Sizes:
    """The widths that the data decides. `characters` and `features` are 0 when not in use."""

    words: int
    word_size: int
    characters: int
    character_size: int
    features: int
    elmo_size: int = 0


class Network(nn.Layer):
    schema: ClassVar[type[Settings]]
    """The keys of the config's `model` section."""

    def __init__(self, settings: Any, sizes: Sizes) -> None:
        super().__init__()
        self.settings, self.sizes = settings, sizes

    @classmethod
    def complete(cls, settings: Any, config: Config) -> Settings:
        """Check the settings against the rest of the config, and fill in what follows from it."""
        return settings

    def initialise(self, word_table: np.ndarray, character_table: np.ndarray) -> None:
        """Take the initial vectors, once, before training from scratch."""
        self.embedding.fill(word_table, character_table)


class SpanNetwork(Network):
    whole_questions = False
    """True if a row's result depends on the other rows with the same owner."""

    def survey(self, examples: Iterable[Example]) -> None:
        """Look over the training examples, once, before training from scratch."""

    def forward(self, question: Text, passage: Text, owners: Tensor) -> tuple[Tensor, ...]:
        """Start logits [N, P], end logits [N, P] and attention [N, P, Q].

        Values at padding are ignored, but must be finite and must not reach a real word's.
        In training, a fourth output may name the logits [N, P] of `loss.side_losses`.
        """
        raise NotImplementedError

    def run(self, batch: Batch) -> tuple[Tensor, ...]:
        owners = paddle.to_tensor(batch["owners"])
        return self(as_text(batch, "question"), as_text(batch, "passage"), owners)
