"""Searching a collection, and answering from what is found."""

import copy
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from dureader.documents import Document
from dureader.errors import InputError, check_top_k
from dureader.files.structure import structured
from dureader.query.parse import Query, parse_query
from dureader.records import THRESHOLD, Answerer, History, Length, Result
from dureader.retrieval import store
from dureader.retrieval.corpus import Corpus, Given
from dureader.retrieval.excerpts import Excerpt, excerpts
from dureader.retrieval.passages import Passage
from dureader.retrieval.postings import Postings
from dureader.retrieval.ranking import Ranker, best
from dureader.retrieval.vocabulary import Vocabulary
from dureader.retrieval.where import Filter, Where
from dureader.storage import real_path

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
    """A searchable collection, as it was when loaded. It never changes, so threads can share it.

    >>> index = Index.load("my-index")
    >>> index.answer(Reader.load(), "年假几天").answers[0].display_text
    """

    def __init__(
        self, corpus: Corpus | Given, postings: Postings, retriever: str, build: str | None = None
    ) -> None:
        self.build = build
        """The id of the stored build that this is."""
        self._corpus, self._postings = corpus, postings
        self._ranker = Ranker(postings, corpus.passage, retriever)
        self._filter = Filter(corpus)
        self._allowed: np.ndarray | None = None
        """Whether each passage may be seen, or None if all may."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Index":
        """Open the folder that `build_index` or `dureader index` wrote."""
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

    def within(self, where: Where | None) -> "Index":
        """A view of only the documents that match. No later filter can widen it."""
        if (allowed := self._filter.passages(where)) is None:
            return self
        view = copy.copy(self)
        view._allowed = allowed if self._allowed is None else allowed & self._allowed
        return view

    def confined(self, where: Where | None) -> "Index":
        """As `within`, and no score shows which words the other documents hold."""
        view = copy.copy(self.within(where))
        view._ranker = self._ranker.counting(view._allowed)
        return view

    def __len__(self) -> int:
        """The number of files and records, whatever the filter."""
        return len(self._corpus)

    @property
    def passage_count(self) -> int:
        """The number of passages that may be seen."""
        allowed = self._allowed
        return len(self._corpus.owners) if allowed is None else int(np.count_nonzero(allowed))

    @property
    def is_stored(self) -> bool:
        """False for documents that came with the question."""
        return isinstance(self._corpus, Corpus)

    @property
    def vocabulary(self) -> Vocabulary:
        """The words of the passages that may be seen."""
        return Vocabulary(self._postings, self._allowed)

    def documents(self) -> dict[int, Document]:
        """The documents that came with the question, by position. A stored index has none."""
        if not isinstance(self._corpus, Given):
            return {}
        hidden = () if self._allowed is None else set(self._corpus.owners[~self._allowed].tolist())
        return {n: one for n, one in enumerate(self._corpus.documents) if n not in hidden}

    def labels(self) -> dict[int, Mapping[str, Any]]:
        """By position, the `id`, `name`, `fields` and so on of each document that may be seen."""
        labels = self._corpus.labels
        if self._allowed is None:
            return dict(enumerate(labels))
        return {n: labels[n] for n in np.unique(self._corpus.owners[self._allowed]).tolist()}

    def shows(self, number: int) -> bool:
        """Whether the document at this position has text that may be seen."""
        numbers = self._passage_numbers(number)
        return bool(numbers) and (self._allowed is None or bool(self._allowed[numbers.start]))

    def passages_of(self, number: int) -> Iterator[Passage]:
        """Those of the document at this position, if it may be seen."""
        return map(
            self._corpus.passage, self._passage_numbers(number) if self.shows(number) else ()
        )

    def passages(self) -> Iterator[Passage]:
        """All passages in reading order, each made when it is drawn."""
        allowed = self._allowed
        numbers = range(self.passage_count) if allowed is None else np.flatnonzero(allowed)
        return (self._corpus.passage(int(number)) for number in numbers)

    def find(self, query: Query, count: int) -> list[Passage]:
        """Up to `count` passages that match, best first."""
        scores = self._ranker.scores(query, self._allowed)
        return self._scored(best(scores, count), scores)

    def matches(self, query: Query) -> list[Passage]:
        """What a reader weighs: all of a few passages, or the best of many.

        Each one's `number` is what an answer from it gives as its `document`: a position among the
        documents that came with the question, or in `retrieve`.
        """
        found = self._filled(self.find(query, CANDIDATES))
        if not self.is_stored:
            return found
        return [replace(one, number=n) for one, n in zip(found, excerpts(found)[1], strict=True)]

    def search(self, question: str, top_k: int = 5, *, where: Where | None = None) -> list[Hit]:
        """The `top_k` best files and records among those that match `where`, each once.

        One that shares nothing with the question is never listed.
        """
        scores = self._ranker.scores(_checked(question, top_k), self.within(where)._allowed)
        wanted = 4 * top_k
        while True:
            passages = best(scores, wanted)
            firsts = np.unique(self._corpus.owners[passages], return_index=True)[1]
            if len(firsts) >= top_k or len(passages) < wanted:
                return list(map(Hit.of, self._scored(passages[np.sort(firsts)[:top_k]], scores)))
            wanted *= 8

    def retrieve(
        self, question: str, top_k: int | None = None, *, where: Where | None = None
    ) -> list[Excerpt]:
        """The `top_k` best passages with the text around them: by default, all that is weighed."""
        view, count = self.within(where), CANDIDATES if top_k is None else top_k
        found = view.find(_checked(question, count), count)
        return excerpts(view._filled(found) if top_k is None else found)[0]

    def answer(
        self,
        reader: Answerer,
        question: str,
        top_k: int = 3,
        *,
        length: Length = "auto",
        history: History = (),
        where: Where | None = None,
        threshold: float = THRESHOLD,
    ) -> Result:
        """`Reader.answer`, with this index as the documents.

        Offsets are into each file's whole text, and `document` is a position in `retrieve`.
        """
        return reader.answer(
            question, self, top_k, length=length, history=history, where=where, threshold=threshold
        )

    def names(self) -> set[str]:
        """Every id and the name of every file, whatever the filter."""
        labels = self._corpus.labels
        return {
            str(one[key]) for one in labels for key in ("id", "name") if one.get(key) is not None
        }

    def _passage_numbers(self, number: int) -> range:
        owners = self._corpus.owners
        return range(*owners.searchsorted(np.array([number, number + 1], owners.dtype)).tolist())

    def _filled(self, found: list[Passage]) -> list[Passage]:
        """Adds the rest of a small collection, and the start of given text that did not match."""
        if self.passage_count > CANDIDATES if found else self.is_stored:
            return found
        seen = {(one.number, one.start) for one in found}
        rest = (one for one in self.passages() if (one.number, one.start) not in seen)
        return found + list(islice(rest, CANDIDATES - len(found)))

    def _scored(self, passages: np.ndarray, scores: np.ndarray) -> list[Passage]:
        return list(map(self._corpus.passage, passages.tolist(), scores[passages].tolist()))


def _checked(question: str, top_k: int) -> Query:
    if not isinstance(question, str) or not question.strip():
        raise InputError("'question' must be a string that is not empty")
    check_top_k(top_k)
    return parse_query(question)
