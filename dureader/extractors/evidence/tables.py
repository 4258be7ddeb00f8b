"""Looks a question up in the tables among its passages."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter

import numpy as np

from dureader.documents import Block, Kind
from dureader.extractors.cells import match_cells
from dureader.extractors.heads import Head, load_heads, softmax
from dureader.reading.saved import FAST
from dureader.query.parse import Query
from dureader.retrieval.codes import with_codes
from dureader.retrieval.excerpts import scope
from dureader.retrieval.passages import PASSAGE_LENGTH, Passage
from dureader.tables import Table

CELL_HEAD = FAST.with_name("cells.json")
"""Scores a cell by its labels. It needs no network, so every model shares it."""
_TABLES, _ROWS = 3, 2


@dataclass(frozen=True)
class Lookup:
    """One table's cells that hold text, in reading order."""

    table: Table
    cells: list[Block]
    signals: dict[str, np.ndarray]
    """Those of `match_cells`, and each cell's `chance` by them."""

    def at(self, offset: int) -> int | None:
        index = bisect_right(self.cells, offset, key=attrgetter("start")) - 1
        return index if index >= 0 and offset < self.cells[index].end else None

    def labels(self, index: int) -> tuple[str, ...]:
        """Its row's labels, which are those that the question names if any, then its column's."""
        cell, named = self.cells[index], dict(zip(self.cells, self.signals["named"], strict=True))
        left = [
            one for one in self.table.rows[cell.row] if one.column < cell.column and one in named
        ]
        worded = [one for one in left if not self.table.text(one).isdigit()]
        row = [one for one in left if named[one] > 0.5 or one.rows > cell.rows] or (worded or left)[
            :1
        ]
        return tuple(self.table.text(one)[:80] for one in row + self.table.column_labels(cell))


Lookups = dict[tuple[int, int], Lookup]
"""By a passage's `number` and the start of its `reach`."""


def look_up_tables(query: Query, passages: Sequence[Passage]) -> tuple[list[Passage], Lookups]:
    """The passages, with each table's likeliest rows moved or put in where it first comes."""
    lookups: Lookups = {}
    ordered: list[Passage] = []
    for passage in passages:
        key = passage.number, passage.reach[0]
        if passage.kind == Kind.ROW and key not in lookups:
            table = Table.around(passage.document, passage.reach[0], passage.start)
            if matches := match_cells(query, table):
                chances = softmax(_head()(matches.signals))
                lookups[key] = Lookup(table, matches.cells, matches.signals | {"chance": chances})
                if len(lookups) <= _TABLES:
                    ordered += with_codes(query, _likeliest_rows(passage, lookups[key]))
        ordered.append(passage)
    first = {(one.number, one.start): one for one in reversed(ordered)}
    return [first.pop(k) for one in ordered if (k := (one.number, one.start)) in first], lookups


def _likeliest_rows(passage: Passage, lookup: Lookup) -> list[Passage]:
    rows, (first, last) = [], scope(passage)
    for index in np.argsort(-lookup.signals["chance"], kind="stable")[:_ROWS]:
        cell = lookup.cells[index]
        own = [one for one in lookup.table.rows[cell.row] if one.row == cell.row]
        start, end = own[0].start, own[-1].end
        if end - start > 2 * PASSAGE_LENGTH:
            start, end = cell.start, min(cell.end, cell.start + PASSAGE_LENGTH)
        if lookup.signals["chance"][index] > 0.1 and first <= start and end <= last:
            rows.append(replace(passage, start=start, end=end, whole_table=lookup.table))
    return rows


@cache
def _head() -> Head:
    return load_heads(CELL_HEAD)["cell"]
