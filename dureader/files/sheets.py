"""A sheet as its author sees it: its tables, and the titles and remarks that stand around them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from dureader.documents import Kind
from dureader.files.builder import Builder
from dureader.files.labels import is_title
from dureader.files.number_formats import shown
from dureader.files.scripts import Place, on_one_line, struck
from dureader.files.symbols import as_drawn
from dureader.files.tables.cells import Cell, Row, compact, filled_rows
from dureader.files.tables.labelling import labelled
from dureader.files.tables.splitting import split_grid

_UNNAMED = re.compile(r"(?:sheet|工作表) ?\d*", re.IGNORECASE)
_PICTURE = re.compile(r"=?@?(?:_xlfn\.)?DISPIMG\(")
"""What WPS saves as the value of a cell that holds a picture."""

Merge = tuple[int, int, int, int]
"""Its first row and column, and how many rows and columns it has."""


class Font(NamedTuple):
    name: str | None = None
    is_struck: bool = False
    place: Place = Place.LINE


def written(runs: Iterable[tuple[str, Font]], code: str = "") -> str:
    """A cell's text as its fonts and its number format show it."""
    drawn = ((as_drawn(text, font.name), font) for text, font in runs)
    text = on_one_line(struck(t, f.place) if f.is_struck else (t, f.place) for t, f in drawn)
    return shown(text, code) if code and text else text


@dataclass
class Sheet:
    """Gathers one sheet of a workbook, and then writes what can be seen of it."""

    name: str
    is_first: bool
    builder: Builder
    merges: list[Merge] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    filtered_rows: list[range] = field(default_factory=list)
    """Where a filter is set. It hides rows only for the moment, so those are kept."""
    _cells: list[Cell] = field(default_factory=list)
    _characters: int = 0

    def add(self, cell: Cell) -> None:
        # Many cells can share one long string, so the file's size says too little.
        self._characters += len(cell.text)
        self.builder.limits.check_text(self._characters, len(self._cells))
        if _PICTURE.match(cell.text):
            self.note("pictures in cells")
        elif cell.text.strip():
            self._cells.append(cell)

    def note(self, what: str) -> None:
        if (line := f"{what} on {self.name}") not in self.builder.notes[-4:]:
            self.builder.notes.append(line)

    def write(self) -> None:
        cells = list(self._merged()) if self.merges else self._cells
        if self.hidden_rows or self.hidden_columns:
            cells = list(self._visible(cells))
        # Sheet2 says nothing either, but ends the section of the sheet before it.
        is_unnamed = self.is_first and _UNNAMED.fullmatch(self.name)
        add_sheet(self.builder, cells, "" if is_unnamed else self.name)

    def _merged(self) -> Iterator[Cell]:
        """Gives merged cells their reach, and drops the old values that they cover."""
        waiting = sorted((one for one in self.merges if min(one[2:]) > 0), reverse=True)
        latest: list[Merge] = []  # The last merge over each column, from left to right.
        for cell in sorted(self._cells, key=itemgetter(1, 2)):
            while waiting and waiting[-1][0] <= cell.row:
                _, left, _, wide = merge = waiting.pop()
                first = bisect_right(latest, left, key=lambda one: one[1] + one[3])
                latest[first : bisect_left(latest, left + wide, key=itemgetter(1))] = [merge]
            at = bisect_right(latest, cell.column, key=itemgetter(1))
            top, left, tall, wide = latest[at - 1] if at else (0, 0, 0, 0)
            if cell.row >= top + tall or cell.column >= left + wide:
                yield cell
            elif (cell.row, cell.column) == (top, left):
                yield Cell(cell.text, top, left, tall, wide)
            else:
                self.note("values under merged cells")

    def _visible(self, cells: list[Cell]) -> Iterator[Cell]:
        """Closes the grid over what is hidden. A merged cell stays if any of it shows."""
        filtered = _Lines(self.filtered_rows)
        rows = _Lines(one for one in self.hidden_rows if filtered.others(one.start, 1)[1])
        columns = _Lines(self.hidden_columns)
        for cell in cells:
            top, tall = rows.others(cell.row, cell.rows)
            left, wide = columns.others(cell.column, cell.columns)
            if tall and wide:
                yield Cell(cell.text, top, left, tall, wide)
            else:
                self.note("hidden rows" if wide else "hidden columns")


class _Lines:
    """Some of a sheet's rows, or some of its columns."""

    def __init__(self, ranges: Iterable[range]) -> None:
        self._runs = [(-1, -1, 0)]  # Each run's start, its stop, and how many lines are before it.
        for start, stop in sorted((one.start, one.stop) for one in ranges):
            first, last, before = self._runs[-1]
            if stop > max(start, last):
                self._runs.append((max(start, last), stop, before + last - first))

    def others(self, start: int, size: int) -> tuple[int, int]:
        """Where a stretch starts, and how long it is, once these lines are taken out."""
        first = self._without(start)
        return first, self._without(start + size) - first

    def _without(self, line: int) -> int:
        start, stop, before = self._runs[bisect_right(self._runs, line, key=itemgetter(0)) - 1]
        return line - before - (min(line, stop) - start)


def add_sheet(builder: Builder, cells: Iterable[Cell], name: str = "") -> None:
    """Writes each table among the cells, with the lines above and below it as paragraphs."""
    rows = filled_rows(Cell(cell.text.strip(), *cell[1:]) for cell in cells)
    titles = any(len(row) > 1 for row in rows)
    if rows:
        builder.add(Kind.HEADING, name.strip(), 1)
    for part in split_grid(rows):
        wide = [number for number, row in enumerate(part) if len(row) > 1]
        first, stop = (wide[0], wide[-1] + 1) if wide else (len(part), len(part))
        while stop < len(part) and not _is_remark(part[stop], part[first]):
            stop += 1
        for number, (cell,) in enumerate(part[:first]):
            if titles and number == 0 and is_title(cell.text):
                builder.add(Kind.HEADING, cell.text, 2)
            else:
                builder.add(Kind.PARAGRAPH, cell.text)
        builder.grid(*labelled(compact(part[first:stop])))
        for (cell,) in part[stop:]:
            builder.add(Kind.PARAGRAPH, cell.text)


def _is_remark(row: Row, head: Row) -> bool:
    return row[0].column <= head[0].column and not is_title(row[0].text)
