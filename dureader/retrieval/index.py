"""Searching a collection, and answering from what is found."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.answering import Excerpt, locate
from dureader.files.structure import structured
from dureader.query.parse import Query, parse_query
from dureader.records import Result
from dureader.retrieval import store
from dureader.retrieval.corpus import Corpus, Given
from dureader.retrieval.passages import Passage
from dureader.retrieval.postings import Postings
from dureader.retrieval.ranking import Ranker, best
from dureader.retrieval.where import Filter, Where

if TYPE_CHECKING:
    from dureader.reader import Reader


@dataclass(frozen=True)
class Hit:
    """A file or record, with its best passage. `page` is the one on which that starts."""

    id: str | int | None
    title: str | None
    score: float
    page: int | None = None
    text: str = ""
    section: tuple[str, ...] = ()
    start: int = 0
    end: int = 0

    @classmethod
    def of(cls, passage: Passage) -> "Hit":
        one, start = passage.document, passage.start
        place = (one.page_at(start), passage.text, passage.section, start, passage.end)
        return cls(one.id, one.title, passage.score, *place)


class Index:
    """A collection as it was when loaded. It never changes, so threads can share it."""

    def __init__(
        self, corpus: Corpus | Given, postings: Postings, retriever: str, build: str | None = None
    ) -> None:
        self.build = build
        """The id of the stored build that this is."""
        self._corpus = corpus
        self._ranker = Ranker(postings, retriever)
        self._filter = Filter(corpus)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Index":
        stored = store.load(Path(path).resolve())
        return cls(stored.corpus, stored.postings, stored.retriever, stored.build)

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Index":
        """The same search, in memory. A document without blocks has them inferred."""
        given = Given([structured(document) for document in documents])
        return cls(given, Postings.of(given.passages), "bm25")

    @staticmethod
    def current_build(path: str | os.PathLike[str]) -> str | None:
        """The `build` that `load` would give, from one small file. None if that is unreadable."""
        return store.current_build(Path(path).resolve())

    def __len__(self) -> int:
        """The number of files and records."""
        return len(self._corpus)

    @property
    def passage_count(self) -> int:
        return len(self._corpus.owners)

    def passages(self, where: Where | None = None) -> Iterator[Passage]:
        """All passages in reading order, each made when it is drawn."""
        allowed = self._filter.passages(where)
        numbers = range(self.passage_count) if allowed is None else np.flatnonzero(allowed)
        return (self._corpus.passage(int(number)) for number in numbers)

    def find(self, query: Query, count: int, where: Where | None = None) -> list[Passage]:
        """Up to `count` passages that match, best first."""
        scores = self._scores(query, where)
        return self._scored(best(scores, count), scores)

    def search(self, question: str, top_k: int = 5, *, where: Where | None = None) -> list[Hit]:
        """The best files and records, each once. One that matches nothing is never listed."""
        scores = self._scores(_checked(question, top_k), where)
        wanted = 4 * top_k
        while True:
            passages = best(scores, wanted)
            firsts = np.unique(self._corpus.owners[passages], return_index=True)[1]
            if len(firsts) >= top_k or len(passages) < wanted:
                return list(map(Hit.of, self._scored(passages[np.sort(firsts)[:top_k]], scores)))
            wanted *= 8

    def retrieve(
        self, question: str, top_k: int = 5, *, where: Where | None = None
    ) -> list[Excerpt]:
        """What a reader is given, best first: the best passages, each with the text around it."""
        spans: list[tuple[int, int, int, int]] = []  # Document, start, end, rank.
        found = self.find(_checked(question, top_k), top_k, where)
        for rank, one in sorted(enumerate(found), key=lambda p: (p[1].number, p[1].start)):
            start, end = max(one.start - 600, 0), one.end + 600
            if spans and spans[-1][0] == one.number and spans[-1][2] >= start:
                _, start, _, earlier = spans.pop()
                rank = min(rank, earlier)
            spans.append((one.number, start, end, rank))
        excerpts = []
        for _, start, end, rank in sorted(spans, key=lambda span: span[3]):
            whole = found[rank].document
            own = {"text": whole.text[start:end], "page": whole.page_at(start), "blocks": ()}
            excerpts.append(Excerpt(**vars(whole) | own, start=start))
        return excerpts

    def answer(self, reader: "Reader", question: str, top_k: int = 3) -> Result:
        """Offsets are into each file's whole text; `document` is a position in `retrieve`."""
        passages = self.retrieve(question)
        return locate(reader.answer(question, passages, top_k), passages)

    def _scores(self, query: Query, where: Where | None) -> np.ndarray:
        return self._ranker.scores(query, self._filter.passages(where))

    def _scored(self, passages: np.ndarray, scores: np.ndarray) -> list[Passage]:
        return list(map(self._corpus.passage, passages.tolist(), scores[passages].tolist()))


def search_order(question: str, sources: Sequence[Document]) -> list[int]:
    """The positions of all `sources`, best match first, for when there is no stored index."""
    index = Index.of(sources)
    found = index.find(parse_query(question), index.passage_count)
    return list(dict.fromkeys([*(passage.number for passage in found), *range(len(sources))]))


def _checked(question: str, top_k: int) -> Query:
    if not isinstance(question, str) or not question.strip():
        raise InputError("'question' must be a string that is not empty")
    if isinstance(top_k, bool) or not isinstance(top_k, int) or top_k < 1:
        raise InputError(f"'top_k' must be a whole number from 1, not {top_k!r}")
    return parse_query(question)
