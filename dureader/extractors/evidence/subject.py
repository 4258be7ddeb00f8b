"""Whether what a question is about stands in a text at all."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import rjieba

from dureader.query.parse import Query
from dureader.query.terms import topic
from dureader.text.clean import fold

_MAX_CHARACTERS = 200
_CONTENT_TAGS = ("n", "v", "a", "j", "l", "i", "b", "s", "t", "x")
_NAME_TAGS = ("nr", "ns", "nt", "nz")
_LATIN = re.compile(r"[a-z]{2,}")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")


class Subject:
    """The question's words, weighed by how few of the passages found hold them."""

    def __init__(self, query: Query, texts: Sequence[str]) -> None:
        question = topic(query.bare[-_MAX_CHARACTERS:])
        self.passages = len(texts)
        self._everywhere = [fold(text) for text in texts]
        tagged = [
            (word, tag)
            for word, tag in rjieba.tag(question)
            if len(word) > 1 and word.isalpha() and not word.isascii()
        ]
        self._groups = {
            "words": [word for word, tag in tagged if tag.startswith(_CONTENT_TAGS)],
            "nouns": [word for word, tag in tagged if tag.startswith("n")],
            "names": [word for word, tag in tagged if tag.startswith(_NAME_TAGS)],
            "latin": _LATIN.findall(question),
            "numbers": _NUMBER.findall(question),
        }
        self._letters = set(filter(str.isalnum, question))
        self._words = [*self._groups["words"], *self._groups["latin"], *self._groups["numbers"]]
        counts = [sum(word in text for text in self._everywhere) for word in self._words]
        self._rarity = np.log1p((len(texts) + 1) / (np.array(counts) + 1))

    def signals(self, text: str, prefix: str = "") -> dict[str, float]:
        text = fold(text)
        held = {word: _held(word, text) for word in self._words}
        rare = float(
            np.dot([held[w] for w in self._words], self._rarity) / max(self._rarity.sum(), 1e-9)
        )
        letters = sum(c in text for c in self._letters) / max(len(self._letters), 1)
        return {
            f"{prefix}letters": letters,
            f"{prefix}rare_words": rare,
            f"{prefix}nearly_all": (rare * letters) ** 2,
            **{
                f"{prefix}lacks_{name}": min(sum(1 - held[word] for word in words), 3)
                for name, words in self._groups.items()
            },
        }

    def is_swapped(self, evidence: str) -> bool:
        """Whether the evidence has none of the question's words, but a look-alike of each.

        A look-alike has another first character, as 婚假 has for 产假.
        """
        text, words = fold(evidence), self._groups["words"]
        if not words or any(_held(word, text) for word in self._words):
            return False
        endings = {word[1:] for word, _ in rjieba.tag(text)}
        return all(word[1:] in endings for word in words)

    def anywhere(self) -> dict[str, float]:
        return self.signals("\n".join(self._everywhere), "anywhere_")


def _held(word: str, text: str) -> float:
    """A Chinese word is held in part if some of its pairs are, as 保修期 is by 保修."""
    if word[0].isdigit():
        return float(word in _NUMBER.findall(text))
    parts = [word] if word.isascii() else [a + b for a, b in pairwise(word)]
    return sum(part in text for part in parts) / len(parts)
