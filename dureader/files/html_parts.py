"""The lists and tables of a web page, which can be judged only once they have ended."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from dureader.documents import Kind
from dureader.files.builder import Cell
from dureader.files.grid import Grid, count
from dureader.files.numerals import spell
from dureader.files.tables.labelling import flattened

_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*([a-z-]+)")
_ELSEWHERE = re.compile(r"(?!javascript)[a-z]+:|//", re.IGNORECASE)
_SHORTEST_MENU = 3
_STYLES = {
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "a"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "A"),
    **dict.fromkeys(("i", "lower-roman"), "i"),
    **dict.fromkeys(("I", "upper-roman"), "I"),
    **dict.fromkeys(("cjk-ideographic", "simp-chinese-informal", "trad-chinese-informal"), "一"),
    **dict.fromkeys(("none", "disc", "circle", "square"), ""),
}


class Link(IntEnum):
    NONE = 0
    """Not a link, or one to another site, whose name may well be an answer."""
    SITE = 1
    PAGE = 2

    @classmethod
    def to(cls, address: str) -> "Link":
        if address.startswith("#"):
            return cls.PAGE
        return cls.NONE if not address or _ELSEWHERE.match(address) else cls.SITE


class Text(NamedTuple):
    kind: Kind
    text: str
    level: int = 0
    link: Link = Link.NONE
    """The least that can be said of all its words."""


Part = Text | list[Cell]


class List:
    def __init__(
        self, ordered: bool, attributes: Mapping[str, str], depth: int, parts: list[Part]
    ) -> None:
        self.depth = depth
        self._parts, self._first = parts, len(parts)
        styled = _LIST_STYLE.search(attributes.get("style", ""))
        style = styled[1] if styled else attributes.get("type", "")
        self._style = _STYLES.get(style, "1" if ordered else "")
        self._step = -1 if "reversed" in attributes else 1
        self._next = count(attributes.get("start"), 1)
        if self._step < 0 and "start" not in attributes:  # No number is better than a wrong one.
            self._style = ""

    def next_number(self, attributes: Mapping[str, str]) -> str:
        number = count(attributes.get("value"), self._next)
        self._next = number + self._step
        if not self._style:
            return ""
        return spell(number, self._style) + ("、" if self._style == "一" else ". ")

    def drop_if_contents(self) -> None:
        own = self._parts[self._first :]
        if len(own) > 1 and all(_link(part) == Link.PAGE for part in own):
            del self._parts[self._first :]


class Table:
    def __init__(self, for_layout: bool) -> None:
        self.grid = Grid()
        self.in_head = False
        self._for_layout = for_layout
        self._cells: list[tuple[Cell, list[Part]]] = []

    def add_cell(self, label: bool, attributes: Mapping[str, str]) -> list[Part]:
        """Where the next cell's content goes."""
        place = self.grid.place(attributes.get("rowspan"), attributes.get("colspan"))
        self._cells.append((Cell("", *place, label or self.in_head), []))
        return self._cells[-1][1]

    def parts(self) -> Iterator[Part]:
        """Rows of data as a table, and the content of rows that only lay out a page."""
        rows = [list(row) for _, row in groupby(self._cells, lambda pair: pair[0].row)]
        filled = [sum(bool(parts) for _, parts in row) for row in rows]
        is_data = not self._for_layout and max(filled, default=0) > 1
        labelled = len(rows) > 1 and all(cell.label for cell, _ in rows[0])

        def holds_data(row: list[tuple[Cell, list[Part]]]) -> bool:
            return is_data and (labelled or all(_is_value(parts, len(rows)) for _, parts in row))

        for data, group in groupby(rows, holds_data):
            own = list(group)
            cells = [pair for row in own for pair in row]
            if not data or (len(own) == 1 and sum(bool(parts) for _, parts in cells) < 2):
                yield from (part for _, parts in cells for part in parts)
                continue
            top, stop = cells[0][0].row, cells[-1][0].row + 1
            yield [
                Cell(_flat(parts), row - top, column, min(tall, stop - row), wide, label)
                for (_, row, column, tall, wide, label, _), parts in cells
            ]


def without_menus(parts: list[Part]) -> Iterator[Part]:
    """A run of bare links is a menu, unless a colon introduces it or it is all that there is."""
    introduced = False
    for linked, group in groupby(parts, lambda part: _link(part) > Link.NONE):
        run = list(group)
        if not linked or introduced or len(run) < _SHORTEST_MENU or len(run) == len(parts):
            yield from run
        introduced = isinstance(run[-1], Text) and run[-1].text.endswith(("：", ":"))


def _link(part: Part) -> Link:
    return part.link if isinstance(part, Text) and part.kind != Kind.HEADING else Link.NONE


def _is_value(parts: list[Part], rows: int) -> bool:
    texts = [part for part in parts if isinstance(part, Text)]
    if len(texts) < len(parts):
        return False
    if len(texts) > 1 and any(text.kind == Kind.HEADING for text in texts):
        return False
    return rows > 1 or (len(texts) < 2 and all(text.kind != Kind.CODE for text in texts))


def _flat(parts: list[Part]) -> str:
    return " ".join(part.text if isinstance(part, Text) else flattened(part) for part in parts)
