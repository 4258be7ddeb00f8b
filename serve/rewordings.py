"""Decides whether a question rewords one that has been corrected.

Three things are weighed: whether it holds the corrected question's words or their synonyms, whether
it asks for the same kind of answer, and whether the network finds that the correction, under that
question as its heading, answers it. None is enough alone.
"""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import rjieba

from dureader.loading import Model
from dureader.logistic import Head
from dureader.query.parse import parse_query
from dureader.query.terms import topic
from dureader.reader import Reader
from dureader.reading.readings import Network
from dureader.retrieval.lexicon import lexicon
from dureader.retrieval.passages import PASSAGE_LENGTH
from dureader.retrieval.terms import Tokens
from serve.state import wording

_IS_REWORDING = Head(
    {"held": 6.1, "answerable": 0.9, "other_kind": -1.6, "rival_kind": -1.5, "one_is_yesno": -3.6},
    -2.3,
)
"""As `python -m benchmarks.corrections --fit` prints it."""
_LEAST_HELD, _READ = 0.35, 3
_VAGUE_KINDS = {"other", "thing"}


class Asked:
    """A question, with what is compared worked out once."""

    def __init__(self, text: str) -> None:
        self.text, self.wording = text, wording(text)

    @cached_property
    def numbers(self) -> set[str]:
        return set(re.findall(r"\d+", self.wording))

    @cached_property
    def kind(self) -> str:
        return parse_query(self.text).kind

    @cached_property
    def terms(self) -> set[int]:
        tokens = Tokens(topic(self.text))
        return {*tokens.grams(1).keys.tolist(), *tokens.grams(2).keys.tolist()}

    @cached_property
    def _words(self) -> list[tuple[dict[int, float], dict[int, float]]]:
        """For each word, the weights of its tokens and the strengths of its synonyms."""
        words = []
        for word in re.findall(r"[^\W_]+", " ".join(rjieba.cut(topic(self.text)))):
            if len(keys := (tokens := Tokens(word)).grams(1).keys):
                weights = lexicon().weights_of(keys, 1) * (2 if word.isascii() else 1)
                _, synonyms, strengths = lexicon().neighbours_of(tokens)
                words.append((_by_key(keys, weights), _by_key(synonyms, strengths)))
        return words

    def held_by(self, other: "Asked") -> float:
        """The share of this question's weight that the other has. 0 if their numbers conflict."""
        if self.numbers - other.numbers and other.numbers - self.numbers:
            return 0.0
        total = lacking = 0.0
        for weights, synonyms in self._words:
            total += sum(weights.values())
            meant = max((synonyms[key] for key in synonyms.keys() & other.terms), default=0)
            lacking += sum(weights[key] for key in weights.keys() - other.terms) * max(
                1 - 2 * meant, 0
            )
        return 1 - lacking / total if total else 0.0


def best_match(
    reader: Reader, answers: Mapping[Asked, str], typed: str, read: str
) -> tuple[Asked | None, float]:
    """Which of the questions in `answers` is meant, and the chance of that.

    A bare network or a baseline cannot judge a passage, and matches only the same wording.
    """
    wordings, new = {wording(typed), wording(read)}, Asked(read)
    if same := next((one for one in answers if one.wording in wordings), None):
        return same, 1.0
    if not isinstance(reader.model, Model):
        return None, 0.0
    if not (near := features(reader.model.network, answers, new, _READ)):
        return None, 0.0
    chances = _IS_REWORDING.chances(list(near.values()))
    return list(near)[int(chances.argmax())], float(chances.max())


def features(
    network: Network, answers: Mapping[Asked, str], new: Asked, count: int
) -> dict[Asked, dict[str, float]]:
    """How `new` compares with each of the `count` questions whose words it holds most of."""
    held = {one: share for one in answers if (share := _shared(one, new)) >= _LEAST_HELD}
    near = sorted(held, key=held.__getitem__, reverse=True)[:count]
    rows = [(one.text, [(answers[one][:PASSAGE_LENGTH], 0)]) for one in near]
    readings = network.read(new.text, rows, None) if rows else ()
    return {
        one: {
            "held": held[one],
            "answerable": reading.answerable,
            "other_kind": one.kind != new.kind,
            "rival_kind": one.kind != new.kind and _VAGUE_KINDS.isdisjoint((one.kind, new.kind)),
            "one_is_yesno": (one.kind == "yesno") != (new.kind == "yesno"),
        }
        for one, reading in zip(near, readings, strict=True)
        if reading
    }


def _shared(old: Asked, new: Asked) -> float:
    """Every question on a subject holds all of "what is it", so there the reverse counts too."""
    share = old.held_by(new)
    return min(share, new.held_by(old)) if old.kind == "definition" != new.kind else share


def _by_key(keys: np.ndarray, values: np.ndarray) -> dict[int, float]:
    return dict(zip(keys.tolist(), values.tolist(), strict=True))
