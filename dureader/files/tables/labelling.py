"""Rewrites a table with the merged cells that its layout implies.

A title reaches over every column, and a group's label over the gaps after it. A name reaches down
over the blanks under it. A section row moves into a column of its own at the left, from where it
reaches down its section.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dureader.documents import LABEL
from dureader.files.tables.cells import (
    Cell,
    Row,
    among_figures,
    filled_rows,
    has_figures,
    is_figure,
    is_label,
    is_total,
    labels_figures,
    replaces_figure,
)
from dureader.files.tables.sections import Sections, find_sections, move_sections

_NAME_COLUMNS = 4
_DITTO = ("同上", "〃")
_SECTION_NUMBER = re.compile(
    r"[(（]?[一二三四五六七八九十]{1,3}[)）、.]?|第.{1,3}(?:部分|[类類组組])"
)


class Labelled(NamedTuple):
    cells: list[Cell]
    uncertain: set[int]
    """The rows that may not have the right labels."""


def labelled(cells: Sequence[Cell]) -> Labelled:
    before = filled_rows(cells)
    width = max((cell.column + cell.columns for cell in cells), default=0)
    rows = [_as_one_line(*pair, width) for pair in pairwise([*before, []])]
    _merge_dittos(rows)
    first = next((number for number, row in enumerate(rows) if len(row) > 1), None)
    if first is None or len(rows) < 2:
        return Labelled(list(cells), set())
    body = _read_head(rows, first, width)
    sections = find_sections(rows, body, width)
    uncertain = _carry_names(rows, body, sections) | _under_doubtful_head(rows, body)
    if rows == before and not sections:
        return Labelled(list(cells), uncertain)
    empty = _uncovered([cell for cell in cells if not cell.text], rows)
    if sections:
        lines = {rows[number][0].row for number in sections}
        depth = move_sections(rows, sections, first, width)
        empty = [c._replace(column=c.column + depth) for c in empty if c.row not in lines]
    return Labelled([*(cell for row in rows for cell in row), *empty], uncertain)


def _as_one_line(row: Row, below: Row, width: int) -> Row:
    """Merges a row that only holds a title: repeated in each cell, or with its number apart."""
    first, last = row[0], row[-1]
    if len(row) == 1 or width < 3 or len(below) < 2 or first.rows * last.rows > 1:
        return list(row)
    if len(row) == width and first.text == last.text and len({cell.text for cell in row}) == 1:
        is_title, text = not (is_figure(first) or replaces_figure(first)), first.text
    else:
        is_title = len(row) == 2 and bool(_SECTION_NUMBER.fullmatch(first.text))
        is_title = is_title and not is_figure(last) and not _is_numbered_alike(first, below[0])
        text = f"{first.text} {last.text}"
    if not is_title:
        return list(row)
    span = (
        first.span and last.span and (first.span[0], (first.span if len(row) > 2 else last.span)[1])
    )
    return [first._replace(text=text, columns=width - first.column, span=span)]


def _is_numbered_alike(cell: Cell, other: Cell) -> bool:
    is_bracketed = {one.text[0] in "(（" for one in (cell, other)}
    return len(is_bracketed) == 1 and bool(_SECTION_NUMBER.fullmatch(other.text))


def _merge_dittos(rows: list[Row]) -> None:
    """A cell that says 同上 gives its place to the cell above it."""
    above: dict[int, tuple[Row, int]] = {}  # By column, the last cell's row and position.
    for number, row in enumerate(rows):
        kept: Row = []
        for cell in row:
            if cell.text in _DITTO and cell.column in above and (kept or cell is not row[-1]):
                source, at = above[cell.column]
                if source[at].row + source[at].rows == cell.row:
                    source[at] = source[at]._replace(rows=source[at].rows + cell.rows)
                    continue
            above[cell.column] = kept, len(kept)
            kept.append(cell)
        rows[number] = kept


def _read_head(rows: list[Row], first: int, width: int) -> int:
    """Merges and marks the title and the head. Returns the number of the first row under them."""
    head, below = rows[first], [row for row in rows[first + 1 : first + 6] if len(row) > 1]
    is_marked = all(cell.label for cell in head)
    if width == 2 and below and not is_marked and not has_figures(head):
        # Two columns are names and their values, unless the first row labels a list of figures.
        units = {row[1].text.lstrip("0123456789,.") for row in below}
        is_list = len(below) > len(units) == 1 and not any(is_label(row[0]) for row in below)
        is_marked = labels_figures(head[1]) or (is_list and is_label(head[0]))
        is_marked = is_marked and all(is_figure(row[1]) for row in below)
        if is_marked:
            rows[first] = head = [cell._replace(label=LABEL) for cell in head]
    for number, (cell,) in enumerate(rows[:first]):
        if cell.rows == 1 and cell.column == 0:
            rows[number] = [cell._replace(columns=width)]
    if first + 2 < len(rows) and _are_groups(*rows[first : first + 3]):
        stops = [*(cell.column for cell in head[1:]), rows[first + 1][-1].column + 1]
        rows[first] = head = [
            cell._replace(columns=max(stop - cell.column, 1))
            for cell, stop in zip(head, stops, strict=True)
        ]
        if rows[first + 1][0].column > head[0].column and head[0].columns == 1:
            head[0] = head[0]._replace(rows=rows[first + 1][0].row + 1 - head[0].row)
        return first + 2
    if not is_marked and (width == 2 or any(map(_is_amount, head))):
        return first  # It has no head.
    body, bottom = first + 1, max(cell.row + cell.rows for cell in head)
    while body < len(rows) and len(rows[body]) > 1:
        splits = any(cell.columns > 1 for cell in rows[body - 1]) and not has_figures(rows[body])
        if not (splits or rows[body][0].row < bottom or all(cell.label for cell in rows[body])):
            break
        body += 1
    return body


def _is_amount(cell: Cell) -> bool:
    """A bare number may be a year or a size that labels a column."""
    return is_figure(cell) and not cell.text.isdecimal()


def _are_groups(groups: Row, labels: Row, values: Row) -> bool:
    """Unless it is merged, a label over several columns stands over the first, with gaps after."""
    return (
        len(groups) <= len(labels)
        and not {cell.column for cell in labels} <= {cell.column for cell in groups}
        and all(cell.rows * cell.columns == 1 for cell in groups)
        and list(map(has_figures, (groups, labels, values))) == [False, False, True]
    )


def _carry_names(rows: list[Row], body: int, sections: Sections) -> set[int]:
    """Lets names reach over the blanks that open the rows below. Returns the uncertain rows."""
    left = min(row[0].column for row in rows)
    wide = [row for row in rows[body:] if len(row) > 1]
    counts = len(wide) > 1 and all(
        row[0].column == left and row[0].text == str(n) for n, row in enumerate(wide, 1)
    )
    left += counts  # The names follow a column that counts the rows.
    uncertain: set[int] = set()
    # With no rules to show a merge, a name may stand in the middle of its rows.
    is_centred = bool(wide) and wide[0][counts].column > left and has_figures(wide[0][counts:])
    reached = max((row[0].row + row[0].rows for row in rows[:body]), default=0)
    names: list[tuple[Row, int]] = []  # The cells that open the row above, by row and position.
    for number in range(body, len(rows)):
        row = rows[number]
        own = int(counts and row[0].column < left)
        if number in sections or own == len(row):
            names = []
            continue
        opening = row[own]
        if opening.column <= left:
            names, reached = [], opening.row + opening.rows
        elif reached <= opening.row:  # No merged cell names it, so the file left the name blank.
            if is_total(opening):
                names = []
                continue
            if is_centred or not names or _is_sum(rows, body, number):
                uncertain.add(opening.row)
                names = []
                continue
            if len(row) == 1:  # It may as well be a value whose own name is missing.
                uncertain.add(opening.row)
            names = [(r, n) for r, n in names if r[n].column + r[n].columns <= opening.column]
            for above, at in names:
                if at == 0 or not is_figure(above[at]):
                    above[at] = above[at]._replace(rows=opening.row + opening.rows - above[at].row)
        else:
            continue
        names += [(row, n) for n in range(own, min(len(row) - 1, _NAME_COLUMNS - len(names)))]
    return uncertain if len(uncertain) < len(wide) else set()


def _is_sum(rows: list[Row], body: int, number: int) -> bool:
    """Whether it is a last row of figures that adds up the rows above, with no word to say so."""
    row = rows[number]
    if number < len(rows) - 1 or number < body + 2 or not all(map(is_figure, row)):
        return False
    column = [c for above in rows[body:number] for c in above if c.column == row[-1].column]
    return abs(sum(map(_amount, column)) - _amount(row[-1])) < 0.011


def _amount(cell: Cell) -> float:
    found = re.search(r"-?\d+(?:\.\d+)?", cell.text.replace(",", ""))
    return float(found[0]) if found else 0.0


def _under_doubtful_head(rows: list[Row], body: int) -> set[int]:
    """The rows under a row of words, each different, that stands amid columns of figures."""
    for number in range(body + 1, len(rows) - 1):
        row = rows[number]
        if len(row) > 2 and not has_figures(row):
            words = among_figures(among_figures(row, rows[number - 1]), rows[number + 1])
            if 1 < len(words) == len({c.text for c in words}) and not any(
                map(replaces_figure, words)
            ):
                return {below[0].row for below in rows[number + 1 :]}
    return set()


def _uncovered(empty: list[Cell], rows: list[Row]) -> list[Cell]:
    """The empty cells that no merged cell reaches over."""
    by_row: dict[int, list[Cell]] = {}
    for cell in empty:
        by_row.setdefault(cell.row, []).append(cell)
    kept: list[Cell] = []
    merged: list[Cell] = []
    for row in rows:
        number = row[0].row
        merged = [cell for cell in merged if cell.row + cell.rows > number]
        merged += [cell for cell in row if cell.rows * cell.columns > 1]
        if number in by_row:
            taken = {cell.column + n for cell in merged for n in range(cell.columns)}
            kept += [cell for cell in by_row[number] if cell.column not in taken]
    return kept


def flattened(cells: Sequence[Cell]) -> str:
    """A table inside another's cell, on one line. Each value follows its column's label."""
    rows = filled_rows(labelled(cells).cells)
    labels: dict[int, str] = {}
    if len(rows) > 1 and (len(rows[0]) > 2 or all(cell.label for cell in rows[0])):
        head = rows[0]
        if not has_figures(head) and all(len(c.text) <= 20 and c.columns == 1 for c in head):
            labels, rows = {cell.column: f"{cell.text}：" for cell in head}, rows[1:]
    return "；".join(" ".join(labels.get(c.column, "") + c.text for c in row) for row in rows)
