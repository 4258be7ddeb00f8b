"""The two retrievers: what each passage scores for a question.

`bm25` is Lucene's form, with each term of the question weighed by the lexicon. Each word of the
question also scores for its best neighbour in meaning that the passage holds. `tfidf` weighs
as DrQA does (Chen et al. 2017), by log(1 + count) times IDF on both sides, and is only literal.
"""

import copy
import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from dureader.errors import InputError
from dureader.query.parse import Query, find_codes
from dureader.query.terms import topic
from dureader.retrieval.lexicon import lexicon
from dureader.retrieval.passages import Passage
from dureader.retrieval.postings import COUNT_BITS, LENGTH_BITS, Postings
from dureader.retrieval.terms import Tokens, ranges, spelt_keys
from dureader.text.clean import fold
from dureader.text.numbering import ARTICLE_NUMBER, article_key

RETRIEVERS = ("bm25", "tfidf")
K1, B = 0.9, 0.4  # Short passages, such as table rows, win too often at the usual 1.2 and 0.75.
_CODE_WEIGHT = 3.0
_APART = re.compile(r"(?<=[a-z]) (?=\d{3})")  # As in KD 310.
_SAMPLED = 16
_NAMED_ARTICLES, _NAMED_PAIR = 100, 10
_NEIGHBOUR_POSTINGS = 12_000
"""At most so many are visited, or one for every eight passages, those that score most first."""
_SPREAD_POSTINGS = 5_000
"""A term with so many, and in a quarter of all passages, is quicker to add as a whole row."""


def check_retriever(retriever: str) -> None:
    if retriever not in RETRIEVERS:
        raise InputError(f"unknown retriever {retriever!r}; use {' or '.join(RETRIEVERS)}")


