"""The two retrievers. Each weighs every (term, passage) pair once, so a search only adds up.

`bm25` takes its weights from bm25s. `tfidf` is DrQA's retriever (Chen et al. 2017): unigrams
and bigrams hashed into 2^24 bins, weighed by log(1 + count) times IDF on both sides. We add 1
inside the IDF's logarithm; without it, a collection of one or two passages matches nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np

from dureader.errors import InputError
from dureader.retrieval.terms import hashes, question_words, words

RETRIEVERS = ("bm25", "tfidf")
_BIN_BITS = 24
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Postings:
    retriever: str
    terms: np.ndarray
    """Sorted keys."""
    spans: np.ndarray
    """For each term, its start and end in `passages` and `weights`."""
    passages: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[str], retriever: str) -> "Postings":
        check_retriever(retriever)
        vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
        # Tuples, which the garbage collector stops visiting.
        rows = [tuple(map(vocabulary.__getitem__, words(text))) for text in texts]
        weigh = _bm25 if retriever == "bm25" and vocabulary else _tfidf
        terms, bounds, passages, weights = weigh(rows, hashes(list(vocabulary)))
        order = terms.argsort()
        spans = np.stack([bounds[:-1], bounds[1:]], axis=1).astype(np.int64)[order]
        return cls(retriever, terms[order], spans, passages, weights)

    def scores(self, question: str, passage_count: int) -> np.ndarray:
        keys = hashes(question_words(question))
        counts = Counter((keys if self.retriever == "bm25" else _bins(keys)).tolist())
        places = self.terms.searchsorted(np.array(list(counts), np.uint64)).tolist()
        scores = np.zeros(passage_count, np.float32)
        for (key, times), place in zip(counts.items(), places, strict=True):
            if place < len(self.terms) and int(self.terms[place]) == key:
                start, end = self.spans[place].tolist()
                weights = self.weights[start:end]
                factor = np.float32(times if self.retriever == "bm25" else np.log1p(times))
                np.add.at(
                    scores, self.passages[start:end], weights if factor == 1 else weights * factor
                )
        return scores


def check_retriever(retriever: str) -> None:
    if retriever not in RETRIEVERS:
        raise InputError(f"unknown retriever {retriever!r}; use {' or '.join(RETRIEVERS)}")


def _bm25(rows: list[tuple[int, ...]], keys: np.ndarray) -> tuple[np.ndarray, ...]:
    import bm25s  # It loads Numba and SciPy where it finds them, which a search must not wait for.

    weigher = bm25s.BM25(csc_backend="auto")
    matrix = weigher.build_index_from_ids(list(range(len(keys))), rows, show_progress=False)
    return keys, matrix["indptr"], matrix["indices"].astype(np.int32), matrix["data"]


def _tfidf(rows: list[tuple[int, ...]], keys: np.ndarray) -> tuple[np.ndarray, ...]:
    shift = np.uint64(32)
    cells = [_bins(keys.take(row)) << shift | np.uint64(n) for n, row in enumerate(rows) if row]
    pairs, counts = np.unique(np.concatenate([np.empty(0, np.uint64), *cells]), return_counts=True)
    terms, frequencies = np.unique(pairs >> shift, return_counts=True)
    idf = np.log1p((len(rows) - frequencies + 0.5) / (frequencies + 0.5)).astype(np.float32)
    # The question's side of the product has the same IDF, so it is stored squared.
    weights = np.log1p(counts.astype(np.float32)) * np.repeat(idf**2, frequencies)
    passages = (pairs & np.uint64(0xFFFFFFFF)).astype(np.int32)
    return terms, np.concatenate([[0], frequencies.cumsum()]), passages, weights


def _bins(keys: np.ndarray) -> np.ndarray:
    """The bins of a text's words and of its pairs of neighbouring words."""
    return np.concatenate([keys, keys[:-1] * _MIXER + keys[1:]]) >> np.uint64(64 - _BIN_BITS)
