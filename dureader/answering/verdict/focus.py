"""Finds the clause that decides a claim."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import rjieba

from dureader.answering.verdict.claim import Claim
from dureader.answering.verdict.lexicon import HEARSAY
from dureader.answering.verdict.stance import asks

_MAX_CLAUSES = 60
_CLAUSE = re.compile(r"([^,;。!?\n]{1,80})([,;。!?\n]*)")
_CONTENT = ("n", "v", "a", "j", "l", "i", "b", "s", "t", "f", "m", "q", "z", "eng")
_ONLY_ASKS = re.compile("可以|能够?|可|会|需?要|必须|是|有|没有|行|算|用|得|一[个下]|能不能")
# A clause that opens with a verb, an adverb or a conjunction has no subject of its own.
_CONTINUES = ("v", "d", "c")
_INHERITED = 0.8


@dataclass(frozen=True)
class Focus:
    """All texts are folded."""

    claim: Claim
    text: str

    @cached_property
    def words(self) -> list[tuple[str, str]]:
        """What the claim speaks of, with jieba's classes."""
        tagged = rjieba.tag(self.claim.whole)
        return [
            (word, tag)
            for word, tag in tagged
            if word.isalnum() and (tag.startswith(_CONTENT) or tag == "x")
            if not _ONLY_ASKS.fullmatch(word)
        ]

    @cached_property
    def _parts(self) -> list[tuple[str, str]]:
        """Each clause that the text asserts, and the marks that end it."""
        parts = _CLAUSE.findall(self.text)[:_MAX_CLAUSES]
        own = [one for one in parts if not asks("".join(one)) and not HEARSAY.search(one[0])]
        return own or [("", "")]

    def _goes_on(self, at: int) -> bool:
        """Whether clause `at` speaks of the subject of the one before it."""
        joined = 0 < at < len(self._parts) and self._parts[at - 1][1] == ","
        return joined and rjieba.tag(self._parts[at][0])[0][1] in _CONTINUES

    @cached_property
    def _scores(self) -> np.ndarray:
        """A word counts for more if few clauses hold it, or if it is of the predicate."""
        words = [word for word, _ in self.words]
        own = np.array([[_held(word, clause) for word in words] for clause, _ in self._parts])
        weights = np.array(
            [_size(word) * (1 + 0.3 * (word in self.claim.predicate)) for word in words]
        )
        weights /= np.sqrt(own.sum(axis=0).clip(min=1))
        shares = own.copy()
        for at in filter(self._goes_on, range(len(own))):
            if own[at].any():
                shares[at] = np.maximum(own[at], _INHERITED * shares[at - 1])
        # Of two that hold as much, the one that adds less is about the claim's own subject.
        return shares @ weights - 0.002 * np.array([len(clause) for clause, _ in self._parts])

    @cached_property
    def _at(self) -> int:
        return int(self._scores.argmax())

    @property
    def clause(self) -> str:
        return self._parts[self._at][0]

    @property
    def sequel(self) -> str:
        """The next clause, if it goes on about the same subject."""
        return self._parts[self._at + 1][0] if self._goes_on(self._at + 1) else ""

    @cached_property
    def sentence(self) -> str:
        stops = [at + 1 for at, (_, marks) in enumerate(self._parts) if marks != ","]
        first = max((at for at in stops if at <= self._at), default=0)
        stop = min((at for at in stops if at > self._at), default=len(self._parts))
        return ",".join(clause for clause, _ in self._parts[first:stop])


def _held(word: str, text: str) -> float:
    """A Chinese word is held in part by its pairs, and a little by its characters."""
    if word in text or word.isascii():
        return float(word in text)
    pairs = sum(a + b in text for a, b in pairwise(word)) / max(len(word) - 1, 1)
    return max(pairs, 0.7 * sum(letter in text for letter in word) / len(word))


def _size(word: str) -> float:
    return min(len(word), 3) / 2
