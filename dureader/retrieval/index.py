"""Searching a collection, and answering from what is found."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from dureader.documents import Document
from dureader.errors import InputError, check_top_k
from dureader.files.structure import structured
from dureader.query.history import History
from dureader.query.parse import Query, parse_query
from dureader.records import Length, Result
from dureader.retrieval import store
from dureader.retrieval.corpus import Corpus, Given
from dureader.retrieval.excerpts import Excerpt, excerpts
from dureader.retrieval.passages import Passage
from dureader.retrieval.postings import Postings
from dureader.retrieval.ranking import Ranker, best
from dureader.retrieval.where import Filter, Where
from dureader.storage import real_path

if TYPE_CHECKING:
    from dureader.reader import Reader

CANDIDATES = 20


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
        self._ranker = Ranker(postings, corpus.passage, retriever)
        self._filter = Filter(corpus)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Index":
        stored = store.load(real_path(path))
        return cls(stored.corpus, stored.postings, stored.retriever, stored.build)

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Index":
        """The same search, in memory. A document without blocks has them inferred."""
        given = Given([structured(document) for document in documents])
        return cls(given, Postings.of(given.passages), "bm25")

    @staticmethod
    def current_build(path: str | os.PathLike[str]) -> str | None:
        """The `build` that `load` would give, from one small file. None if that is unreadable."""
        return store.current_build(real_path(path))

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

    def candidates(self, query: Query, where: Where | None = None) -> list[Passage]:
        """What a reader weighs. It sees all of a few passages, and something of any given text."""
        found = self.find(query, CANDIDATES, where)
        if self.passage_count > CANDIDATES if found else not isinstance(self._corpus, Given):
            return found
        seen = {(one.number, one.start) for one in found}
        rest = (one for one in self.passages(where) if (one.number, one.start) not in seen)
        return found + list(islice(rest, CANDIDATES - len(found)))

    def retrieve(
        self, question: str, top_k: int | None = None, *, where: Where | None = None
    ) -> list[Excerpt]:
        """The best passages with the text around them, best first: by default, what is read."""
        query = _checked(question, CANDIDATES if top_k is None else top_k)
        found = self.candidates(query, where) if top_k is None else self.find(query, top_k, where)
        return excerpts(found)[0]

    def answer(
        self,
        reader: "Reader",
        question: str,
        top_k: int = 3,
        *,
        length: Length = "auto",
        history: History = (),
        where: Where | None = None,
    ) -> Result:
        """Offsets are into each file's whole text; `document` is a position in `retrieve`."""
        return reader.answer(question, self, top_k, length=length, history=history, where=where)

    def names(self) -> set[str]:
        """Every id, and the name of every file."""
        labels = self._corpus.labels
        return {
            str(one[key]) for one in labels for key in ("id", "name") if one.get(key) is not None
        }

    def _scores(self, query: Query, where: Where | None) -> np.ndarray:
        return self._ranker.scores(query, self._filter.passages(where))

    def _scored(self, passages: np.ndarray, scores: np.ndarray) -> list[Passage]:
        return list(map(self._corpus.passage, passages.tolist(), scores[passages].tolist()))


def _checked(question: str, top_k: int) -> Query:
    if not isinstance(question, str) or not question.strip():
        raise InputError("'question' must be a string that is not empty")
    check_top_k(top_k)
    return parse_query(question)
