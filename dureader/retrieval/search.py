"""From a query to the passages that a model reads, and to the pages that hold them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dureader.documents import Document, Kind
from dureader.query.parse import Query
from dureader.retrieval.articles import is_asked_whole
from dureader.retrieval.codes import with_codes
from dureader.retrieval.excerpts import excerpts
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage
from dureader.retrieval.rows import with_likeliest_rows

# So little text is read in longer pieces, which keep a pronoun beside what it stands for.
_LITTLE, _LONG_PIECE = 1300, 620
_WHOLE_CHARACTERS, _EXCERPTS = 300_000, 5


class Page(NamedTuple):
    """Text for a reader that chooses its own windows: a whole document, or an excerpt of one."""

    excerpt: Document
    document: Document
    start: int
    """The offset of the excerpt in the document."""
    number: int
    """What an answer from it gives as its `document`."""


def search(query: Query, collection: Index) -> list[Passage]:
    """The passages that may answer, best first.

    A question that only cites an article gets that article. Text about another model number than
    the question's is left out, unless there is nothing else.
    """
    matches = collection.matches(query)
    cited = [one for one in matches if is_asked_whole(query, one)]
    return with_likeliest_rows(query, _joined(cited or with_codes(query, matches) or matches))


def pages(collection: Index, passages: Sequence[Passage]) -> list[Page]:
    """All the documents in their order if they are short, or else the text around the passages."""
    if whole := whole_pages(collection.documents()):
        return whole
    found, owners = excerpts(passages)
    best = [passages[owners.index(n)] for n in range(min(len(found), _EXCERPTS))]
    return [
        Page(replace(excerpt, title=one.path), one.document, excerpt.start, one.number)
        for excerpt, one in zip(found, best, strict=False)
    ]


def whole_pages(documents: dict[int, Document]) -> list[Page]:
    """Each document as a page, or none if together they are too long to read whole."""
    if sum(len(one.text) for one in documents.values()) > _WHOLE_CHARACTERS:
        return []
    return [Page(one, one, 0, number) for number, one in documents.items()]


def _joined(passages: Sequence[Passage]) -> Sequence[Passage]:
    if sum(one.end - one.start for one in passages) > _LITTLE:
        return passages
    joined: list[Passage] = []
    for one in sorted(passages, key=lambda one: (one.number, one.start)):
        last = joined[-1] if joined else None
        if (
            last
            and (last.number, last.reach) == (one.number, one.reach)
            and one.kind != Kind.ROW
            and one.end - last.start <= _LONG_PIECE
            and not one.document.text[last.end : one.start].strip()
        ):
            joined[-1] = replace(last, end=one.end, score=max(last.score, one.score))
        else:
            joined.append(one)
    return sorted(joined, key=lambda one: -one.score)
