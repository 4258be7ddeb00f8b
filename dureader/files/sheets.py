"""Finds the tables on a sheet, and the titles and remarks that stand around them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from dureader.documents import Kind
from dureader.files.builder import Builder, Cell
from dureader.files.labels import is_title

Merge = tuple[int, int, int, int]
"""Its first row and column, and how many rows and columns it has."""

_FIGURE = re.compile(r"[-(¥￥$]{0,2}\d[\d,./:%) -]*")
_SPARSEST = 20
"""Past this many places for each cell with text, the empty ones are not written out."""

_Row = list[Cell]


def add_sheet(
    builder: Builder, cells: Iterable[Cell], merges: Iterable[Merge] = (), name: str = ""
) -> None:
    """Empty rows and columns change nothing, unless a new table starts after them."""
    reach = {merge[:2]: merge[2:] for merge in merges if min(merge[2:]) > 0}
    filled = [
        Cell(cell.text.strip(), cell.row, cell.column, *reach.get((cell.row, cell.column), (1, 1)))
        for cell in sorted(cells, key=attrgetter("row", "column"))
        if cell.text.strip()
    ]
    rows = [list(row) for _, row in groupby(filled, attrgetter("row"))]
    titles = any(len(row) > 1 for row in rows)
    if rows:
        builder.add(Kind.HEADING, name.strip(), 1)
    for part in _parts(rows):
        wide = [number for number, row in enumerate(part) if len(row) > 1]
        first, stop = (wide[0], wide[-1] + 1) if wide else (len(part), len(part))
        while stop < len(part) and not _is_remark(part[stop], part[first]):
            stop += 1
        for number, (cell,) in enumerate(part[:first]):
            if titles and number == 0 and is_title(cell.text):
                builder.add(Kind.HEADING, cell.text, 2)
            else:
                builder.add(Kind.PARAGRAPH, cell.text)
        builder.table(_compact(_with_groups_merged(part[first:stop])))
        for (cell,) in part[stop:]:
            builder.add(Kind.PARAGRAPH, cell.text)


def _parts(rows: Sequence[_Row]) -> Iterator[Sequence[_Row]]:
    """After a gap, a new table starts with a title over words, or with words over figures."""
    start, in_table = 0, False
    for number, row in enumerate(rows):
        if in_table and row[0].row > rows[number - 1][0].row + 1 and not _has_figures(row):
            ahead = rows[number + 1 : number + 4]
            if len(row) == 1:
                head = next((one for one in ahead if len(one) > 1), None)
                starts = head is not None and not _has_figures(head)
            else:
                last = rows[number - 1]
                differs = _has_figures(last) or len(rows[start]) < len(row) > len(last)
                starts = differs and bool(ahead) and _has_figures(ahead[0])
            if starts:
                yield rows[start:number]
                start, in_table = number, False
        in_table |= len(row) > 1
    yield rows[start:]


def _has_figures(row: _Row) -> bool:
    return any(_FIGURE.fullmatch(cell.text) for cell in row)


def _is_remark(row: _Row, head: _Row) -> bool:
    return row[0].column <= head[0].column and not is_title(row[0].text)


def _with_groups_merged(rows: Sequence[_Row]) -> Sequence[_Row]:
    """Saved as CSV, a label over several columns stands over the first, with gaps after it."""
    if len(rows) < 3 or list(map(_has_figures, rows[:3])) != [False, False, True]:
        return rows
    groups, labels = rows[:2]
    if len(groups) >= len(labels) or any(cell.rows * cell.columns > 1 for cell in groups):
        return rows
    stops = [*(cell.column for cell in groups[1:]), labels[-1].column + 1]
    merged = [
        cell._replace(columns=max(stop - cell.column, 1))
        for cell, stop in zip(groups, stops, strict=True)
    ]
    return [merged, *rows[1:]]


def _compact(rows: Sequence[_Row]) -> list[Cell]:
    """The cells on a grid with no empty row or column, and the empty cells between them."""
    down = [row[0].row for row in rows]
    across = sorted({cell.column for row in rows for cell in row})
    cells = []
    for number, row in enumerate(rows):
        for text, top, left, tall, wide, _ in row:
            column = bisect_left(across, left)
            reach = (
                bisect_left(down, top + tall) - number,
                bisect_left(across, left + wide) - column,
            )
            cells.append(Cell(text, number, column, *reach))
    most = _SPARSEST * len(cells)
    if len(down) * len(across) > most or sum(cell.rows * cell.columns for cell in cells) > most:
        return cells
    empty = {(row, column) for row in range(len(down)) for column in range(len(across))}
    for _, top, left, tall, wide, _ in cells:
        empty -= {(top + row, left + column) for row in range(tall) for column in range(wide)}
    return cells + [Cell("", *place) for place in empty]
