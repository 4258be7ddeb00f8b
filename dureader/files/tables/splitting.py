"""Finds the tables in one grid, which may stand side by side or one under another."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dureader.files.labels import is_title
from dureader.files.tables.cells import (
    Row,
    among_figures,
    has_figures,
    is_figure,
    is_label,
    label_share,
    labels_figures,
    replaces_figure,
)

_TITLE_ROWS = 3
"""The most lines of one cell, such as a title and its unit, that go with the head under them."""

Rows = Sequence[Row]


def split_grid(rows: Rows) -> list[Rows]:
    """Each table's rows, with its title and remarks, in reading order. Cells keep their places."""
    parts = [rows]
    for cut in (_side_by_side, _stacked, _side_by_side, _stacked):
        before, parts = len(parts), [part for whole in parts for part in cut(whole)]
        if cut is _stacked and len(parts) == before:
            break
    return [part for whole in parts for part in _form(whole)]


def _form(rows: Rows) -> list[Rows]:
    """A form has several names and values in a row. Each column of such pairs becomes a table."""
    wide = [row for row in rows if len(row) > 1]
    if not wide or len(wide[0]) < 4 or any(map(is_label, wide[0][1::2])):
        return [rows]
    if any(len(row) % 2 or any(cell.rows > 1 for cell in row) for row in wide):
        return [rows]
    if min(label_share([row[at] for row in wide if len(row) > at]) for at in (0, 2)) <= 0.5:
        return [rows]
    sides: list[list[Row]] = [[] for _ in range(max(map(len, wide)) // 2)]
    for row in rows:
        for at in range(0, len(row), 2):
            pair = enumerate(row[at : at + 2])
            sides[at // 2].append([cell._replace(column=n, columns=1) for n, cell in pair])
    return [*sides]


def _side_by_side(rows: Rows) -> list[Rows]:
    wide = [number for number, row in enumerate(rows) if len(row) > 1]
    if len(wide) < 2:
        return [rows]
    body = rows[wide[0] : wide[-1] + 1]
    reach: dict[int, int] = {}
    for cell in (cell for row in body for cell in row):
        if cell.column + cell.columns > reach.get(cell.column, 0):
            reach[cell.column] = cell.column + cell.columns
    columns = sorted(reach)
    if len(columns) < 4:
        return [rows]
    # A table starts where no merged cell crosses, and has at least two columns.
    repeats, edge, last = _repeats(body, columns[0]), 0, 0
    starts: list[int] = []
    gaps: list[int] = []
    for number, column in enumerate(columns[:-1]):
        if number - last > 1 and edge <= column and (column in repeats or edge < column):
            (starts if column in repeats else gaps).append(column)
            last = number
        edge = max(edge, reach[column])
    if gaps:
        edges = sorted([*starts, *gaps])
        sides = _sides(body, edges)
        apart = zip(edges, pairwise(sides), strict=True)
        starts = [column for column, pair in apart if column in repeats or _are_apart(*pair)]
    if not starts:
        return [rows]
    # Lines over both tables belong to neither, and nor does a remark merged under both.
    top = wide[0] if body[0][0].column < starts[0] <= body[0][-1].column else 0
    stop = len(rows)
    while (
        (last_cell := rows[stop - 1][0]).column < starts[0] < last_cell.column + last_cell.columns
    ):
        stop -= 1
    return [part for part in (rows[:top], *_sides(rows[top:stop], starts), rows[stop:]) if part]


def _repeats(body: Rows, left: int) -> set[int]:
    """The columns at which the head's first label stands again, perhaps under a row of titles."""
    for above, row in pairwise([[], *body[:2]]):
        if row[0].column == left and not has_figures(row):
            again = {cell.column for cell in row if cell.text == row[0].text}
            if len(again) > 1 and all(cell.column in again for cell in above):
                return again - {left}
    return set()


def _sides(rows: Rows, starts: Sequence[int]) -> list[list[Row]]:
    sides: list[list[Row]] = [[] for _ in range(len(starts) + 1)]
    for row in rows:
        for cell in row:
            side = sides[bisect_right(starts, cell.column)]
            if not side or side[-1][0].row != cell.row:
                side.append([])
            side[-1].append(cell)
    return sides


def _are_apart(left: Rows, right: Rows) -> bool:
    """An empty column may only space one table out. A second one has its own names and extent."""
    wide = [row for row in right if len(row) > 1]
    if len(wide) < 2:
        return False
    head = next((row for row in left if len(row) > 1), left[0])
    names = [row[0] for row in wide[1:] if row[0].column == wide[0][0].column]
    if head[0].text == wide[0][0].text:
        return True
    if not names or 2 * sum(map(is_figure, names)) > len(names):
        return False
    texts = {cell.text for cell in names}
    shared = len(texts & {row[0].text for row in left})
    both_titled = len(left[0]) == len(right[0]) == 1
    ends_early = right[-1][0].row < left[-1][0].row and len(left[-1]) > 1
    unbroken = right[-1][0].row - right[0][0].row == len(right) - 1
    passes = left[0][0].row != right[0][0].row or right[-1][0].row > left[-1][0].row
    # Each side names its rows once, and ends in figures.
    figures = [row[-1] for row in (*left, *right) if len(row) > 1 and row not in (head, wide[0])]
    if len(texts) == len(names) and 4 * sum(map(is_figure, figures)) > 3 * len(figures):
        return True
    return both_titled or passes or (ends_early and unbroken) or 2 * shared >= len(texts)


def _stacked(rows: Rows) -> Iterator[Rows]:
    start = reached = 0
    head = last = None  # The numbers of this table's first and latest rows of several cells.
    has_sections = False
    for number, row in enumerate(rows):
        if len(row) > 1 or reached > row[0].row:
            if head is None or last is None:
                head = number
            elif reached <= row[0].row:
                top = _title_start(rows, last, number)
                table = start < head, has_sections
                has_body = last > head or has_figures(rows[head])
                if has_body and _starts_table(rows, head, last, top, number, *table):
                    yield rows[start:top]
                    start, head, has_sections = top, number, False
                else:
                    has_sections |= top < number
            last = number
        for cell in row:
            if cell.rows > 1:
                reached = max(reached, cell.row + cell.rows)
    yield rows[start:]


def _title_start(rows: Rows, last: int, number: int) -> int:
    """Of the lines between two rows, those after an empty row, or else from the first title on."""
    lines = range(max(last + 1, number - _TITLE_ROWS), number)
    if not lines:
        return number
    gaps = [at for at in range(last + 1, number) if _follows_gap(rows, at)]
    return next(iter(gaps or [at for at in lines if is_title(rows[at][0].text)]), number)


def _follows_gap(rows: Rows, number: int) -> bool:
    return rows[number][0].row > rows[number - 1][0].row + 1


def _starts_table(
    rows: Rows, head: int, last: int, top: int, number: int, had_title: bool, has_sections: bool
) -> bool:
    """Whether row `number` opens a new table, under a title if `top` is above it."""
    row, titled, gap = rows[number], top < number, _follows_gap(rows, top)
    if has_figures(row):
        if titled and had_title and has_figures(rows[head]):
            return True  # Lists of names and values, each under its title.
        # A head of bare years looks like figures, but its first label is the last head's.
        return (titled or gap) and row[0].text == rows[head][0].text and not is_figure(row[0])
    ahead = rows[number + 1 : number + 4]
    if not ahead:
        return False
    below = next((one for one in ahead if len(one) > 1), ahead[0])
    if all(cell.label for cell in row) and not all(cell.label for cell in rows[last]):
        return True
    if (
        len(row) > 2 - gap
        and is_label(row[0])
        and label_share(row) > (0.5 if gap else 0.7)
        and (max(label_share(rows[last]), label_share(below)) < 0.5)
    ):
        return True
    over = among_figures(row, below)
    under = among_figures(row, rows[last])
    if any(map(replaces_figure, over + under)):
        over = under = []
    if row[0].text == rows[head][0].text:
        shared = {cell.text for cell in row} & {cell.text for cell in rows[head]}
        if titled or gap or over or under or len(shared) > max(1, len(row) / 2):
            return True
    if titled:
        known = {cell.column for cell in rows[last] + rows[head]}
        is_new = any(cell.column not in known for cell in row) and rows[top][0].columns > 1
        return bool(over or is_new) or ((gap or had_title) and not has_sections)
    if gap and over and (under or len(rows[head]) < len(row) > len(rows[last])):
        return True
    if not over or len({cell.text for cell in row}) < len(row):
        return False
    if row[0].column == rows[head][0].column > below[0].column:  # Both heads have a blank corner.
        return bool(under) and (len(over) > 1 or labels_figures(over[0]))
    if under and is_label(row[0]) and not (is_label(rows[last][0]) or is_label(below[0])):
        return is_label(rows[head][0])
    # In a list of names and values, one word amid figures is a value, whatever it looks like.
    had_head = any(map(labels_figures, rows[head])) or len(under) > 1
    return had_head and has_figures(rows[last]) and all(map(labels_figures, over))
