"""Joins a table's pages, and gives its cells their rows and columns."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from dureader.files.layout.page import Box, Grid, Line
from dureader.files.layout.ruled import NUMBER, SNAP, snapped
from dureader.files.lines import joint
from dureader.files.tables.cells import Cell

_HEAD_ROWS = 3


def text_of(lines: Sequence[Line]) -> str:
    """A cell's text. Two figures on two lines stay two, unless the first was cut."""
    pieces = [line.text for line in lines[:1]]
    for line, following in pairwise(lines):
        digits = line.text.rpartition(",")[2] if "," in line.text else "000"
        is_cut = line.text[-1] in ",." or len(digits) < 3 or following.text[0] in ",."
        is_cut = is_cut or ("." in line.text and len(following.text) == 1)
        if is_cut and NUMBER.fullmatch(line.text + following.text):
            pieces.append(following.text)
        else:
            pieces.append(joint(line.text[-1], following.text[0]) + following.text)
    return "".join(pieces)


class Joined:
    """A table, to which the following pages may add rows."""

    def __init__(self, grid: Grid) -> None:
        self.boxes, self.page = list(grid.boxes), grid.page
        self._head = _texts(grid.boxes)[:_HEAD_ROWS]
        self._last = _last_row(self.boxes, 0)

    def takes(self, grid: Grid) -> bool:
        """Adds the table that opens the next page, if it has the same columns."""
        boxes = grid.boxes
        repeated = 0
        for own, other in zip(self._head, _texts(boxes), strict=False):
            if own != other:
                break
            repeated += 1
        if any(box.row < repeated < box.row + box.rows for box in boxes):
            repeated = 0
        boxes = [box for box in boxes if box.row >= repeated]
        sides = {side for box in boxes for side in (box.left, box.right)}
        above = [self.boxes[at] for at in self._last]
        fits = all(any(abs(box.right - x) <= SNAP for x in sides) for box in above)
        fits = fits and sum(box.row == repeated for box in boxes) <= len(above)
        if grid.page != self.page + 1 or not (repeated or fits):
            return False
        self.page = grid.page
        if boxes:
            self._extend(boxes, repeated)
        return True

    def _extend(self, boxes: list[Box], first: int) -> None:
        height = max(self.boxes[at].row + self.boxes[at].rows for at in self._last)
        opening = [box for box in boxes if box.row == first]
        above = [
            next((at for at in self._last if abs(self.boxes[at].left - box.left) <= SNAP), None)
            for box in opening
        ]
        pairs = [
            (self.boxes[at], b) for at, b in zip(above, opening, strict=True) if at is not None
        ]
        is_cut = (
            len(pairs) == len(opening)
            and any(upper.lines and not lower.lines for upper, lower in pairs)
            and all(_was_wrapped(upper) for upper, lower in pairs if lower.lines)
        )
        # A page's end counts as an empty row, so that a full row of labels after it starts a table.
        height += not (first or is_cut) and len(opening) > 1 and all(box.lines for box in opening)
        start, carried, leading = len(self.boxes), [], True
        for box, at in zip(opening, above, strict=True):
            leading = leading and not box.lines  # A label that is merged over the page's end.
            if at is not None and (is_cut or leading):
                upper = self.boxes[at]
                rows = upper.rows + box.rows - is_cut
                self.boxes[at] = upper._replace(lines=upper.lines + box.lines, rows=rows)
                carried.append(at)
            else:
                self.boxes.append(box._replace(row=height))
        shift = height - first - is_cut
        self.boxes += [box._replace(row=box.row + shift) for box in boxes if box.row > first]
        self._last = _last_row(self.boxes, start, carried)

    def cells(self) -> tuple[list[Cell], dict[int, int]]:
        """Its cells, and the page of each row. A bold row among plain ones holds labels."""
        places = snapped(side for box in self.boxes for side in (box.left, box.right))
        columns = {edge: number for number, edge in enumerate(sorted(set(places.values())))}
        texts = [text_of(box.lines) for box in self.boxes]
        plain = {box.row for box in self.boxes if not all(line.bold for line in box.lines)}
        figures = {
            b.row for b, text in zip(self.boxes, texts, strict=True) if NUMBER.fullmatch(text)
        }
        rows = sorted({box.row for box in self.boxes})
        amid = zip(rows[1:], rows[2:], rows[3:], strict=False)
        heads = {row for above, row, below in amid if {above, below} <= plain} - figures
        heads |= {0} if plain else set()
        cells: list[Cell] = []
        pages: dict[int, int] = {}
        for box, text in zip(self.boxes, texts, strict=True):
            left, right = columns[places[box.left]], columns[places[box.right]]
            label = box.row in heads and box.row not in plain
            wide = max(right - left, 1)
            cells.append(Cell(text, box.row, left, box.rows, wide, label))
            if box.lines and box.rows == 1:
                pages[box.row] = min(box.lines[0].page, pages.get(box.row, box.lines[0].page))
        return cells, pages


def _texts(boxes: list[Box]) -> list[list[str]]:
    head = groupby((box for box in boxes if box.row < _HEAD_ROWS), attrgetter("row"))
    return [[text_of(box.lines) for box in row] for _, row in head]


def _last_row(boxes: list[Box], start: int, others: Sequence[int] = ()) -> list[int]:
    places = [*others, *range(start, len(boxes))]
    height = max(boxes[at].row + boxes[at].rows for at in places)
    return [at for at in places if boxes[at].row + boxes[at].rows == height]


def _was_wrapped(box: Box) -> bool:
    if not box.lines:
        return True
    last = box.lines[-1]
    return (
        last.right - last.left > box.right - box.left - 2.5 * last.size and not last.text.isascii()
    )
