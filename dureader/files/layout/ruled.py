"""Finds the tables that have rules between their columns, and hands them their glyphs."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from dureader.files.layout.page import Box, Glyph, Grid, Line, Rule
from dureader.files.layout.typeset import line_of, mended, rows_of

SNAP = 3.0
"""Rules this close together touch."""
_DOUBLE_BORDER = 4.5
_MAX_RULES, _MAX_TABLES = 600, 40
_PLACES_A_GLYPH = 10
NUMBER = re.compile(r"[-+−(（¥$]?[\d,.]*\d[%)）]?")


def joined(rules: Iterable[Rule], within: float = 1) -> list[Rule]:
    """Tables are drawn cell by cell. This gives each straight stretch once, in order."""
    rules = sorted(rules)
    places = snapped((rule.place for rule in rules), within)
    whole: list[Rule] = []
    for rule in sorted(one._replace(place=places[one.place]) for one in rules):
        if whole and whole[-1].place == rule.place and rule.start <= whole[-1].end + SNAP:
            whole[-1] = whole[-1]._replace(end=max(rule.end, whole[-1].end))
        else:
            whole.append(rule)
    return [rule for rule in whole if rule.end - rule.start > 2 * SNAP]


def snapped(values: Iterable[float], within: float = _DOUBLE_BORDER) -> dict[float, float]:
    """Maps each value to the least of those near it."""
    least: dict[float, float] = {}
    anchor = -np.inf
    for value in sorted(set(values)):
        anchor = least[value] = anchor if value - anchor <= within else value
    return least


def take_tables(
    glyphs: list[Glyph], across: list[Rule], down: list[Rule], page: int, marks: Collection[str]
) -> tuple[list[Glyph], list[tuple[Glyph, Grid]]]:
    """The glyphs outside any table, and each table with its first glyph."""
    tables = []
    for frame in _frames(across, down):
        if frame.places > 200 + _PLACES_A_GLYPH * len(glyphs):  # Squared paper, or a drawing.
            continue
        outside, inside = frame.sort(glyphs)
        if len(inside) > 1 and len({left for _, left, _, _ in inside}) > 1:
            boxes = [
                Box(_lines(inside.get(cell, []), page, marks), *frame.sides(cell), cell[0], cell[2])
                for cell in frame.cells
            ]
            grid = Grid(list(_with_unruled_rows(boxes)), page, frame.ys[0], frame.ys[-1])
            tables.append((next(iter(inside.values()))[0], grid))
            glyphs = outside
    return glyphs, tables


def _lines(glyphs: list[Glyph], page: int, marks: Collection[str]) -> tuple[Line, ...]:
    lines = (line_of(row, page, marks) for row in mended(rows_of(glyphs)))
    return tuple(sorted(lines, key=attrgetter("baseline")))


def _frames(across: list[Rule], down: list[Rule]) -> list["_Frame"]:
    """The sets of rules that touch each other, a table before any frame around it."""
    if not (1 < len(across) <= _MAX_RULES and 0 < len(down) <= _MAX_RULES):
        return []
    (y, left, right), (x, top, bottom) = np.array(across).T[:, :, None], np.array(down).T[:, None]
    touch = (left - SNAP <= x) & (x <= right + SNAP) & (top - SNAP <= y) & (y <= bottom + SNAP)
    frames: list[_Frame] = []
    free = touch.any(1)
    while free.any() and len(frames) < _MAX_TABLES:
        rows = new = np.arange(len(across)) == free.argmax()
        columns = np.zeros(len(down), bool)
        while new.any():
            reached = touch[new].any(0) & ~columns
            new = touch[:, reached].any(1) & ~rows
            rows, columns = rows | new, columns | reached
        free &= ~rows
        frame = _Frame(
            *(
                [rules[n] for n in np.flatnonzero(chosen)]
                for rules, chosen in ((across, rows), (down, columns))
            )
        )
        if len(frame.xs) > 2 and len(frame.ys) > 1:
            frames.append(frame)
    return sorted(frames, key=lambda frame: frame.ys[-1] - frame.ys[0])


_Cell = tuple[int, int, int, int]
"""Its row and column, and how many of each it takes."""


class _Frame:
    def __init__(self, across: list[Rule], down: list[Rule]) -> None:
        across, down = joined(across, _DOUBLE_BORDER), joined(down, _DOUBLE_BORDER)
        self._across, self._down = across, down
        self.xs, self.ys = _edges(down, across), _edges(across, down)
        self.places = (len(self.xs) - 1) * (len(self.ys) - 1)
        self.cells: list[_Cell] = []

    def sides(self, cell: _Cell) -> tuple[float, float]:
        return self.xs[cell[1]] - self.xs[0], self.xs[cell[1] + cell[3]] - self.xs[0]

    def sort(self, glyphs: list[Glyph]) -> tuple[list[Glyph], dict[_Cell, list[Glyph]]]:
        """Text that runs on over its cell's side, to be clipped there, stays with its start."""
        owners = self._owners()
        outside: list[Glyph] = []
        inside: dict[_Cell, list[Glyph]] = defaultdict(list)
        last = cell = None
        for glyph in glyphs:
            row = bisect_left(self.ys, glyph.baseline - 0.3 * glyph.size) - 1
            column = bisect_left(self.xs, (glyph.left + glyph.right) / 2) - 1
            if not (last and 0 <= row < len(self.ys) - 1 and self._runs_on(last, glyph)):
                cell = owners.get((row, column))
            (inside[cell] if cell else outside).append(glyph)
            last = glyph
        return outside, inside

    def _runs_on(self, last: Glyph, glyph: Glyph) -> bool:
        gap = (glyph.left - last.right) / glyph.size
        if abs(glyph.baseline - last.baseline) > 0.1 * glyph.size or not -0.2 < gap < 0.6:
            return False
        ruled = bisect_left(self.xs, last.right - SNAP) < bisect_right(self.xs, glyph.left + SNAP)
        return gap < 0.08 or not ruled

    def _owners(self) -> dict[tuple[int, int], _Cell]:
        lefts, tops = _walls(self._down, self.xs, self.ys), _walls(self._across, self.ys, self.xs)
        height, width = len(self.ys) - 1, len(self.xs) - 1
        owners: dict[tuple[int, int], _Cell] = {}
        for row in range(height):
            for column in range(width):
                if (row, column) in owners:
                    continue
                right, bottom = column + 1, row + 1
                while right < width and (right, row) not in lefts and (row, right) not in owners:
                    right += 1
                columns = range(column, right)
                while bottom < height and not any((bottom, one) in tops for one in columns):
                    bottom += 1
                cell = row, column, bottom - row, right - column
                self.cells.append(cell)
                owners |= {(r, c): cell for r in range(row, bottom) for c in columns}
        return owners


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Many tables are open at the sides, and end where their other rules do."""
    places = sorted({rule.place for rule in rules})
    first, last = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return (
        [first] * (first < places[0] - 3 * SNAP) + places + [last] * (last > places[-1] + 3 * SNAP)
    )


def _walls(rules: list[Rule], edges: list[float], others: Sequence[float]) -> set[tuple[int, int]]:
    """Each edge's number, with that of each row or column in which it is drawn."""
    return {
        (edge, between)
        for rule in rules
        for edge in [bisect_left(edges, rule.place)]
        for between in range(
            bisect_left(others, rule.start - SNAP), bisect_right(others, rule.end + SNAP) - 1
        )
    }


def _with_unruled_rows(boxes: list[Box]) -> Iterator[Box]:
    """Cuts a row whose cells are level lists, one of them of numbers, into a row for each line."""
    added, merged = 0, any(box.rows > 1 for box in boxes)
    for _, group in groupby(boxes, attrgetter("row")):
        row = list(group)
        counts = {len(box.lines) for box in row}
        count = max(counts)
        if not merged and len(row) > 1 and len(counts) == 1 and count > 1 and _has_figures(row):
            for line in range(count):
                for box in row:
                    yield box._replace(lines=(box.lines[line],), row=box.row + added + line)
            added += count - 1
        else:
            yield from (box._replace(row=box.row + added) for box in row)


def _has_figures(row: list[Box]) -> bool:
    """A number that was only too long for its cell fills the cell's width."""
    return any(
        all(NUMBER.fullmatch(line.text) for line in box.lines)
        and box.lines[0].right - box.lines[0].left < box.right - box.left - 2 * box.lines[0].size
        for box in row
    )
