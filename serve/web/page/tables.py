"""The part of its table that the page shows around an answer."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from dureader.documents import Block, Document, Kind
from dureader.records import Answer
from dureader.retrieval.passages import Passage
from dureader.tables import Table
from dureader.text.clean import display

_ROWS, _COLUMNS = 9, 12
_CELL_CHARACTERS = 300


def table_around(
    answer: Answer, document: Document, passages: Sequence[Passage]
) -> dict[str, Any] | None:
    """Rows of cells as HTML lists them, or None if the answer does not lie in a table."""
    rows = (one for one in passages if one.kind == Kind.ROW and one.number == answer.document)
    reaches = (one.reach for one in rows)
    if not (reach := next((r for r in reaches if r[0] <= answer.start < answer.end <= r[1]), None)):
        return None
    table = Table.around(document, reach[0], answer.start)
    if not (own := next((cell for cell in table.cells if cell.end > answer.start), None)):
        return None
    numbers, places = list(table.rows), sorted({cell.column for cell in table.cells})
    kept = sorted({*table.head, *_near(numbers, own.row, _ROWS)})
    columns = sorted({places[0], *_near(places, own.column, _COLUMNS)})
    return {
        "is_whole": (kept, columns) == (numbers, places),
        "rows": [
            {
                "cells": _cells(table, answer, number, kept, columns),
                "after_gap": at > 0 and numbers[numbers.index(number) - 1] != kept[at - 1],
            }
            for at, number in enumerate(kept)
        ],
    }


def _near(numbers: list[int], wanted: int, count: int) -> list[int]:
    first = max(0, min(numbers.index(wanted) - count // 2, len(numbers) - count))
    return numbers[first : first + count]


def _cells(
    table: Table, answer: Answer, row: int, rows: list[int], columns: list[int]
) -> list[dict[str, Any]]:
    """A merged cell stands in the first of the shown rows that it reaches. Holes are filled."""
    cells, filled = [], 0
    empty = {"parts": ["", "", ""], "rows": 1, "columns": 1, "is_label": row in table.head}
    for cell in table.rows[row]:
        down, across = _among(rows, cell.row, cell.rows), _among(columns, cell.column, cell.columns)
        if across and across.start >= filled:
            cells += [empty] * (across.start - filled)
            filled = across.stop
            if rows[down.start] == row:
                parts = _parts(table.document.text, cell, answer)
                is_label = bool(cell.level) or cell.row in table.head
                size = {"rows": len(down), "columns": len(across)}
                cells.append({"parts": parts, **size, "is_label": is_label})
    return cells + [empty] * (len(columns) - filled)


def _among(shown: Sequence[int], first: int, count: int) -> range:
    return range(bisect_left(shown, first), bisect_left(shown, first + count))


def _parts(text: str, cell: Block, answer: Answer) -> list[str]:
    """The cell's text before the answer, in it and after it."""
    start, end = max(cell.start, answer.start), min(cell.end, answer.end)
    if start >= end:
        start = end = cell.start
    first, last = max(cell.start, start - _CELL_CHARACTERS), min(cell.end, end + _CELL_CHARACTERS)
    before, own, after = (
        display(text[a:b]) for a, b in ((first, start), (start, end), (end, last))
    )
    return ["…" * (first > cell.start) + before, own, after + "…" * (last < cell.end)]
