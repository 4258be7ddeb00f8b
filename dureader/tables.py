"""A table's grid, and the labels that give each cell its meaning."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

from dureader.documents import LABEL, SECTION, Block, Document, Kind

_MAX_HEAD_ROWS = 4
# Of a larger table, a question looks only at the head and at the blocks around the row it found.
_HEAD_BLOCKS, _NEAR_BLOCKS = 600, 1500
_NAMING_BLOCKS = 50_000
"""How far back it looks for the merged cells that name that row."""
_START = attrgetter("start")


class Table:
    """A cell's labels are its table's titles, the cells that reach into its row, and its head.

    Section rows and names left blank on continuing rows were made merged cells when the file was
    read (see `dureader.files.tables`), so they are among the cells that reach into a row.
    """

    def __init__(self, document: Document, blocks: Sequence[Block]) -> None:
        """`blocks` are the table's own block, then all or some of its rows and cells."""
        self.document, self.block = document, blocks[0]
        self.cells = [block for block in blocks if block.kind == Kind.CELL]
        """In reading order."""
        numbers = sorted({cell.row for cell in self.cells})
        self.rows: dict[int, list[Block]] = {number: [] for number in numbers}
        """The cells that reach into each row, from left to right."""
        for cell in self.cells:
            if cell.rows == 1:
                self.rows[cell.row].append(cell)
                continue
            first, stop = (bisect_left(numbers, cell.row + rows) for rows in (0, cell.rows))
            for number in numbers[first:stop]:
                self.rows[number].append(cell)
        for row in self.rows.values():
            row.sort(key=attrgetter("column"))
        lines = [block for block in blocks if block.kind == Kind.ROW]
        self.uncertain_rows = frozenset(line.row for line in lines if line.level)
        """Rows whose labels may be wrong or missing. Show one with its neighbours, not a cell."""
        # Tables side by side in text that was read in place share a block. Usually there is one.
        self._lefts = sorted({0, *(line.column for line in lines)})

    @classmethod
    def around(cls, document: Document, start: int, offset: int) -> "Table":
        """The table that begins at `start`, as far as it bears on the row at `offset`."""
        blocks = document.blocks
        first = bisect_left(blocks, start, key=_START)
        while blocks[first].kind != Kind.TABLE:
            first += 1
        stop = bisect_left(blocks, blocks[first].end + 1, key=_START)
        at, head = bisect_left(blocks, offset, key=_START), min(first + _HEAD_BLOCKS, stop)
        skipped = max(head, at - _NEAR_BLOCKS)
        near = blocks[skipped : min(at + _NEAR_BLOCKS, stop)]
        reaching = _reaching_over(blocks, max(head, at - _NAMING_BLOCKS), skipped, at)
        return cls(document, [*blocks[first:head], *reaching, *near])

    def text(self, cell: Block) -> str:
        return self.document.text[cell.start : cell.end]

    def row_at(self, offset: int) -> int:
        """The row of the last cell that starts at or before `offset`."""
        return self.cells[max(bisect_right(self.cells, offset, key=_START) - 1, 0)].row

    def is_marked(self, row: int) -> bool:
        """Whether the file says that the row holds only labels."""
        return all(cell.level == LABEL for cell in self.rows[row] if cell.end > cell.start)

    @cached_property
    def head(self) -> list[int]:
        """The rows of titles and column labels. Two unmarked columns are names and their values."""
        sides: dict[range, list[int]] = {}
        for number, row in self.rows.items():
            sides.setdefault(self._side(row[0]), []).append(number)
        return [number for side, rows in sides.items() for number in self._head(side, rows)]

    def titles(self, row: int) -> list[Block]:
        """The cells above the row that reach over all the columns of its table."""
        first = self.rows[row][0]
        return [
            one for one in self._head_cells[first.column] if one.row < row and self._is_title(one)
        ]

    def column_labels(self, cell: Block) -> list[Block]:
        """The cells of the head above `cell`, outermost first, without a title over them all."""
        above = self._head_cells[cell.column]
        return [one for one in above if one.row < cell.row and not self._is_title(one)]

    def _side(self, cell: Block) -> range:
        """The columns of the cell's own table."""
        at = bisect_right(self._lefts, cell.column)
        right = self._lefts[at] if at < len(self._lefts) else self.block.columns
        return range(self._lefts[at - 1], right)

    def _is_title(self, cell: Block) -> bool:
        return cell.columns > 1 and cell.columns == len(self._side(cell))

    def _head(self, side: range, numbers: list[int]) -> list[int]:
        cells = (self.rows[number] for number in numbers)
        width = len(side) - len({c.column for row in cells for c in row[:2] if c.level == SECTION})
        head: list[int] = []
        for number in numbers[: min(_MAX_HEAD_ROWS, len(numbers) - 1)]:
            row, above = self.rows[number], self.rows[head[-1]] if head else []
            if row[0].level == SECTION:
                break
            if not above or self._is_title(above[0]):
                belongs = width > 2 or self._is_title(row[0])
            else:
                splits = any(cell.columns > 1 for cell in above) and len(row) > len(above)
                belongs = splits or sum(cell.end > cell.start for cell in above) == 1 < width - 1
            if not (belongs or self.is_marked(number)):
                break
            head.append(number)
        return head

    @cached_property
    def _head_cells(self) -> dict[int, list[Block]]:
        columns, head = sorted({cell.column for cell in self.cells}), set(self.head)
        found: dict[int, list[Block]] = {column: [] for column in columns}
        for cell in self.cells:
            if cell.row in head and cell.end > cell.start:
                first, stop = (bisect_left(columns, cell.column + n) for n in (0, cell.columns))
                for column in columns[first:stop]:
                    found[column].append(cell)
        return found


def _reaching_over(blocks: Sequence[Block], first: int, stop: int, at: int) -> list[Block]:
    """The merged cells among `blocks[first:stop]` that name the row of `blocks[at]` from above."""
    if first >= stop:
        return []
    at = min(at, len(blocks) - 1)
    while blocks[at].kind != Kind.ROW:
        at -= 1
    row, edge, left = blocks[at].row, blocks[at].column, blocks[at + 1].column
    found: list[Block] = []
    # Each cell that reaches in from above starts further left than the row's own cells do.
    while left > edge and at > first:
        at -= 1
        block = blocks[at]
        if block.kind == Kind.CELL and block.column < left and block.row + block.rows > row:
            left = block.column
            found += [block] * (at < stop)
    return found[::-1]
