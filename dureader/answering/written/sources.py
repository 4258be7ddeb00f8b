"""The passages that a language model is shown, and where its quotes stand in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dureader.answering.candidates import Candidate, as_answer
from dureader.documents import Document, Kind
from dureader.records import Answer
from dureader.retrieval.passages import Passage, Range
from dureader.text.clean import clean, fold
from dureader.text.numbers import numbers_at

PASSAGES, PASSAGE_CHARACTERS = 6, 1500
_ANSWERS = 3


@dataclass(frozen=True)
class Source:
    document: Document
    """Without its blocks, so that it is cheap to hand to another process."""
    number: int
    start: int
    end: int
    section: tuple[str, ...]
    score: float
    """That of the extracted answer in it, or 0."""
    columns: tuple[str, ...] = ()

    @property
    def shown(self) -> str:
        """Its text without markup."""
        return clean(self.document.text[self.start : self.end]).text

    def quote(self, words: str) -> Answer | None:
        """White space, width, case and script may differ. The 3 of 13 is no quote."""
        cleaned = clean(self.document.text[self.start : self.end])
        text, wanted = fold(cleaned.text), "".join(fold(clean(words).text).split())
        if not any(map(str.isalnum, wanted)) or len(wanted) > len(text):
            return None
        inside = {at for _, first, last in numbers_at(text) for at in range(first + 1, last)}
        for found in re.finditer(r"\s*".join(map(re.escape, wanted)), text):
            if inside.isdisjoint(found.span()):
                start = self.start + int(cleaned.starts[found.start()])
                end = self.start + int(cleaned.ends[found.end() - 1])
                place, context = (self.document, self.number, start, end), (self.start, self.end)
                return as_answer(Candidate(*place, "span", context, self.section, self.score))
        return None


def sources(chosen: Sequence[Candidate], passages: Sequence[Passage]) -> list[Source]:
    """The text around the best answers, then the best matches. None overlaps another."""
    kept: list[Source] = []
    for one in _offered(chosen[:_ANSWERS], passages):
        if len(kept) < PASSAGES and not any(_overlap(one, other) for other in kept):
            kept.append(replace(one, document=replace(one.document, blocks=())))
    return kept


def _offered(chosen: Sequence[Candidate], passages: Sequence[Passage]) -> Iterator[Source]:
    for one in chosen:
        own = next((passage for passage in passages if _overlap(one, passage)), None)
        labels = (own.section, one.score, _columns(own)) if own else (one.section, one.score)
        yield Source(one.document, one.number, *_around(one), *labels)
    for hit in passages[: 2 * PASSAGES]:
        yield Source(hit.document, hit.number, hit.start, hit.end, hit.section, 0, _columns(hit))


def _around(one: Candidate) -> Range:
    first, last = one.context
    start = max(first, min(one.start - PASSAGE_CHARACTERS // 5, last - PASSAGE_CHARACTERS))
    return start, min(last, start + PASSAGE_CHARACTERS)


def _overlap(one: Source | Candidate, other: Source | Passage) -> bool:
    return one.number == other.number and one.start < other.end and other.start < one.end


def _columns(passage: Passage) -> tuple[str, ...]:
    """For a row, each cell after its column's labels."""
    if passage.kind != Kind.ROW:
        return ()
    return tuple("".join(one.text for one in passage.pieces)[:PASSAGE_CHARACTERS].split("；"))
