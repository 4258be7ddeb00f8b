"""The text of a file, the parts of it that a reader is given, and the limits on files."""

from bisect import bisect_right
from dataclasses import dataclass
from operator import itemgetter

from dureader.documents import Document
from dureader.errors import InputError

Pages = tuple[tuple[int, int], ...]
"""The offset at which each page starts, with its number. Empty for a format without pages."""


@dataclass(frozen=True)
class Limits:
    """The most that one file may hold. Sizes are in bytes."""

    size: int = 500_000_000
    unpacked_size: int = 1_000_000_000
    pages: int = 10_000

    def check_size(self, size: int) -> None:
        if size > self.size:
            raise InputError(f"{size:,} bytes is over the size limit of {self.size:,}")

    def check_unpacked_size(self, size: int) -> None:
        if size > self.unpacked_size:
            raise InputError(f"its unpacked size is over the limit of {self.unpacked_size:,} bytes")


@dataclass(frozen=True)
class Passage(Document):
    """A slice of a source, as a reader is given it. `page` is the page on which it starts."""

    start: int = 0
    """The offset of `text` in the source's text."""
    pages: Pages = ()
    source_title: str | None = None


@dataclass(frozen=True)
class Source:
    """The extracted text of a file, or of one record of a JSON-lines file."""

    text: str
    title: str | None = None
    id: str | int | None = None
    pages: Pages = ()
    subject: str | None = None
    """What a reader is told in place of `title`: a web page's file name. The other formats
    have no title but that name, and the same text must give the same answer in all of them."""
    scanned_pages: tuple[int, ...] = ()
    """Pages that hold pictures and no text."""

    def page_at(self, offset: int) -> int | None:
        return page_at(self.pages, offset)

    def passage(self, start: int = 0) -> Passage:
        """The text for a reader. A `start` says that `text` is only the slice from there."""
        return Passage(
            text=self.text,
            title=self.subject or self.title,
            id=self.id,
            page=self.page_at(start),
            start=start,
            pages=self.pages,
            source_title=self.title,
        )


def page_at(pages: Pages, offset: int) -> int | None:
    started = bisect_right(pages, offset, key=itemgetter(0))
    return pages[started - 1][1] if started else None
