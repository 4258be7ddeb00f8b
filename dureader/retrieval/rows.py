"""Looks a question up by the labels of each table that the search has reached.

Rows of one table share most of their words, so the search alone often finds the wrong one.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from operator import attrgetter

import numpy as np

from dureader.documents import Block, Kind
from dureader.logistic import Head, load_heads, softmax
from dureader.query.parse import Query
from dureader.retrieval.cells import match_cells
from dureader.retrieval.codes import with_codes
from dureader.retrieval.excerpts import scope
from dureader.retrieval.lexicon import LEXICON
from dureader.retrieval.passages import PASSAGE_LENGTH, Passage
from dureader.tables import Table

CELL_HEAD = LEXICON.with_name("cells.json")
"""Scores a cell by its labels. It needs no network, so every model shares it."""
_TABLES, _ROWS = 3, 2
_MAX_LABEL = 80


@dataclass(frozen=True)
class Lookup:
    """How well each of a table's cells that hold text matches a question, in reading order."""

    table: Table
    cells: list[Block]
    features: dict[str, np.ndarray]
    """Those of `match_cells`, and by them each cell's `chance` of being the one asked for."""

    def at(self, offset: int) -> int | None:
        """The position in `cells` of the one that holds this offset of the document."""
        index = bisect_right(self.cells, offset, key=attrgetter("start")) - 1
        return index if index >= 0 and offset < self.cells[index].end else None

    def row_labels(self, index: int) -> list[Block]:
        """The cells to its left that name its row: those that the question names, or the first."""
        cell, named = self.cells[index], self.features["named"]
        left = [c for c in self.table.rows[cell.row] if c.column < cell.column and c.end > c.start]
        asked = [c for c in left if named[self.at(c.start) or 0] > 0.5 or c.rows > cell.rows]
        worded = [c for c in left if not self.table.text(c).isdigit()]
        return asked or (worded or left)[:1]

    def labels(self, index: int) -> tuple[str, ...]:
        """Its row's labels, then its column's."""
        cells = self.row_labels(index) + self.table.column_labels(self.cells[index])
        return tuple(self.table.text(one)[:_MAX_LABEL] for one in cells)


@dataclass(frozen=True)
class MatchedRow(Passage):
    """A passage of a table in which the question has been looked up."""

    lookup: Lookup = field(kw_only=True, compare=False, repr=False)


def with_likeliest_rows(query: Query, passages: Sequence[Passage]) -> list[Passage]:
    """The passages, with each table's likeliest rows moved or put in where it first comes."""
    lookups: dict[tuple[int, int], Lookup | None] = {}
    ordered: dict[tuple[int, int], Passage] = {}
    for passage in passages:
        rows, key = [], (passage.number, passage.reach[0])
        if passage.kind == Kind.ROW and key not in lookups:
            lookups[key] = lookup = _look_up(query, passage)
            if lookup and len(lookups) <= _TABLES:
                rows = with_codes(query, _likeliest_rows(passage, lookup))
        if passage.kind == Kind.ROW and (lookup := lookups[key]):
            passage = _row(passage, lookup, passage.start, passage.end)
        for one in (*rows, passage):
            ordered.setdefault((one.number, one.start), one)
    return list(ordered.values())


def _look_up(query: Query, passage: Passage) -> Lookup | None:
    table = Table.around(passage.document, passage.reach[0], passage.start)
    if not (matches := match_cells(query, table)):
        return None
    chances = softmax(_head()(matches.features))
    return Lookup(table, matches.cells, matches.features | {"chance": chances})


def _likeliest_rows(passage: Passage, lookup: Lookup) -> list[Passage]:
    rows: list[Passage] = []
    first, last = scope(passage)
    for index in np.argsort(-lookup.features["chance"], kind="stable")[:_ROWS]:
        cell = lookup.cells[index]
        own = [one for one in lookup.table.rows[cell.row] if one.row == cell.row]
        start, end = own[0].start, own[-1].end
        if end - start > 2 * PASSAGE_LENGTH:
            start, end = cell.start, min(cell.end, cell.start + PASSAGE_LENGTH)
        if lookup.features["chance"][index] > 0.1 and first <= start and end <= last:
            rows.append(_row(passage, lookup, start, end, lookup.table))
    return rows


def _row(
    passage: Passage, lookup: Lookup, start: int, end: int, table: Table | None = None
) -> MatchedRow:
    values = {one.name: getattr(passage, one.name) for one in fields(Passage)}
    values |= {"start": start, "end": end, "whole_table": table or passage.whole_table}
    return MatchedRow(**values, lookup=lookup)


@cache
def _head() -> Head:
    return load_heads(CELL_HEAD)["cell"]
