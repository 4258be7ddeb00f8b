"""A document: flat text, and the blocks that say how it is structured.

Offsets are half-open, in code points. Blocks only annotate the text, so an answer stays a slice.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from dureader.errors import InputError

Pages = tuple[tuple[int, int], ...]
"""The offset at which each page starts, with its number. Empty for a format without pages."""


class Kind(IntEnum):
    """An index stores these numbers, so new kinds go at the end."""

    HEADING = 0
    """Also the question of a FAQ's entry."""
    PARAGRAPH = 1
    ITEM = 2
    """A list's item with its number, if it has one, and without the items nested in it."""
    CODE = 3
    ARTICLE = 4
    """Holds the paragraphs and items of 第十条 or 7.9. Its text starts with that number."""
    TABLE = 5
    """Holds rows."""
    ROW = 6
    """Holds the cells that start in it."""
    CELL = 7
    """A merged cell stands once, in its first row. An empty one has `start == end`."""


LABEL, SECTION = 1, 2
"""The level of a cell that is marked as a label, and of one that names the rows under it."""


class Block(NamedTuple):
    kind: Kind
    start: int
    end: int
    level: int = 0
    """A heading's or an item's depth, from 1. For a cell, 0, `LABEL` or `SECTION`. For a row,
    1 if its labels are uncertain."""
    row: int = 0
    column: int = 0
    """A cell's place in its table's grid, from 0. A row's `column` is 0, unless tables stand side
    by side in text that was read in place: then it is the first column of the row's own table."""
    rows: int = 1
    columns: int = 1
    """How far a cell reaches. For a table, the size of its grid."""


@dataclass(frozen=True)
class Document:
    """The text of a file, of one of its records, or as a caller gave it."""

    text: str
    title: str | None = None
    id: str | int | None = None
    page: int | None = None
    """The page that a caller or a record names for the whole text."""
    blocks: Sequence[Block] = ()
    """In reading order, a block before those that it holds. Text that no block covers, such as
    a list of contents, is never searched. Empty until the structure has been read or inferred."""
    pages: Pages = ()
    name: str | None = None
    """The file that it came from, as `id` would name that file."""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """A record's other fields, or Markdown's front matter, as JSON values."""
    scanned_pages: tuple[int, ...] = ()
    """Pages that hold pictures and no text."""
    notes: tuple[str, ...] = ()
    """A line for each other part of the file that could not be read."""

    def page_at(self, offset: int) -> int | None:
        started = bisect_right(self.pages, offset, key=itemgetter(0))
        return self.pages[started - 1][1] if started else self.page

    def blocks_from(self, start: int, end: int) -> Sequence[Block]:
        """The blocks that start from `start` up to `end`, both included."""
        key = attrgetter("start")
        return self.blocks[
            bisect_left(self.blocks, start, key=key) : bisect_right(self.blocks, end, key=key)
        ]


DocumentLike = str | Mapping[str, Any] | Document
_OWN_KEYS = ("text", "paragraphs", "title", "id", "page")


def as_documents(values: Sequence[DocumentLike]) -> tuple[Document, ...]:
    """Validate documents as users write them: strings, or mappings with text or paragraphs.

    A mapping's other keys become its `fields`, by which it can be filtered.
    """
    if isinstance(values, str | bytes) or not isinstance(values, Sequence):
        raise InputError(f"'documents' must be a list, not {type(values).__name__}")
    return tuple(_as_document(value, f"documents[{i}]") for i, value in enumerate(values))


def without_point(value: Any) -> Any:
    """JSON has one kind of number, and some programs write 3 as 3.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def whole_number(value: Any) -> Any:
    """Read 3.0 or "3" as 3, and leave any other value as it is. Not for ids: "007" is a name."""
    if isinstance(value, str) and re.fullmatch(r"\s*-?\d{1,18}\s*", value):
        return int(value.strip())
    return without_point(value)


def _as_document(value: DocumentLike, name: str) -> Document:
    if isinstance(value, Document):
        return value
    if isinstance(value, str):
        return Document(value)
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a string or a mapping, not {type(value).__name__}")
    text, paragraphs = value.get("text"), value.get("paragraphs")
    if text is None and paragraphs is None:
        raise InputError(f"{name} needs 'text' or 'paragraphs'")
    if text is None:
        if not isinstance(paragraphs, list | tuple) or not all(
            isinstance(paragraph, str) for paragraph in paragraphs
        ):
            raise InputError(f"{name}.paragraphs must be a list of strings")
        text = "\n".join(paragraphs)
    if not isinstance(text, str):
        raise InputError(f"{name}.text must be a string")
    title, key = value.get("title"), without_point(value.get("id"))
    page = whole_number(value.get("page"))
    for key_name, found, kinds, wanted in (
        ("title", title, str, "a string"),
        ("id", key, str | int, "a string or an integer"),
        ("page", page, int, "an integer"),
    ):
        if found is not None and not isinstance(found, kinds):
            raise InputError(f"{name}.{key_name} must be {wanted}")
    fields = {k: v for k, v in value.items() if k not in _OWN_KEYS}
    return Document(text, title, key, page, fields=fields)
