"""Reads a table in text that must stay as it is, such as a string that a caller gives."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from dureader.documents import Block, Kind
from dureader.files.tables.cells import Cell, compact, filled_rows
from dureader.files.tables.labelling import Labelled, labelled
from dureader.files.tables.splitting import split_grid
from dureader.text.clean import display


def table_blocks(text: str, grid: Iterable[Block]) -> list[Block]:
    """The tables that these cells make, without the rows that have no text."""
    cells = [
        Cell(_shown(text[start:end]), row, column, rows, columns, level, (start, end))
        for _, start, end, level, row, column, rows, columns in grid
    ]
    parts = split_grid(filled_rows(cells))
    if len(parts) == 1:
        return _blocks(labelled(cells))
    tables = [_blocks(labelled(compact(part))) for part in parts]
    tables.sort(key=lambda blocks: blocks[0].start)
    groups = [[tables[0]]]
    end = tables[0][0].end
    for blocks in tables[1:]:
        if blocks[0].start >= end:
            groups.append([])
        groups[-1].append(blocks)
        end = max(end, blocks[0].end)
    return [block for group in groups for block in _interleaved(group)]


def _shown(text: str) -> str:
    return (display(text) or text) if "<" in text or "&" in text else text


def _blocks(table: Labelled) -> list[Block]:
    placed = sorted((cell for cell in table.cells if cell.span), key=attrgetter("row", "column"))
    rows = (list(row) for _, row in groupby(placed, attrgetter("row")))
    inside: list[Block] = []
    top = None
    for row in (row for row in rows if any(cell.text for cell in row)):
        top = row[0].row if top is None else top
        cells = [
            Block(Kind.CELL, *cell.span, int(cell.label), cell.row - top, *cell[2:5])
            for cell in row
            if cell.span
        ]
        level = int(row[0].row in table.uncertain)
        inside += [Block(Kind.ROW, cells[0].start, cells[-1].end, level, cells[0].row), *cells]
    return _with_table(inside) if inside else []


def _with_table(inside: list[Block]) -> list[Block]:
    height = max(block.row + block.rows for block in inside)
    width = max(block.column + block.columns for block in inside)
    return [Block(Kind.TABLE, inside[0].start, inside[-1].end, rows=height, columns=width), *inside]


def _interleaved(tables: list[list[Block]]) -> list[Block]:
    """Tables that share their lines become one, in which each has rows and columns of its own."""
    if len(tables) == 1:
        return tables[0]
    rows: list[list[Block]] = []
    top = left = 0
    for table, *inside in tables:
        for block in inside:
            if block.kind == Kind.ROW:
                rows.append([])
            rows[-1].append(block._replace(row=block.row + top, column=block.column + left))
        top, left = top + table.rows, left + table.columns
    rows.sort(key=lambda row: row[0].start)
    return _with_table([block for row in rows for block in row])
