"""Finds a table's section rows, and moves each into a column from which it names its rows."""

import re
from bisect import bisect_right
from itertools import pairwise

from dureader.documents import SECTION
from dureader.files.labels import Style, is_title, label_of
from dureader.files.tables.cells import Cell, Row, is_figure, is_total

_YEAR = re.compile(r"(?:19|20)\d\d")
_SUBTOTAL = re.compile(r"[合总總][计計]$")

Sections = dict[int, int]
"""By its number among the rows, each section row's depth, from 0."""


def find_sections(rows: list[Row], body: int, width: int) -> Sections:
    """Looks from row `body` on. A section row that has another right under it is an outer one."""
    lone, reached = [], 0
    left = min(row[0].column for row in rows)
    if body < len(rows) and len(rows[body]) == 1:  # It continues no row, wherever it stands.
        left = rows[body][0].column
    last = max(number for number, row in enumerate(rows) if len(row) > 1)
    for number, row in enumerate(rows[:last]):
        cell = row[0]
        alone = len(row) == cell.rows == 1 and cell.column == left and reached <= cell.row
        is_name = alone and (not is_figure(cell) or _YEAR.fullmatch(cell.text))
        if is_name and number >= body and is_title(cell.text):
            lone.append(number)
        reached = max(reached, *(cell.row + one.rows for one in row))
    if not lone:
        return {}
    # A name with no values looks the same, so merged or announcing lines rule out the plain ones.
    found = [n for n in lone if rows[n][0].columns > max(1, width // 2)]
    found = found or _announcing(rows, body, lone)
    if not found and _divide_rows(rows, body, lone):
        found = lone
    outer = {number for number, following in pairwise(found) if following == number + 1}
    return {number: int(bool(outer) and number not in outer) for number in found}


def _style(cell: Cell) -> Style | None:
    return label.style if (label := label_of(cell.text)) else None


def _announcing(rows: list[Row], body: int, lone: list[int]) -> list[int]:
    """Those that end in a colon, or are numbered as no row with values is, from the top on."""
    of_values = {None, *(_style(row[0]) for row in rows[body:] if len(row) > 1)}
    found = [
        number
        for number in lone
        if rows[number][0].text.endswith((":", "：")) or _style(rows[number][0]) not in of_values
    ]
    return found if found[:1] == [body] else []


def _divide_rows(rows: list[Row], body: int, lone: list[int]) -> bool:
    """Whether the rows under them repeat their names, or they part the table from its top."""
    if lone[0] != body:
        above = [row[0].text for row in rows[body : lone[0]]]
        below = [row[0].text for row in rows[lone[0] + 1 : lone[0] + 1 + len(above)]]
        return len(set(above)) == len(above) and len({*above} & {*below}) > 1
    names: dict[str, int] = {}
    for number, row in enumerate(rows[body:], body):
        section = bisect_right(lone, number)
        is_named = len(row) > 1 and row[0].column <= rows[body][0].column
        if is_named and names.setdefault(row[0].text, section) != section:
            return True
    following = [rows[number + 1] for number in lone]
    return len(lone) > 1 and all(len(row) > 1 and not is_total(row[0]) for row in following)


def move_sections(rows: list[Row], sections: Sections, first: int, width: int) -> int:
    """Returns how many columns this adds at the left. Rows before `first` are titles.

    A section ends at the next one, before a total or a row numbered as it is, or with a subtotal.
    """
    depth = max(sections.values()) + 1
    last = max(number for number, row in enumerate(rows) if len(row) > 1)
    opened: list[Row] = []  # The section rows above, outermost first.
    for number, row in enumerate(rows):
        cell = row[0]
        if number in sections:
            opened = [one for one in opened if one[0].column < sections[number]]
            row[0] = cell._replace(column=sections[number], columns=1, label=SECTION)
        elif number < first and cell.columns == width:
            row[0] = cell._replace(columns=width + depth)
        else:
            row[:] = [one._replace(column=one.column + depth) for one in row]
            if number > last or (number == last and is_total(cell)):
                opened = []
            elif opened and (style := _style(opened[-1][0])) is not None and style == _style(cell):
                opened.pop()
        for one in opened:
            one[0] = one[0]._replace(rows=cell.row + 1 - one[0].row)
        if number in sections:
            opened.append(row)
        elif opened and _SUBTOTAL.search(cell.text):
            opened.pop()
    return depth
