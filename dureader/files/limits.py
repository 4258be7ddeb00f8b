"""The limits on files."""

from dataclasses import dataclass

from dureader.errors import InputError


@dataclass(frozen=True)
class Limits:
    """The most that one file may hold. Sizes are in bytes."""

    size: int = 500_000_000
    unpacked_size: int = 1_000_000_000
    pages: int = 10_000
    characters: int = 500_000_000
    blocks: int = 10_000_000
    """Lines, paragraphs, items and cells, which cost far more than their characters."""
    pixels: int = 80_000_000
    """Of one picture that OCR reads. An A4 page at 600 dots an inch has 35 million."""
    seconds: float = 120
    """That LibreOffice may take to convert a file in an old format."""

    def check_size(self, size: int) -> None:
        if size > self.size:
            raise InputError(f"{size:,} bytes is over the size limit of {self.size:,}")

    def check_unpacked_size(self, size: int) -> None:
        if size > self.unpacked_size:
            raise InputError(f"its unpacked size is over the limit of {self.unpacked_size:,} bytes")

    def check_pages(self, pages: int) -> None:
        if pages > self.pages:
            raise InputError(f"{pages:,} pages is over the limit of {self.pages:,} pages")

    def check_pixels(self, width: int, height: int) -> None:
        if width * height > self.pixels:
            raise InputError(f"{width:,} by {height:,} pixels is over the limit of {self.pixels:,}")

    def check_text(self, characters: int = 0, blocks: int = 0) -> None:
        if characters > self.characters:
            raise TooLong(f"its text is over the limit of {self.characters:,} characters")
        if blocks > self.blocks:
            raise TooLong(f"it is over the limit of {self.blocks:,} lines, cells and marks")


class TooLong(InputError):
    """A file whose text is over `Limits.characters` or `Limits.blocks`."""
