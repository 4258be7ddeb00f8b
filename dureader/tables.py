"""A table's grid, and the labels that give each cell its meaning."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

from dureader.documents import Block, Document, Kind

_MAX_HEAD_ROWS = 4
# Of a larger table, a question looks only at the head and at the blocks around the row it found.
_HEAD_BLOCKS, _NEAR_BLOCKS = 600, 1500


class Table:
    def __init__(self, document: Document, blocks: Sequence[Block]) -> None:
        """`blocks` are the table's own block, then all or some of its rows and cells."""
        self.document, self.block = document, blocks[0]
        self.cells = [block for block in blocks if block.kind == Kind.CELL]
        self.rows: dict[int, list[Block]] = {cell.row: [] for cell in self.cells}
        """The cells that reach into each row, from left to right."""
        numbers = list(self.rows)
        for cell in self.cells:
            first, stop = (bisect_left(numbers, cell.row + rows) for rows in (0, cell.rows))
            for number in numbers[first:stop]:
                self.rows[number].append(cell)
        for row in self.rows.values():
            row.sort(key=attrgetter("column"))

    @classmethod
    def around(cls, document: Document, start: int, offset: int) -> "Table":
        """The table that begins at `start`, as far as it bears on the row at `offset`."""
        blocks, key = document.blocks, attrgetter("start")
        first = bisect_left(blocks, start, key=key)
        while blocks[first].kind != Kind.TABLE:
            first += 1
        stop = bisect_left(blocks, blocks[first].end + 1, key=key)
        at, head = bisect_left(blocks, offset, key=key), min(first + _HEAD_BLOCKS, stop)
        near = blocks[max(head, at - _NEAR_BLOCKS) : min(at + _NEAR_BLOCKS, stop)]
        return cls(document, [*blocks[first:head], *near])

    def text(self, cell: Block) -> str:
        return self.document.text[cell.start : cell.end]

    def is_marked(self, row: int) -> bool:
        """Whether the file says that the row holds only labels."""
        return all(cell.level for cell in self.rows[row] if cell.end > cell.start)

    @cached_property
    def head(self) -> list[int]:
        """The rows that label the columns. Two unmarked columns are names and their values."""
        head: list[int] = []
        for number, row in list(self.rows.items())[: min(_MAX_HEAD_ROWS, len(self.rows) - 1)]:
            above = self.rows[head[-1]] if head else []
            filled = sum(cell.end > cell.start for cell in above)
            if head:
                splits = any(cell.columns > 1 for cell in above) and len(row) > len(above)
                belongs = splits or filled == 1 < self.block.columns - 1
            else:
                belongs = self.block.columns > 2
            if not (belongs or self.is_marked(number)):
                break
            head.append(number)
        return head

    @cached_property
    def _head_cells(self) -> dict[int, list[Block]]:
        columns = sorted({cell.column for cell in self.cells})
        found: dict[int, list[Block]] = {column: [] for column in columns}
        for cell in self.cells:
            if cell.row in self.head and cell.end > cell.start:
                first, stop = (bisect_left(columns, cell.column + n) for n in (0, cell.columns))
                for column in columns[first:stop]:
                    found[column].append(cell)
        return found

    def column_labels(self, cell: Block) -> list[Block]:
        """The cells of the head above `cell`, outermost first, without a title over them all."""
        return [
            label
            for label in self._head_cells[cell.column]
            if label.row < cell.row and not label.columns == self.block.columns > 1
        ]
