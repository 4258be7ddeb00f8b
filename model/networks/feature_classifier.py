"""The entity-centric classifier (Chen et al. 2016, A Thorough Examination of the CNN/Daily Mail
Reading Comprehension Task): each candidate scores w · f, with f made by hand.

We depart in three ways. A softmax over the candidates stands for LambdaMART. There is no match of
dependency parses, for want of a parser. "Occurs in the passage" is left out: they all do.
"""

import math
from typing import Literal, get_args

import numpy as np
from paddle import Tensor, nn
from pydantic import field_validator

from dureader.extractors.spans.settings import Settings
from model.networks.base import Sizes, Text
from model.networks.choosing import Chooser
from preprocess.choice.question import BLANK, ChoiceQuestion

Feature = Literal["in_question", "frequency", "position", "n_gram", "distance", "co_occurrence"]
_WIDTH = 11
_OFFSETS = (-1, 1, -2, 2)
_STOPS = frozenset("。!?;")
_FULL_COUNT, _FAR_WORDS = 20, 30


class FeatureClassifierSettings(Settings):
    without: tuple[Feature, ...] = ()
    """The features to leave out, for the paper's ablation."""

    @field_validator("without")
    @classmethod
    def _leave_one(cls, without: tuple[Feature, ...]) -> tuple[Feature, ...]:
        if set(without) == set(get_args(Feature)):
            raise ValueError("keep at least one feature")
        return without


class FeatureClassifier(Chooser):
    schema = FeatureClassifierSettings
    cloze_only = True

    def __init__(self, settings: FeatureClassifierSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        self.score = nn.Linear(_WIDTH, 1, nn.initializer.Constant(0), bias_attr=False)

    def initialise(self, word_table: np.ndarray, character_table: np.ndarray) -> None:
        pass

    def describe(self, item: ChoiceQuestion) -> np.ndarray:
        return np.column_stack(
            [
                np.array(values, np.float32).reshape(len(item.candidates), -1)
                * (name not in self.settings.without)
                for name, values in candidate_features(item).items()
            ]
        )

    def forward(self, question: Text, passage: Text, candidates: Text) -> Tensor:
        return self.score(candidates.features).reshape([len(question.lengths), -1])


def candidate_features(item: ChoiceQuestion) -> dict[Feature, list]:
    """Each feature's value or values, from 0 to 1, for each candidate."""
    passage, question = np.array(item.passage), item.question
    places = [np.flatnonzero(passage == word) for (word,) in item.candidates]
    # A function word would be near everything, so single characters do not count.
    cues = {word for word in question if len(word) > 1 and word != BLANK}
    cue_places = {cue: own for cue in sorted(cues) if len(own := np.flatnonzero(passage == cue))}
    sentence = np.cumsum([word in _STOPS for word in ["", *item.passage[:-1]]])
    blank = question.index(BLANK) if BLANK in question else len(question)

    def n_grams(own: np.ndarray) -> list[bool]:
        same = [
            np.array([_at(item.passage, i + step) == _at(question, blank + step) for i in own])
            for step in _OFFSETS
        ]
        left, right, far_left, far_right = same
        return [
            bool(x.any()) for x in (left, right, left & far_left, right & far_right, left & right)
        ]

    def gaps(own: np.ndarray, units: np.ndarray) -> np.ndarray:
        """[occurrences, cues]: how many units lie between each and the nearest of each cue."""
        others = [theirs for theirs in cue_places.values() if theirs[0] != own[0]]
        table = [np.abs(units[own, None] - units[theirs]).min(axis=1) for theirs in others]
        return np.array(table).reshape(len(others), len(own)).T

    def nearness(own: np.ndarray) -> float:
        near = 1 - gaps(own, np.arange(len(passage))).clip(max=_FAR_WORDS) / _FAR_WORDS
        return float(near.sum(axis=1).max()) / max(len(cues), 1)

    def together(own: np.ndarray) -> list[float]:
        shared = int((gaps(own, sentence) == 0).sum(axis=1).max())
        return [shared > 0, shared / max(len(cues), 1)]

    return {
        "in_question": [word in question for (word,) in item.candidates],
        "frequency": [min(math.log(len(own)) / math.log(_FULL_COUNT), 1) for own in places],
        "position": [1 - own[0] / len(passage) for own in places],
        "n_gram": list(map(n_grams, places)),
        "distance": list(map(nearness, places)),
        "co_occurrence": list(map(together, places)),
    }


def _at(words: list[str], index: int) -> str:
    return words[index] if 0 <= index < len(words) else "。"
