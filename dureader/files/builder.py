"""Puts a document's text and blocks together. Every format writes through this."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dureader.documents import Block, Document, Kind
from dureader.files.grid import tallest
from dureader.files.limits import Limits

CELL_GAP = " | "
BOLD = 1
"""The level of a paragraph that is bold throughout, until `outlined` has judged it."""


class Cell(NamedTuple):
    """A merged cell is given once, at its top left place. Places that no cell names are empty."""

    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    label: bool = False


class Builder:
    """Takes blocks in reading order, and gives each a line of its own."""

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self.notes: list[str] = []
        """A line for each part of the file that could not be read."""
        self._pieces: list[str] = []
        self._blocks: list[Block] = []
        self._pages: dict[int, int] = {}
        self._length = 0

    def page(self, number: int, ahead: int = 0) -> None:
        """The page starts `ahead` characters into the next block, unless it has started."""
        self._pages.setdefault(number, self._length + ahead)

    def add(self, kind: Kind, text: str, level: int = 0) -> None:
        """A heading, paragraph, item or piece of code. One with no text is left out."""
        if text.strip():
            self._blocks.append(Block(kind, self._length, self._length + len(text), level))
            self._write(text + "\n")

    def table(self, cells: Sequence[Cell], pages: Mapping[int, int] | None = None) -> None:
        """One line a row. Rows with no text are left out, and keep their numbers.

        `pages` has the page of each row.
        """
        self.limits.check_text(blocks=len(self._blocks) + len(cells))
        most = tallest([cell.rows for cell in cells])
        cells = [cell._replace(rows=most) if cell.rows > most else cell for cell in cells]
        rows: dict[int, list[Cell]] = {}
        for cell in sorted(cells, key=lambda cell: (cell.row, cell.column)):
            rows.setdefault(cell.row, []).append(cell)
        start, inside = self._length, []
        for number, row in rows.items():
            texts = [" ".join(cell.text.split()) for cell in row]
            if not any(texts):
                continue
            if pages and number in pages:
                self.page(pages[number])
            line, at = CELL_GAP.join(texts), self._length
            inside.append(Block(Kind.ROW, at, at + len(line), row=number))
            for cell, text in zip(row, texts, strict=True):
                inside.append(Block(Kind.CELL, at, at + len(text), int(cell.label), *cell[1:5]))
                at += len(text) + len(CELL_GAP)
            self._write(line + "\n")
        if inside:
            height = max(cell.row + cell.rows for cell in cells)
            width = max(cell.column + cell.columns for cell in cells)
            table = Block(Kind.TABLE, start, self._length - 1, rows=height, columns=width)
            self._blocks += [table, *inside]

    def document(self, title: str | None = None) -> Document:
        text = "".join(self._pieces).removesuffix("\n")
        pages = tuple((at, page) for page, at in self._pages.items() if at < len(text))
        notes = tuple(dict.fromkeys(self.notes))
        return Document(text, title, blocks=tuple(self._blocks), pages=pages, notes=notes)

    def _write(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)
        self.limits.check_text(self._length - 1, len(self._blocks))
