"""Puts a document's text and blocks together. Every format writes through this."""

from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter

from dureader.documents import Block, Document, Kind
from dureader.files.grid import tallest
from dureader.files.limits import Limits
from dureader.files.tables.cells import Cell as Cell
from dureader.files.tables.cells import compact, filled_rows
from dureader.files.tables.labelling import labelled
from dureader.files.tables.splitting import split_grid

CELL_GAP = " | "
BOLD = 1
"""The level of a paragraph that is bold throughout, until `outlined` has judged it."""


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
        """Writes each table that a grid holds. `pages` has the page of each row."""
        self.limits.check_text(blocks=len(self._blocks) + len(cells))
        cells = [Cell(cell.text.strip(), *cell[1:]) for cell in cells]
        parts = split_grid(filled_rows(cells))
        for part in parts:
            if len(parts) > 1 and all(len(row) == 1 for row in part):
                for (cell,) in part:
                    self.add(Kind.PARAGRAPH, " ".join(cell.text.split()))
            else:
                self.grid(*labelled(compact(part) if len(parts) > 1 else cells), pages)

    def grid(
        self,
        cells: Sequence[Cell],
        uncertain: Collection[int] = (),
        pages: Mapping[int, int] | None = None,
    ) -> None:
        """Writes one table as it is given, a line for each row that has text."""
        self.limits.check_text(blocks=len(self._blocks) + len(cells))
        most = tallest([cell.rows for cell in cells])
        cells = [cell._replace(rows=most) if cell.rows > most else cell for cell in cells]
        rows: dict[int, list[Cell]] = {}
        for cell in sorted(cells, key=attrgetter("row", "column")):
            rows.setdefault(cell.row, []).append(cell)
        start, inside, top = self._length, [], min(rows, default=0)
        for number, row in rows.items():
            texts = [" ".join(cell.text.split()) for cell in row]
            if not any(texts):
                continue
            if pages and number in pages:
                self.page(pages[number])
            line, at, place = CELL_GAP.join(texts), self._length, number - top
            inside.append(Block(Kind.ROW, at, at + len(line), int(number in uncertain), place))
            for cell, text in zip(row, texts, strict=True):
                end = at + len(text)
                inside.append(Block(Kind.CELL, at, end, int(cell.label), place, *cell[2:5]))
                at = end + len(CELL_GAP)
            self._write(line + "\n")
        if inside:
            height = max(cell.row + cell.rows for cell in cells) - top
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
