"""The passages that a language model is shown, and where its quotes stand in them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

from dureader.answering.candidates import Candidate, as_answer
from dureader.documents import Kind
from dureader.records import Answer
from dureader.retrieval.excerpts import scope
from dureader.retrieval.passages import Passage, Range
from dureader.text.clean import Cleaned, clean, fold
from dureader.text.numbers import numbers_at

PASSAGES = 12
_WIDE, _BEFORE = 700, 200
"""A passage is widened to at most so many characters, with about so many before it."""
_FIRST, _FIRST_WIDE = 8, 3
"""Where room is short, so many passages go in before the best few are widened."""
_CELL_CHARACTERS, _CELLS = 40, 30
_ELLIPSIS = re.compile(r"…+|\.{3,}")


@dataclass(frozen=True)
class Source:
    """A stretch of a document around a passage, whose `score` is that of an answer in it."""

    passage: Passage
    start: int
    end: int

    @cached_property
    def cleaned(self) -> Cleaned:
        return clean(self.passage.document.text[self.start : self.end])

    @cached_property
    def cells(self) -> list[str]:
        """For a row that is shown without its table, each cell's start after its labels."""
        if self.passage.kind != Kind.ROW or (self.start, self.end) == self.passage.reach:
            return []
        row = "".join(one.text[:_CELL_CHARACTERS] for one in self.passage.pieces)
        return clean(row).text.split("；")[:_CELLS]

    def quote(self, words: str) -> Answer | None:
        """The exact slice that a model means, which may give only its start … and its end.

        White space, width, case and script may differ. The 3 of 13 is no quote.
        """
        found, ends = self._find(words), _ELLIPSIS.split(words)
        if not found and len(ends) == 2 and (first := self._find(ends[0])):
            found = (last := self._find(ends[1], first[1])) and (first[0], last[1])
        if not found:
            return None
        start = self.start + int(self.cleaned.starts[found[0]])
        end = self.start + int(self.cleaned.ends[found[1] - 1])
        one, context = self.passage, (self.start, self.end)
        place = one.document, one.number, start, end
        return as_answer(Candidate(*place, "span", context, one.section, one.score))

    def _find(self, words: str, after: int = 0) -> Range | None:
        text, wanted = fold(self.cleaned.text), "".join(fold(clean(words).text).split())
        if not any(map(str.isalnum, wanted)) or len(wanted) > len(text):
            return None
        inside = {at for _, first, last in numbers_at(text) for at in range(first + 1, last)}
        matches = re.compile(r"\s*".join(map(re.escape, wanted))).finditer(text, after)
        return next((one.span() for one in matches if inside.isdisjoint(one.span())), None)


def sources(
    rankings: Sequence[Sequence[Passage]], fits: Callable[[list[Source]], bool]
) -> list[Source]:
    """The best passages of each ranking in turn, with as much text around them as `fits`.

    Those that overlap or adjoin become one source.
    """
    best: list[Passage] = []
    for one in filter(None, chain.from_iterable(zip_longest(*rankings))):
        if len(best) < 2 * PASSAGES and not any(_overlap(one, other) for other in best):
            best.append(one)
    kept: list[Source] = []
    for wish in _wishes(best):
        if len(granted := _with(kept, wish)) <= PASSAGES and fits(granted):
            kept = granted
    return kept


def same_document(one: Passage, other: Passage) -> bool:
    """In a stored index, a `number` is only a position among one search's excerpts."""
    a, b = one.document, other.document
    return a is b or (a.id, a.title, a.text) == (b.id, b.title, b.text)


def _wishes(best: Sequence[Passage]) -> Iterator[Source]:
    """What to show, most wanted first. The last fill the room that joined passages leave."""
    bare = [Source(one, one.start, one.end) for one in best]
    wide = [Source(one, *_around(one)) for one in best[:PASSAGES]]
    yield from chain(bare[:_FIRST], wide[:_FIRST_WIDE], bare[_FIRST:PASSAGES])
    yield from chain(wide[_FIRST_WIDE:], bare[PASSAGES:])


def _around(one: Passage) -> Range:
    """Its whole section or table if that is short. Of a long section, the lines near it."""
    (first, last), text = scope(one), one.document.text
    if last - first <= _WIDE:
        return first, last
    if one.kind == Kind.ROW:
        return one.start, one.end
    start = max(first, min(one.start - _BEFORE, last - _WIDE))
    end = min(last, start + _WIDE)
    if start > first:
        start = text.find("\n", start, one.start) + 1 or one.start
    return start, end if end == last else max(text.rfind("\n", one.end, end), one.end)


def _with(kept: Sequence[Source], new: Source) -> list[Source]:
    """The sources with one more, which joins those that it meets, in the place of the first."""
    met = [one for one in kept if _meet(one, new)]
    if not met:
        return [*kept, new]
    start, end = min(one.start for one in (*met, new)), max(one.end for one in (*met, new))
    score = max(one.passage.score for one in (*met, new))
    joined = Source(replace(met[0].passage, score=score), start, end)
    return [
        joined if one is met[0] else one for one in kept if one is met[0] or not _meet(one, new)
    ]


def _meet(one: Source, other: Source) -> bool:
    a, b = one.passage, other.passage
    gap = 0 if Kind.ROW in (a.kind, b.kind) or a.reach != b.reach else 3  # An empty line at most.
    return same_document(a, b) and max(one.start, other.start) < min(one.end, other.end) + gap


def _overlap(one: Passage, other: Passage) -> bool:
    return same_document(one, other) and one.start < other.end and other.start < one.end
