"""What a question is answered from, be it an index or documents that come with the question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from dureader.documents import Document, Kind
from dureader.files.structure import structured
from dureader.query.kinds import asks
from dureader.query.parse import Query
from dureader.retrieval.codes import lacks_code, with_codes
from dureader.retrieval.excerpts import Excerpt, excerpts
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage, split

_STRUCTURE = (Kind.HEADING, Kind.ARTICLE, Kind.TABLE)
_MARKUP = re.compile(
    r"^#{1,6}[ \t\u3000]|\| ?:?--|<h[1-6]\b|<table\b", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True)
class Place:
    """An excerpt, with the document that it is of and the number that its answers give."""

    excerpt: Document
    document: Document
    start: int
    number: int


class Found:
    """Searches only when an extractor asks, since a network that reads whole pages does not."""

    def __init__(self, query: Query, source: Index | Sequence[Document], where: Any = None) -> None:
        self.query, self._where = query, where
        self.given = None if isinstance(source, Index) else source
        self._source = source

    @cached_property
    def _structured(self) -> list[Document]:
        return [structured(document) for document in self.given or ()]

    @cached_property
    def _index(self) -> Index:
        return self._source if isinstance(self._source, Index) else Index.of(self._structured)

    def asking(self, query: Query) -> "Found":
        """Another question to the same documents, which are not indexed again."""
        other = Found(query, self._source, self._where)
        other._structured, other._index = self._structured, self._index
        return other

    @cached_property
    def matches(self) -> list[Passage]:
        """Best first. Each one's `number` is what an answer from it gives as its `document`."""
        found = self._index.candidates(self.query, self._where)
        if self.given is not None:
            return found
        return [replace(one, number=n) for one, n in zip(found, excerpts(found)[1], strict=True)]

    def best(self, count: int) -> list[Passage]:
        """Only passages that match, each with the position of its document in the collection."""
        return with_codes(self.query, self._index.find(self.query, count, self._where))

    @cached_property
    def passages(self) -> list[Passage]:
        """The matches, without what they say of other models than those the question names."""
        return with_codes(self.query, self.matches) or self.matches

    @property
    def lacks_code(self) -> bool:
        return bool(self.query.codes) and lacks_code(self.query, self.matches)

    @property
    def may_hold_entries(self) -> bool:
        """Whether a heading or a title could be a FAQ's question. It costs no search."""
        titles = (one.title or "" for one in self._structured)
        return self.given is None or bool(self._outlined) or any(map(asks, titles))

    @property
    def is_prose(self) -> bool:
        """Whether most of the best matches lie under no heading and in no article or table."""
        if self.given is not None and not self.query.codes and not self._outlined:
            return True
        return self.passages == self.matches and not self._is_placed

    @cached_property
    def are_web_pages(self) -> bool:
        """Several ranked texts. A heading that was only inferred, in few of them, is a stray."""
        if not self.is_ranked or len(self._structured) < 2:
            return False
        marked = any(_MARKUP.search(one.text) for one in self._outlined)
        is_real = marked or 2 * len(self._outlined) >= len(self._structured)
        return not (is_real and self._is_placed)

    @cached_property
    def _outlined(self) -> list[Document]:
        return [one for one in self._structured if any(b.kind in _STRUCTURE for b in one.blocks)]

    @property
    def _is_placed(self) -> bool:
        placed = [bool(one.section) or one.kind != Kind.PARAGRAPH for one in self.matches[:5]]
        return 2 * sum(placed + placed[:1]) > len(placed)

    @property
    def is_ranked(self) -> bool:
        """Texts that a caller lists are in the order of search rank. Files are in no order."""
        return not (self.given is None or self._where or any(one.name for one in self.given))

    @cached_property
    def excerpts(self) -> list[Excerpt]:
        return excerpts(self.matches)[0]

    @cached_property
    def places(self) -> list[Place]:
        """For a network that chooses its own windows: texts in the order of search rank."""
        if self.is_ranked:
            return [Place(one, one, 0, number) for number, one in enumerate(self.given or ())]
        found, owners = excerpts(self.matches)
        best = [self.matches[owners.index(n)] for n in range(len(found))]
        return [
            Place(replace(excerpt, title=one.path), one.document, excerpt.start, one.number)
            for excerpt, one in zip(found[:5], best, strict=False)
        ]

    def section_at(self, place: Place, offset: int) -> tuple[str, ...]:
        if isinstance(place.excerpt, Excerpt) and place.excerpt is not place.document:
            return place.excerpt.section
        document = self._structured[place.number]
        if not any(block.kind == Kind.HEADING for block in document.blocks):
            return ()
        return next((one.section for one in split(document) if one.end > offset), ())
