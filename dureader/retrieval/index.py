"""Searching a collection, and answering from what is found."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.answering import Excerpt, locate
from dureader.records import Result
from dureader.retrieval import store
from dureader.retrieval.corpus import Corpus
from dureader.retrieval.postings import Postings

if TYPE_CHECKING:
    from dureader.reader import Reader


@dataclass(frozen=True)
class Hit:
    """A file or record, with the score and first page of its best passage."""

    id: str | int | None
    title: str | None
    score: float
    page: int | None = None


class Index:
    """A collection as it was when loaded. It never changes, so threads can share it."""

    def __init__(self, corpus: Corpus, postings: Postings) -> None:
        self._corpus = corpus
        self._postings = postings

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Index":
        return cls(*store.load(Path(path).resolve()))

    def __len__(self) -> int:
        """The number of files and records."""
        return len(self._corpus.records)

    def search(self, question: str, top_k: int = 5) -> list[Hit]:
        """The best files and records, each once. One that shares no word is never listed."""
        scores = self._scores(question, top_k)
        wanted = 4 * top_k
        while True:
            passages = _best(scores, wanted)
            best: dict[int, int] = {}
            for source, passage in zip(
                self._corpus.owners(passages).tolist(), passages.tolist(), strict=True
            ):
                best.setdefault(source, passage)
            if len(best) >= top_k or len(passages) < wanted:
                break
            wanted *= 8
        hits = []
        for source, passage in list(best.items())[:top_k]:
            record = self._corpus.records[source]
            page = self._excerpt(source, passage, passage + 1).page
            hits.append(Hit(record.get("id"), record.get("title"), float(scores[passage]), page))
        return hits

    def retrieve(self, question: str, top_k: int = 5) -> list[Excerpt]:
        """What a reader is given, best first: the best passages, each with its two neighbours.

        The neighbours keep an answer whole where a cut runs through it. Stretches that
        overlap or touch become one.
        """
        corpus = self._corpus
        passages = _best(self._scores(question, top_k), top_k)
        stretches: list[tuple[int, int, int, int]] = []  # Rank, source, first passage, stop.
        for rank in passages.argsort().tolist():
            passage, source = int(passages[rank]), int(corpus.owners(passages[rank]))
            first = max(passage - 1, int(corpus.firsts[source]))
            stop = min(passage + 2, int(corpus.firsts[source + 1]))
            if stretches and stretches[-1][1] == source and stretches[-1][3] >= first:
                earlier_rank, _, first, _ = stretches.pop()
                rank = min(rank, earlier_rank)
            stretches.append((rank, source, first, stop))
        return [self._excerpt(*stretch[1:]) for stretch in sorted(stretches)]

    def _excerpt(self, source: int, first: int, stop: int) -> Excerpt:
        part = self._corpus.source(source, range(first, stop))
        start = self._corpus.offset(source, first)
        return Excerpt(**vars(part) | {"page": part.page_at(start)}, start=start)

    def answer(self, reader: "Reader", question: str, top_k: int = 3) -> Result:
        """Offsets are into each file's whole text; `document` is a position in `retrieve`."""
        passages = self.retrieve(question)
        return locate(reader.answer(question, passages, top_k), passages)

    def _scores(self, question: str, top_k: int) -> np.ndarray:
        if not isinstance(question, str) or not question.strip():
            raise InputError("'question' must be a string that is not empty")
        if isinstance(top_k, bool) or not isinstance(top_k, int) or top_k < 1:
            raise InputError(f"'top_k' must be a whole number from 1, not {top_k!r}")
        return self._postings.scores(question, len(self._corpus))


def search_order(question: str, sources: Sequence[Document]) -> list[int]:
    """The positions of all `sources`, best match first, for when there is no stored index."""
    if len(sources) < 2:
        return list(range(len(sources)))
    corpus = Corpus.of(sources)
    scores = Postings.of(corpus.searchable(), "tfidf").scores(question, len(corpus))
    return np.argsort(-np.maximum.reduceat(scores, corpus.firsts[:-1]), kind="stable").tolist()


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` passages that score above zero, best first, the earlier of equals first."""
    floor = np.partition(scores, -count)[-count] if count < len(scores) else 0
    chosen = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    return chosen[np.argsort(-scores[chosen], kind="stable")[:count]]
