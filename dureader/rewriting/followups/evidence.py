"""Where in the passages found the words of two turns stand together."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from dureader.retrieval.passages import Passage
from dureader.rewriting.followups.wording import Word
from dureader.text.clean import fold

_IN_SENTENCE, _IN_PASSAGE = 0.6, 0.3


class Clauses:
    """The clauses of some passages. Each has its heading path, and less so the text around it."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._paths = [fold(one.path) for one in passages] or [""]
        bodies = [fold("".join(piece.text for piece in one.pieces)) for one in passages] or [""]
        placed = [
            (clause, number, (number, at))
            for number, body in enumerate(bodies)
            for at, sentence in enumerate(re.split("[。\n]+", body))
            for clause in re.split("[,;]", sentence)
        ]
        self.whole = "\n".join([*self._paths, *bodies]).replace(" ", "")
        self._texts = [clause for clause, _, _ in placed]
        self._passage = np.array([number for _, number, _ in placed])
        self._sentence = np.cumsum([0, *(a[2] != b[2] for a, b in pairwise(placed))])

    def in_paths(self, words: Sequence[Word]) -> np.ndarray:
        """How much of each word (row) is in the heading path of each clause (column)."""
        return shares(words, self._paths)[:, self._passage]

    def near(self, words: Sequence[Word]) -> np.ndarray:
        """How close each word (row) stands to each clause (column), from 0 to 1."""
        own = shares(words, self._texts)
        closeness = np.maximum(own, self.in_paths(words))
        for groups, worth in ((self._sentence, _IN_SENTENCE), (self._passage, _IN_PASSAGE)):
            firsts = np.flatnonzero(np.diff(groups, prepend=-1))
            around = np.maximum.reduceat(own, firsts, axis=1)[:, groups]
            closeness = np.maximum(closeness, worth * around)
        return closeness


def sizes(words: Sequence[Word]) -> np.ndarray:
    """How much each word says: about 1 for a common word, and nothing for grammar."""
    return np.array([word.has_content * min(word.width, 4) / 2 for word in words])


def coverage(words: Sequence[Word], texts: Sequence[str]) -> float:
    """The share of what the words say that stands in the texts."""
    size = sizes(words)
    return float(size @ shares(words, [fold("\n".join(texts))])[:, 0] / max(size.sum(), 0.5))


def shares(words: Sequence[Word], texts: Sequence[str]) -> np.ndarray:
    """The share of each word's character pairs (row) that each text (column) holds."""
    found = np.zeros((len(words), len(texts)))
    for row, word in zip(found, words, strict=True):
        if word.has_content:
            pairs = [a + b for a, b in pairwise(word.text)]
            parts = pairs if pairs and word.tag != "eng" else [word.text]
            for part in parts:
                row += [part in text for text in texts]
            row /= len(parts)
    return found
