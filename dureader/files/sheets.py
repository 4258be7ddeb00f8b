"""Finds the tables on a sheet, and the titles and remarks that stand around them."""

from collections.abc import Iterable

from dureader.documents import Kind
from dureader.files.builder import Builder
from dureader.files.labels import is_title
from dureader.files.tables.cells import Cell, Row, compact, filled_rows
from dureader.files.tables.labelling import labelled
from dureader.files.tables.splitting import split_grid

Merge = tuple[int, int, int, int]
"""Its first row and column, and how many rows and columns it has."""


def add_sheet(
    builder: Builder, cells: Iterable[Cell], merges: Iterable[Merge] = (), name: str = ""
) -> None:
    """Empty rows and columns change nothing, unless a new table starts after them."""
    reach = {merge[:2]: merge[2:] for merge in merges if min(merge[2:]) > 0}
    rows = filled_rows(
        Cell(cell.text.strip(), cell.row, cell.column, *reach.get((cell.row, cell.column), (1, 1)))
        for cell in cells
    )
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
