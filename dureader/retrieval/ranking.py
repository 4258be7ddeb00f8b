"""The two retrievers: what each passage scores for a question."""

import numpy as np

from dureader.errors import InputError
from dureader.query.parse import Query
from dureader.query.terms import topic
from dureader.retrieval.postings import COUNT_BITS, LENGTH_BITS, Postings
from dureader.retrieval.terms import Tokens, spelt_keys
from dureader.text.numbering import ARTICLE_NUMBER, article_key

RETRIEVERS = ("bm25", "tfidf")
K1, B = 1.2, 0.75


def check_retriever(retriever: str) -> None:
    if retriever not in RETRIEVERS:
        raise InputError(f"unknown retriever {retriever!r}; use {' or '.join(RETRIEVERS)}")


class Ranker:
    def __init__(self, postings: Postings, retriever: str) -> None:
        self._postings, self._retriever = postings, retriever
        counts = np.arange(1 << COUNT_BITS, dtype=np.float32)[:, None]
        lengths = np.arange(1 << LENGTH_BITS, dtype=np.float32)
        if retriever == "bm25":
            mean = max(int(postings.lengths.sum()), 1) / max(len(postings.lengths), 1)
            table = counts / (counts + K1 * (1 - B + B * lengths / mean))
        else:
            table = np.log1p(counts).repeat(len(lengths))
        self._by_shape = table.ravel()

    def scores(self, query: Query, allowed: np.ndarray | None) -> np.ndarray:
        """Zero for a passage that does not match, or is not `allowed`."""
        text = topic(query.text)
        article = self._postings.in_article(query.article or "")
        if allowed is not None:
            article = article[allowed[article]]
        if len(article):
            text = ARTICLE_NUMBER.sub(
                lambda found: "\n" if article_key(found[0]) == query.article else found[0], text
            )
        scores = self._matches(text, query.codes)
        if allowed is not None:
            scores *= allowed
        if len(article):
            scores[article] += scores.max() + 1
        return scores

    def _matches(self, text: str, codes: tuple[str, ...]) -> np.ndarray:
        postings, tokens = self._postings, Tokens(text)
        kinds = [tokens.singles(), tokens.pairs(), tokens.codes()]
        keys, times = np.unique(
            np.concatenate([*(kind.keys for kind in kinds), spelt_keys(codes)]), return_counts=True
        )
        starts, counts = postings.spans(keys)
        idf = np.log1p((len(postings.lengths) - counts + 0.5) / (counts + 0.5))
        weights = times * idf if self._retriever == "bm25" else np.log1p(times) * idf**2
        scores = np.zeros(len(postings.lengths), np.float32)
        for start, count, weight in zip(
            starts.tolist(), counts.tolist(), weights.tolist(), strict=True
        ):
            if count:
                found = self._by_shape.take(postings.shapes[start : start + count])
                found *= weight
                np.add.at(scores, postings.passages[start : start + count], found)
        return scores


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` passages that score above zero, best first, the earlier of equals first."""
    floor = np.partition(scores, -count)[-count] if 0 < count < len(scores) else 0
    chosen = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    return chosen[np.argsort(-scores[chosen], kind="stable")[:count]]