class Ranker:
    def __init__(
        self, postings: Postings, passage: Callable[[int], Passage], retriever: str
    ) -> None:
        self._postings, self._passage, self._retriever = postings, passage, retriever
        counts = np.arange(1 << COUNT_BITS, dtype=np.float32)[:, None]
        lengths = np.arange(1 << LENGTH_BITS, dtype=np.float32)
        if retriever == "bm25":
            mean = max(int(postings.lengths.sum()), 1) / max(len(postings.lengths), 1)
            table = counts / (counts + K1 * (1 - B + B * lengths / mean))
        else:
            table = np.log1p(counts).repeat(len(lengths))
        self.by_shape = table.ravel()
        """A posting's weight before IDF."""
        self._rows: dict[int, np.ndarray] = {}
        self._counted: np.ndarray | None = None

    def counting(self, passages: np.ndarray | None) -> "Ranker":
        """A copy that takes a term's rarity from only the passages that this mask has."""
        ranker = copy.copy(self)
        ranker._counted = passages
        return ranker

    def scores(self, query: Query, allowed: np.ndarray | None = None) -> np.ndarray:
        """Zero for a passage that does not match, or is not `allowed`."""
        text = topic(query.text)
        article = self._postings.in_article(query.article)
        if allowed is not None:
            article = article[allowed[article]]
        if len(article):
            text = ARTICLE_NUMBER.sub(
                lambda found: "\n" if article_key(found[0]) == query.article else found[0], text
            )
        tokens = Tokens(text)
        scores = self.literal(
            *self._terms(tokens, {*query.codes, *find_codes(_APART.sub("", text))})
        )
        if self._retriever == "bm25":
            self._add_neighbours(scores, tokens)
        if allowed is not None:
            scores *= allowed
        if len(article):
            for number in article[best(scores[article] + 1, _NAMED_ARTICLES)].tolist():
                scores[number] += _naming(text, self._passage(number))
            scores[article] += scores.max() + 1
        return scores

    def idf(self, counts: np.ndarray) -> np.ndarray:
        """With 1 added inside the logarithm, or a collection of two would match nothing."""
        counted = self._counted
        total = len(self._postings.lengths) if counted is None else np.count_nonzero(counted)
        return np.log1p((total - counts + 0.5) / (counts + 0.5))

    def _holders(self, keys: np.ndarray) -> np.ndarray:
        """How many passages hold each term."""
        starts, counts = self._postings.spans(keys)
        if self._counted is None:
            return counts
        held = (self._postings.passages[a : a + n] for a, n in zip(starts, counts, strict=True))
        return np.array([np.count_nonzero(self._counted.take(one)) for one in held], np.intp)

    def literal(self, keys: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The sum over terms, each times its weight."""
        postings = self._postings
        starts, counts = postings.spans(keys)
        weights = weights * self.idf(self._holders(keys)) ** (1 if self._retriever == "bm25" else 2)
        scores = np.zeros(len(postings.lengths), np.float32)
        held = (column[counts > 0].tolist() for column in (starts, starts + counts, weights))
        for start, stop, weight in zip(*held, strict=True):
            if stop - start > max(_SPREAD_POSTINGS, len(scores) // 4):
                scores += self._row(start, stop) * weight
            else:
                values = self.by_shape.take(postings.shapes[start:stop])
                values *= weight
                np.add.at(scores, postings.passages[start:stop], values)
        return scores

    def _row(self, start: int, stop: int) -> np.ndarray:
        """A term's postings, spread over all passages."""
        if start not in self._rows:
            postings = self._postings
            row = np.zeros(len(postings.lengths), np.float32)
            row[postings.passages[start:stop]] = self.by_shape[postings.shapes[start:stop]]
            self._rows[start] = row
        return self._rows[start]

    def _terms(self, tokens: Tokens, codes: set[str]) -> tuple[np.ndarray, np.ndarray]:
        keys, weights = [], []
        for size in (1, 2):
            times = Counter(tokens.grams(size).keys.tolist())
            keys.append(np.array(list(times), np.uint64))
            if self._retriever == "bm25":
                weights.append(lexicon().weights_of(keys[-1], size))
            else:
                weights.append(np.log1p(list(times.values())))
        if possible := tokens.codes().keys.tolist():
            # What only may be a model number counts once: "ubuntu 20", or a version.
            certain = spelt_keys([code for code in sorted(codes) if "." not in code]).tolist()
            found = dict.fromkeys(possible, 1.0) | dict.fromkeys(certain, _CODE_WEIGHT)
            keys.append(np.array(list(found), np.uint64))
            weights.append(np.array(list(found.values())))
        return np.concatenate(keys), np.concatenate(weights)

    def neighbours(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Those that are searched for, word by word: the keys of both, and the weight."""
        words, keys, strengths = lexicon().neighbours_of(tokens)
        counts = self._holders(keys)
        # A neighbour never counts as rarer than the word that it stands for.
        weights = strengths * self.idf(np.maximum(counts, self._holders(words)))
        order = np.argsort(-weights, kind="stable")
        budget = max(_NEIGHBOUR_POSTINGS, len(self._postings.lengths) // 8)
        chosen = np.sort(order[(counts[order].cumsum() <= budget) & (counts[order] > 0)])
        return words[chosen], keys[chosen], weights[chosen].astype(np.float32)

    def _add_neighbours(self, scores: np.ndarray, tokens: Tokens) -> None:
        postings = self._postings
        words, keys, weights = self.neighbours(tokens)
        starts, counts = postings.spans(keys)
        rows = ranges(starts, counts)
        passages = postings.passages.take(rows).astype(np.intp)
        values = self.by_shape.take(postings.shapes.take(rows))
        values *= weights.repeat(counts)
        ends = counts.cumsum()[np.flatnonzero(np.diff(words, append=np.uint64(0)))].tolist()
        for start, stop in pairwise([0, *ends]):
            holders = passages[start:stop]
            np.maximum.at(scores, holders, scores.take(holders) + values[start:stop])


def _naming(question: str, passage: Passage) -> int:
    """How well the question names the passage's file, which its text may merely cite.

    Each pair of the name that the question lacks costs a point, or 合同法 would name its 实施条例.
    """
    points = [0]
    for name in fold(passage.path).split(" > ")[:2]:
        named = [a + b in question for a, b in pairwise(name)]
        points.append(_NAMED_PAIR * named.count(True) - named.count(False))
    return max(points)


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` passages that score above zero, best first, the earlier of equals first."""
    sample = scores[::_SAMPLED]  # Its best are a floor for the best of all, and quicker to find.
    floor = np.partition(sample, -count)[-count] if 0 < count < len(sample) else 0
    chosen = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    return chosen[np.argsort(-scores[chosen], kind="stable")[:count]]
