"""The stretches of text around passages, inside which their answers lie."""

from collections.abc import Sequence
from dataclasses import dataclass

from dureader.documents import Document, Kind
from dureader.retrieval.passages import Passage, Range

_MARGIN = 1500  # Characters on either side of a passage that an answer may reach into.


@dataclass(frozen=True)
class Excerpt(Document):
    """A stretch of a document. `page` is the page on which it starts."""

    start: int = 0
    """The offset of `text` in the document's text."""
    section: tuple[str, ...] = ()


def excerpts(passages: Sequence[Passage]) -> tuple[list[Excerpt], list[int]]:
    """Each passage with the text around it, best first, and which excerpt holds each passage.

    Excerpts that would overlap become one.
    """
    groups: list[tuple[Range, list[int]]] = []
    for rank in sorted(range(len(passages)), key=lambda r: (passages[r].number, passages[r].start)):
        start, end = scope(passages[rank])
        ranks = [rank]
        while (
            groups
            and passages[groups[-1][1][0]].number == passages[rank].number
            and groups[-1][0][1] > start
        ):
            (first, last), earlier = groups.pop()
            start, end, ranks = min(start, first), max(end, last), earlier + ranks
        groups.append(((start, end), ranks))
    found: list[Excerpt] = []
    owners = [0] * len(passages)
    for (start, end), ranks in sorted(groups, key=lambda group: min(group[1])):
        best = passages[min(ranks)]
        whole = best.document
        for rank in ranks:
            owners[rank] = len(found)
        named = whole.title, whole.id, whole.page_at(start)
        pages = tuple((at - start, page) for at, page in whole.pages if start < at < end)
        text = whole.text[start:end]
        found.append(Excerpt(text, *named, pages=pages, start=start, section=best.section))
    return found, owners


def scope(passage: Passage) -> Range:
    """How far an answer from a passage may reach. An article or a small table is never cut."""
    first, last = passage.reach
    if passage.kind == Kind.ARTICLE or (passage.kind == Kind.ROW and last - first <= 4 * _MARGIN):
        return first, last
    return max(first, passage.start - _MARGIN), min(last, passage.end + _MARGIN)
