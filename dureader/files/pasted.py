"""The blocks of text that may hold pasted HTML, in place. An HTML parser gives no offsets."""

import re
from collections.abc import Iterator
from itertools import pairwise

from dureader.documents import Block, Kind
from dureader.files.grid import Grid, tallest
from dureader.files.plain import plain_blocks, trimmed
from dureader.files.tables.in_place import table_blocks
from dureader.text.clean import ATTRIBUTES, BLOCK_TAGS, UNSEEN, display

_TAG = re.compile(
    rf"(?=<)(?<!`)(?:{UNSEEN}|<(?P<closes>/?)(?P<name>{BLOCK_TAGS}|t[dh]){ATTRIBUTES}>)",
    re.IGNORECASE,
)
_SPANS = [re.compile(rf"\s{n}span\s?=\s?[\"']?(\d+)", re.IGNORECASE) for n in ("row", "col")]
_HEADINGS = {f"h{level}": level for level in range(1, 7)}


def pasted_blocks(text: str, start: int, end: int) -> Iterator[Block]:
    tags = list(_TAG.finditer(text, start, end))
    tables = _tables(text, tags)
    lists, opened, in_item = 0, "", False
    for tag in tags:
        if tag.start() < start:  # In a table.
            continue
        name, closes = _name(tag), bool(tag["closes"])
        if closes and name == opened and (name in _HEADINGS or name == "pre"):
            if span := _visible(text, start, tag.start()):
                yield Block(
                    Kind.CODE if name == "pre" else Kind.HEADING, *span, _HEADINGS.get(name, 0)
                )
        else:
            yield from _between(text, start, tag.start(), max(lists, 1) if in_item else 0)
        start, opened = tag.end(), "" if closes else name
        if name in ("ol", "ul"):
            lists, in_item = max(lists - 1, 0) if closes else lists + 1, False
        elif name == "li":
            in_item = not closes
        elif tag.start() in tables:
            start, blocks = tables[tag.start()]
            yield from blocks
    yield from _between(text, start, end, 0)


def _name(tag: re.Match[str]) -> str:
    return (tag["name"] or "").lower()


def _visible(text: str, start: int, end: int) -> tuple[int, int] | None:
    return trimmed(text, start, end) if start < end and display(text[start:end]) else None


def _between(text: str, start: int, end: int, depth: int) -> Iterator[Block]:
    for block in plain_blocks(text, start, end) if start < end else ():
        if block.kind != Kind.PARAGRAPH:
            yield block
        elif text[block.start] not in "<&" or _visible(text, block.start, block.end):
            yield block._replace(kind=Kind.ITEM, level=depth) if depth else block


def _tables(text: str, tags: list[re.Match[str]]) -> dict[int, tuple[int, list[Block]]]:
    """By its start, each table's end and blocks. One that lays out headings or tables is none."""
    tables, first = {}, None
    for number, tag in enumerate(tags):
        if _name(tag) == "table" and not tag["closes"]:
            first = number
        elif _name(tag) in _HEADINGS:
            first = None
        elif _name(tag) == "table" and first is not None:
            if blocks := _table(text, tags[first : number + 1]):
                tables[tags[first].start()] = tag.end(), blocks
            first = None
    return tables


def _table(text: str, tags: list[re.Match[str]]) -> list[Block]:
    grid, in_head = Grid(), False
    captions: list[Block] = []
    cells: list[Block] = []
    cell: Block | None = None
    for tag, following in pairwise(tags):
        name, opens = _name(tag), not tag["closes"]
        if name in ("td", "th", "tr", "thead", "tbody", "tfoot"):
            cell = None
            if name == "tr" and opens:
                grid.next_row()
            elif name in ("td", "th") and opens:
                spans = [found[1] if (found := one.search(tag[0])) else None for one in _SPANS]
                label = int(in_head or name == "th")
                cell = Block(Kind.CELL, tag.end(), tag.end(), label, *grid.place(*spans))
                cells.append(cell)
            elif name == "thead":
                in_head = opens
        if span := _visible(text, tag.end(), following.start()):
            if cell:
                start = cell.start if cell.end > cell.start else span[0]
                cell = cells[-1] = cell._replace(start=start, end=span[1])
            elif cells:  # Text astray between the cells would be lost.
                return []
            else:
                captions.append(Block(Kind.PARAGRAPH, *span))
    most = tallest([min(one.rows, grid.row + 1 - one.row) for one in cells])
    if all(one.row < following.row for one, following in pairwise(cells)):
        return []
    cells = [one._replace(rows=min(one.rows, most, grid.row + 1 - one.row)) for one in cells]
    return [*captions, *table_blocks(text, cells)]
