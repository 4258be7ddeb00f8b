"""The order in which people read boxes of text that were placed freely, as on a slide.

A file lists them in the order in which they were made, which can part a price from its name.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

_MOST = 300
"""More boxes than this make a drawing, and stay in the file's order."""


class Placed(NamedTuple):
    number: int
    """Its position in the file."""
    left: float
    top: float
    width: float
    height: float
    text: str


def in_reading_order(boxes: Sequence[Placed]) -> list[Placed]:
    """Row by row, except that cards which stand side by side are each read to their end."""
    if not 1 < len(boxes) <= _MOST:
        return list(boxes)
    rows = _split(boxes, across=False)
    if len(rows) == 1:
        columns = _split(boxes, across=True)
        if len(columns) == 1:
            return sorted(boxes, key=lambda box: (box.top, box.number))
        return [box for column in columns for box in in_reading_order(column)]
    grids = [[rows[0]]]  # Neighbouring rows that share their columns.
    for row in rows[1:]:
        above = grids[-1][0]
        if 1 < len(_split(above, across=True)) == len(_split(above + row, across=True)):
            grids[-1].append(row)
        else:
            grids.append([row])
    return [box for grid in grids for part in _records(grid) for box in in_reading_order(part)]


def _split(boxes: Sequence[Placed], across: bool) -> list[list[Placed]]:
    """The columns or the rows between which no box reaches. Their margins may overlap."""

    def extent(box: Placed) -> tuple[float, float]:
        start, length = (box.left, box.width) if across else (box.top, box.height)
        return start + 0.2 * length, start + 0.8 * length

    groups: list[list[Placed]] = []
    reach = -math.inf
    for box in sorted(boxes, key=extent):
        start, end = extent(box)
        if start > reach:
            groups.append([])
        groups[-1].append(box)
        reach = max(reach, end)
    return groups


def _records(rows: list[list[Placed]]) -> list[list[Placed]]:
    """A grid's rows, or else its columns.

    A name stands in line with the other names, and a price with the other prices. So a record
    runs in the direction in which neighbours differ, unless the file already keeps it together.
    """
    columns = _split([box for row in rows for box in row], across=True)
    if len(rows) < 2 or len(columns) < 2:
        return rows
    rows = [sorted(row, key=lambda box: box.left) for row in rows]
    columns = [sorted(column, key=lambda box: box.top) for column in columns]
    lead = _unlikeness(columns) - _unlikeness(rows)
    made = [box.number for column in columns for box in column]
    return columns if lead > (-0.5 if made == sorted(made) else 0.15) else rows


def _unlikeness(lines: list[list[Placed]]) -> float:
    """How much neighbours differ in their size, their length and whether they give a figure."""
    differences = [
        (any(map(str.isdigit, one.text)) != any(map(str.isdigit, other.text)))
        + sum(
            min(abs(math.log((abs(a) + 1) / (abs(b) + 1))), 1)
            for a, b in ((len(one.text), len(other.text)), (one.height, other.height))
        )
        for line in lines
        for one, other in pairwise(line)
    ]
    return fmean(differences or [0])
