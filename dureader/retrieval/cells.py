"""Describes each cell of a table by how well the labels beside and above it match a question."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dureader.documents import Block
from dureader.query.parse import Query
from dureader.tables import Table
from dureader.text.clean import display, fold

_TOKEN = re.compile(r"[a-z]+|\d+(?:[.,]\d+)*|[^\W_]")
_MAX_QUESTION_TOKENS, _MAX_CELL_CHARACTERS, _MAX_PLACES = 64, 300, 20_000
_ALONE = 0.4  # What a character counts for when neither of its neighbours matches too.


class Matches(NamedTuple):
    """Each array has one row for each of `cells`, the table's cells that hold text."""

    cells: list[Block]
    features: dict[str, np.ndarray]


def match_cells(query: Query, table: Table) -> Matches | None:
    """None if the question or the table has no word, or the table is mostly holes."""
    asked = _TOKEN.findall(fold(query.text))[-_MAX_QUESTION_TOKENS:]
    cells = [cell for cell in table.cells if cell.end > cell.start]
    rows, columns = (np.unique([cell[axis] for cell in cells]) for axis in (4, 5))
    if not asked or not 0 < len(rows) * len(columns) <= _MAX_PLACES:
        return None
    texts = [_TOKEN.findall(fold(display(table.text(c)[:_MAX_CELL_CHARACTERS]))) for c in cells]
    held = np.array([_held(asked, text) for text in texts], np.float32)  # [cells, Q]
    whole = np.array([np.mean(_held(text, asked)) if text else 0 for text in texts], np.float32)
    rarity = 1 / np.sqrt(np.sqrt((held > 0).sum(axis=0).clip(min=1)))
    named = held * rarity * (0.3 + 0.7 * whole[:, None])

    top, bottom = (rows.searchsorted([c.row + n * c.rows for c in cells]) for n in (0, 1))
    left, right = (columns.searchsorted([c.column + n * c.columns for c in cells]) for n in (0, 1))
    owners = np.full((len(rows) + 2, len(columns) + 2), -1)  # With a margin.
    for i in range(len(cells)):
        owners[top[i] + 1 : bottom[i] + 1, left[i] + 1 : right[i] + 1] = i
    grid = np.pad(named, ((0, 1), (0, 0)))[owners]
    from_left, from_top = (np.maximum.accumulate(grid, axis) for axis in (1, 0))
    from_right = np.maximum.accumulate(grid[:, ::-1], 1)[:, ::-1]
    before, after, above = np.zeros((3, *named.shape), np.float32)
    for i in range(len(cells)):
        own_rows, own_columns = slice(top[i] + 1, bottom[i] + 1), slice(left[i] + 1, right[i] + 1)
        before[i] = from_left[own_rows, left[i]].max(axis=0)
        after[i] = from_right[own_rows, right[i] + 1].max(axis=0)
        above[i] = from_top[top[i], own_columns].max(axis=0)
    beside, over = grid[top + 1, left], grid[top, left + 1]
    first_column, first_row = grid[top + 1, 1] * (left > 0)[:, None], grid[1, left + 1]
    both = np.maximum(before, above)
    around = np.maximum(both, after)
    total = max(float(named.max(axis=0).sum()), 1.0)
    row_only, column_only = (
        (a - b).clip(min=0).sum(axis=1)
        for a, b in ((np.maximum(before, after), above), (above, np.maximum(before, after)))
    )
    figure = np.array([np.mean([token[0].isdigit() for token in t or ["-"]]) for t in texts])
    size = np.log1p([len(text) for text in texts])
    neighbours = {
        "left": owners[top + 1, left],
        "up": owners[top, left + 1],
        "right": owners[top + 1, right + 1],
        "down": owners[bottom + 1, left + 1],
    }
    own = {"named": whole, "figure": figure, "size": size}
    features = {
        **own,
        **{
            f"{side}_{name}": np.append(values, 0)[index]
            for side, index in neighbours.items()
            for name, values in own.items()
        },
        "labels": both.sum(axis=1) / total,
        "labels_size": np.log1p(both.sum(axis=1)),
        "around": around.sum(axis=1) / total,
        "coverage": (around / rarity).mean(axis=1),
        "crossing": np.minimum(np.minimum(row_only, column_only), 2),
        "row_only": row_only / total,
        "column_only": column_only / total,
        "beside": beside.sum(axis=1) / total,
        "over": over.sum(axis=1) / total,
        "first_column": first_column.sum(axis=1) / total,
        "first_row": first_row.sum(axis=1) * (top > 0) / total,
        "beside_only": (beside - np.maximum(above, from_left[top + 1, (left - 1).clip(0)]))
        .clip(min=0)
        .sum(axis=1),
        "adds": (named - around).clip(min=0).sum(axis=1) / total,
        "at_top": top == 0,
        "at_left": left == 0,
        "wanted_figure": (query.kind in ("quantity", "time")) * np.ceil(figure),
        "wanted_name": (query.kind in ("person", "place", "thing")) * (figure == 0),
    }
    return Matches(cells, features)


def _held(tokens: Sequence[str], other: Sequence[str]) -> list[float]:
    """How surely each of `tokens` stands in `other`."""
    singles, pairs = set(other), set(pairwise(other))
    paired = [False, *(pair in pairs for pair in pairwise(tokens)), False]
    short = min(len(tokens), len(other)) == 1
    return [
        float(token in singles) and (1.0 if len(token) > 1 or short or a or b else _ALONE)
        for token, (a, b) in zip(tokens, pairwise(paired), strict=True)
    ]
