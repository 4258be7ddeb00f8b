"""Places the cells of an HTML table, whose columns depend on the merged cells above them."""

import re
from collections.abc import Sequence

_WIDEST_CELL = 1000
"""As in browsers."""
# Each row has to step over the tall cells above it, and is then read with them as its labels.
_TALL_COLUMNS, _USUAL_ROWS = 100, 12
_COUNT = re.compile(r"\s*\+?(\d{1,9})")


class Grid:
    def __init__(self) -> None:
        self.row = -1
        self._column = 0
        self._reaching: dict[int, tuple[int, int]] = {}
        """By its first column, the row and the column at which a tall cell stops."""

    def next_row(self) -> None:
        self.row += 1
        self._column = 0

    def place(self, rowspan: str | None, colspan: str | None) -> tuple[int, int, int, int]:
        """The next cell's row, column, rows and columns. Its rows may pass the table's end."""
        self.row = max(self.row, 0)
        while (above := self._reaching.get(self._column)) and above[0] > self.row:
            self._column = above[1]
        column, rows = self._column, count(rowspan, 1) or 10**9  # 0 means to the end.
        columns = min(count(colspan, 1) or 1, _WIDEST_CELL)
        rows = rows if column < _TALL_COLUMNS else min(rows, _USUAL_ROWS)
        self._column += columns
        if rows > 1:
            self._reaching[column] = self.row + rows, self._column
        return self.row, column, rows, columns


def tallest(heights: Sequence[int]) -> int:
    """How many rows a cell may reach, so that a table's area stays in proportion to its cells."""
    return max(heights, default=1) if sum(heights) <= _USUAL_ROWS * len(heights) else _USUAL_ROWS


def count(attribute: str | None, default: int) -> int:
    found = _COUNT.match(attribute) if attribute else None
    return int(found[1]) if found else default
