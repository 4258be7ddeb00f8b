"""Which words a collection has. The postings tell that without a list of words or any text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from dureader.retrieval.postings import Postings
from dureader.retrieval.terms import Tokens


@dataclass(frozen=True)
class Vocabulary:
    """It knows nothing of the passages that a filter hides."""

    postings: Postings
    allowed: np.ndarray | None
    """Whether each passage may be seen, or None if all may."""

    def known_pairs(self, pairs: Sequence[str]) -> set[str]:
        """Those of these pairs of Chinese characters that some passage holds."""
        pairs = [pair for pair in pairs if len(pair) == 2]
        keys, starts = Tokens("\n".join(pairs)).grams(2)
        known = np.flatnonzero(self.postings.spans(keys)[1]).tolist()
        return {
            pairs[starts[at] // 3]
            for at in known
            if self.allowed is None or len(self._holders(keys[at : at + 1])[0])
        }

    def holders(self, word: str) -> np.ndarray:
        """The passages that hold each pair of a word's tokens, or each token if it has no pairs."""
        tokens = Tokens(word)
        pairs = tokens.grams(2).keys
        each = self._holders(pairs if len(pairs) else tokens.grams(1).keys)
        if not each:
            return self.postings.passages[:0]
        return reduce(lambda few, many: few[np.isin(few, many)], sorted(each, key=len))

    def support(self, word: str, context: Sequence[str]) -> float:
        """The largest share of the `context` words that stand in one passage with `word`.

        Only context that some passage holds counts. The share of none is 1. It is -1 if no passage
        holds the word.
        """
        if not len(own := self.holders(word)):
            return -1.0
        beside = [np.isin(own, other) for other in map(self.holders, context) if len(other)]
        return float(np.mean(beside, axis=0).max()) if beside else 1.0

    def _holders(self, keys: np.ndarray) -> list[np.ndarray]:
        spans = zip(*self.postings.spans(keys), strict=True)
        found = [self.postings.passages[start : start + count] for start, count in spans]
        return found if self.allowed is None else [one[self.allowed[one]] for one in found]
