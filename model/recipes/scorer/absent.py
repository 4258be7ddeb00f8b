"""Makes a question to a table unanswerable, by taking out the row or the column of its answer.

What is left looks much like an answer, so these trials teach the scorer to refuse a neighbour.
"""

from collections.abc import Iterator
from dataclasses import replace

from dureader.documents import Document, Kind
from dureader.files.builder import Builder, Cell
from dureader.retrieval.index import Index
from dureader.tables import Table
from model.recipes.scorer.trials import Trial

_LEAST, _MOST_CELLS = 3, 400
"""A table needs so many rows, or columns, to lose one."""


def absent_trials(trial: Trial) -> Iterator[Trial]:
    """None, unless the trial's one answer stands in a cell."""
    places = [place for one in trial.asked.answers for place in one]
    if len(places) != 1 or trial.asked.verdict:
        return
    [place] = places
    document = trial.collection.documents()[place.document]
    around = {b.kind: b for b in document.blocks if b.start <= place.start and place.end <= b.end}
    if not (answer := around.get(Kind.CELL)):
        return
    table = Table.around(document, around[Kind.TABLE].start, place.start)
    cells = [Cell(table.text(c), c.row, c.column, c.rows, c.columns, c.level) for c in table.cells]
    if len(cells) > _MOST_CELLS or answer.column == 0:
        return
    without_row = _without_row(cells, answer.row)
    without_column = _turned(_without_row(_turned(cells), answer.column))
    for left in (without_row, without_column):
        if left and all(table.text(answer) != one.text for one in left):
            asked, smaller = replace(trial.asked, answers=[]), _document(left, document.title)
            yield replace(trial, asked=asked, collection=Index.of([smaller]), source="absent")


def _without_row(cells: list[Cell], row: int) -> list[Cell]:
    """Empty if the table has too few rows."""
    if len({one.row for one in cells}) < _LEAST:
        return []
    shrunk = (
        one._replace(
            row=one.row - (one.row > row), rows=one.rows - (one.row <= row < one.row + one.rows)
        )
        for one in cells
    )
    return [one for one in shrunk if one.rows]


def _turned(cells: list[Cell]) -> list[Cell]:
    return [c._replace(row=c.column, column=c.row, rows=c.columns, columns=c.rows) for c in cells]


def _document(cells: list[Cell], title: str | None) -> Document:
    builder = Builder()
    builder.grid(cells)
    return replace(builder.document(), title=title)
