"""What is known of words before any collection is seen. `python -m model.recipes` builds it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from dureader.retrieval.terms import Tokens, ranges

LEXICON = Path(__file__).parent.parent / "models" / "lexicon.safetensors"
MAX_WORD = 4
"""Characters."""
UNIT = 128
"""A weight is stored in a byte, as this many times its value."""


@dataclass(frozen=True)
class Lexicon:
    words: np.ndarray
    """Sorted keys."""
    weights: np.ndarray
    """How much each word counts in a question: 可以 little, and 押金 much."""
    unknown: np.ndarray
    """The same for any other token, and for any other pair."""
    bounds: np.ndarray
    """Word `w` has the neighbours from `bounds[w]` up to `bounds[w + 1]`."""
    neighbours: np.ndarray
    """Positions in `targets`."""
    strengths: np.ndarray
    """How much a neighbour counts in a passage, in place of the word."""
    targets: np.ndarray
    """The keys of the terms that are some word's neighbour."""

    def weights_of(self, keys: np.ndarray, size: int) -> np.ndarray:
        """For terms of `size` tokens."""
        places = places_of(self.words, keys)
        return np.where(places >= 0, self.weights[places], self.unknown[size - 1]) / UNIT

    def neighbours_of(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each neighbour of a word in the text: the keys of both, and its strength."""
        words = words_in(self.words, tokens)
        counts = self.bounds[words + 1] - self.bounds[words]
        rows = ranges(self.bounds[words], counts)
        keys = self.words[words].repeat(counts), self.targets[self.neighbours[rows]]
        return *keys, self.strengths[rows] / UNIT


@cache
def lexicon() -> Lexicon:
    return Lexicon(**load_file(LEXICON))


def places_of(words: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's position among the sorted `words`, or -1."""
    places = words.searchsorted(keys) % len(words)
    return np.where(words[places] == keys, places, -1)


def words_in(words: np.ndarray, tokens: Tokens) -> np.ndarray:
    """The positions of the `words` that a text has. A character counts only outside longer ones."""
    found: set[int] = set()
    covered: set[int] = set()
    for size in range(MAX_WORD, 0, -1):
        keys, starts = tokens.grams(size)
        for place, start in zip(places_of(words, keys).tolist(), starts.tolist(), strict=True):
            if place >= 0 and (size > 1 or start not in covered):
                found.add(place)
                covered.update(range(start, start + size))
    return np.array(sorted(found), np.intp)
