"""What the cloze and multiple-choice readers share. C is the number of candidates."""

from typing import Any, ClassVar

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.nn import functional
from pydantic import PositiveInt

from dureader.errors import InputError
from dureader.extractors.spans.settings import Settings
from model.networks.base import Network, Sizes, Text
from model.networks.cells import RecurrentSettings
from model.networks.layers import Dropout, Embedding
from preprocess.choice.question import ChoiceQuestion
from preprocess.config import Config, Fraction


class ChoiceSettings(RecurrentSettings):
    hidden_size: PositiveInt = 128
    dropout: Fraction = 0.2
    tune_words: bool = True
    tune_characters: bool = False


class Chooser(Network):
    """Any reader that picks a candidate, trained or not."""

    cloze_only = False

    @classmethod
    def complete(cls, settings: Any, config: Config) -> Settings:
        reading = config.reading
        if set(reading.features) - {"match"} or reading.segmenter == "wordpiece":
            raise InputError(
                f"{config.model['name']} reads whole words, with reading.features [] or [match]"
            )
        return settings

    def describe(self, item: ChoiceQuestion) -> np.ndarray | None:
        """Features of its own for the candidates, [C, F] from 0 to 1, if the reader makes any."""
        return None


class ChoiceRule(Chooser):
    """A reader with nothing to learn. It sees the words themselves, so none is unknown to it."""

    schema = Settings

    def initialise(self, word_table: np.ndarray, character_table: np.ndarray) -> None:
        pass

    def scores(
        self, question: list[str], passage: list[str], candidates: list[list[str]]
    ) -> list[float]:
        """One for each candidate. The first of the highest is the answer."""
        raise NotImplementedError


class ChoiceNetwork(Chooser):
    schema: ClassVar[type[Settings]] = ChoiceSettings

    def __init__(self, settings: ChoiceSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        self.embedding = Embedding(sizes, settings.tune_words, settings.tune_characters)
        self.dropout = Dropout(settings.dropout)
        self.width = self.embedding.width + sizes.features

    def embed(self, text: Text, dropout: bool = True) -> Tensor:
        """[N, L, width]: each word's vectors, then its features."""
        vectors = self.dropout(self.embedding(text)) if dropout else self.embedding(text)
        return paddle.concat([vectors, text.features], 2) if self.sizes.features else vectors

    def forward(self, question: Text, passage: Text, candidates: Text) -> Tensor:
        """Logits [B, C] from B questions, B passages and B × C candidates, question by question.

        A question with fewer candidates is filled up with dummies, whose logits are ignored.
        """
        raise NotImplementedError


class ClozeNetwork(ChoiceNetwork):
    """P(a) ∝ exp(W(a) · g), where g is what the reader makes of the passage and the question.

    The papers learn a vector W(a) for each entity marker. The Chinese sets' answers are open
    words, most of them rare, so here W(a) is a linear map of the candidate's input vector.
    """

    cloze_only = True

    def __init__(self, settings: ChoiceSettings, sizes: Sizes, joint_width: int) -> None:
        super().__init__(settings, sizes)
        self.output = nn.Linear(joint_width, self.width)

    def read(self, question: Text, passage: Text) -> Tensor:
        """g: [B, 1, joint_width]."""
        raise NotImplementedError

    def forward(self, question: Text, passage: Text, candidates: Text) -> Tensor:
        wanted = self.output(self.read(question, passage))
        return match_logits(wanted, self.embed(candidates, dropout=False))


def match_logits(wanted: Tensor, candidates: Tensor) -> Tensor:
    """Inner products [B, C] of `wanted` [B, 1, H] with its own of `candidates` [B × C, 1, H]."""
    own = candidates.reshape([wanted.shape[0], -1, wanted.shape[2]])
    return paddle.matmul(wanted, own, transpose_y=True).squeeze(1)


def final_states(states: Tensor, lengths: Tensor) -> Tensor:
    """A BiLSTM's outputs [N, L, H] to the last of each direction, joined: [N, 1, H]."""
    ahead, back = states.chunk(2, axis=2)
    last = functional.one_hot(lengths - 1, states.shape[1]).unsqueeze(1)
    return paddle.concat([paddle.matmul(last.astype(ahead.dtype), ahead), back[:, :1]], 2)
