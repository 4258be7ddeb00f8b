"""Finds the tables that have no rules between their columns, by the gaps that their lines share."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter, itemgetter

from dureader.files.layout.page import Box, Grid, Line, Page, Rule
from dureader.files.layout.ruled import NUMBER
from dureader.files.lines import SENTENCE_END

_MAX_COLUMNS = 40
_COLUMN = 100
"""A column's width in a table whose sides are not drawn. Only their order counts."""

Span = tuple[float, float]


class _Band:
    """Pieces of text that overlap in height: a line, or cells that are centred on each other."""

    def __init__(self, line: Line) -> None:
        self.lines, self.top, self.bottom, self.size = [line], line.top, line.bottom, line.size

    def close(self) -> None:
        self.pieces = [part for line in self.lines for part in line.parts or (line,)]
        self.spans = _merged([(piece.left, piece.right) for piece in self.pieces], self.size)
        is_code = all(line.monospaced for line in self.lines)
        self.is_apart = is_code or self.lines[0].bulleted or len(self.spans) > _MAX_COLUMNS


def with_aligned_tables(items: list[Line | Grid], page: Page) -> list[Line | Grid]:
    """The items of one of the page's columns, with a table in the place of its first line."""
    tables: dict[Line | Grid, Grid] = {}
    lines = [item for item in items if isinstance(item, Line)]
    for bands, columns in _regions(_bands(lines), page.across):
        if grid := _grid(bands, columns, page):
            tables |= {line: grid for band in bands for line in band.lines}
    return list(dict.fromkeys(tables.get(item, item) for item in items))


def _bands(lines: list[Line]) -> list[_Band]:
    bands: list[_Band] = []
    for line in sorted(lines, key=attrgetter("baseline")):
        if bands and line.top < bands[-1].bottom - 0.04 * line.size:
            bands[-1].lines.append(line)
            bands[-1].bottom = max(bands[-1].bottom, line.bottom)
        else:
            bands.append(_Band(line))
    for band in bands:
        band.close()
    return bands


def _merged(spans: list[Span], size: float) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted(spans):
        if merged and left < merged[-1][1] + 0.4 * size:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _covered(columns: Sequence[Span], left: float, right: float) -> range:
    first = bisect_right(columns, left, key=itemgetter(1))
    return range(first, bisect_left(columns, right, key=itemgetter(0)))


def _with(columns: list[Span], band: _Band) -> list[Span] | None:
    """The columns widened by a band, or None if it closes a gap between them or in itself."""
    wider = _merged(columns + band.spans, band.size)
    for spans in (columns, band.spans):
        if len({_covered(wider, *span).start for span in spans}) < len(spans):
            return None
    return wider if len(wider) <= _MAX_COLUMNS and not band.is_apart else None


def _rules_between(rules: list[Rule], above: _Band, below: _Band) -> list[Rule]:
    """Those as wide as a table, and so no underlines."""
    first, stop = (bisect_left(rules, (y,)) for y in (above.bottom - 1, below.top + 1))
    left, right = max(above.spans[0][0], below.spans[0][0]), below.spans[-1][1]
    return [
        r for r in rules[first : min(stop, first + 9)] if r.start < left + 2 and r.end > right + 1
    ]


def _regions(bands: list[_Band], rules: list[Rule]) -> Iterator[tuple[list[_Band], list[Span]]]:
    start = done = 0
    while start < len(bands):
        columns, stop = bands[start].spans, start + 1
        if len(columns) < 2 or bands[start].is_apart:
            start += 1
            continue
        end, kept = stop, columns
        while stop < len(bands) and stop - end < 12:
            above, band = bands[stop - 1], bands[stop]
            near = band.top - above.bottom < 3 * band.size and 0.8 < band.size / above.size < 1.2
            if not (near and (wider := _with(columns, band))):
                break
            columns, stop = wider, stop + 1
            if len(band.spans) > 1 or (stop == end + 1 and _hangs(above, band, kept, rules)):
                end, kept = stop, columns
        is_rest = (start == 0 or end == len(bands)) and _is_ruled_off(bands[end - 1], kept, rules)
        if sum(len(band.spans) > 1 for band in bands[start:end]) < 2 and not is_rest:
            start += 1
            continue
        while start > done and _leads(bands[start - 1], bands[start], kept, rules):
            start -= 1
        yield bands[start:end], _under_their_labels(bands[start:end], kept)
        start = done = end


def _under_their_labels(bands: list[_Band], columns: list[Span]) -> list[Span]:
    """A centred label over short cells makes no column of its own."""
    head, body = (
        {column for band in some for span in band.spans for column in _covered(columns, *span)}
        for some in (bands[:1], bands[1:])
    )
    joined = columns[:1]
    for at in range(1, len(columns)):
        pair = {at - 1, at}
        if (
            at > 1
            and pair & (head - body)
            and pair & (body - head)
            and joined[-1] == columns[at - 1]
        ):
            joined[-1] = joined[-1][0], columns[at][1]
        else:
            joined.append(columns[at])
    return joined


def _is_ruled_off(last: _Band, columns: list[Span], rules: list[Rule]) -> bool:
    """Whether a rule closes a single row, such as a page may leave of a table."""
    at = bisect_left(rules, (last.bottom - 1,))
    return any(
        rule.place < last.bottom + 1.2 * last.size
        and rule.start <= columns[0][0] + 1
        and rule.end >= columns[-1][1] - 1
        for rule in rules[at : at + 3]
    )


def _hangs(above: _Band, band: _Band, columns: list[Span], rules: list[Rule]) -> bool:
    """Whether a band of one piece ends a cell of the row above."""
    [(left, right)] = band.spans
    places = _covered(columns, left, right)
    if len(places) != 1 or _rules_between(rules, above, band):
        return False
    column = columns[places.start]
    over = [piece for piece in above.pieces if piece.left < right and left < piece.right]
    close = band.top - above.bottom < 1.1 * band.size and right < column[1] + band.size
    return close and bool(over) and (places.start > 0 or _is_full(over[-1], column))


def _leads(band: _Band, below: _Band, columns: list[Span], rules: list[Rule]) -> bool:
    """Whether a band over a table is labels that span columns, or the start of a cell."""
    if below.top - band.bottom > 1.5 * band.size or band.is_apart:
        return False
    places = [_covered(columns, *span) for span in band.spans]
    if len(places) > 1:
        return all(places) and all(a.stop <= b.start for a, b in pairwise(places))
    inside = len(places[0]) == 1 and band.spans[0][1] < columns[places[0].start][1] + band.size
    close = below.top - band.bottom < band.size and not _rules_between(rules, band, below)
    return inside and close and places[0].start > 0 and not band.pieces[0].text.startswith("单位")


def _is_full(piece: Line, column: Span) -> bool:
    """Whether it may have been wrapped. Figures, codes and single words never are."""
    is_word = piece.text.isascii() and " " not in piece.text
    fills = piece.right - piece.left > column[1] - column[0] - 2.1 * piece.size
    return fills and len(piece.text) > 1 and not (is_word or NUMBER.fullmatch(piece.text))


def _grid(bands: list[_Band], columns: list[Span], page: Page) -> Grid | None:
    placed = []
    for band in bands:
        cells: dict[range, list[Line]] = {}
        for piece in sorted(band.pieces, key=attrgetter("baseline")):
            places = _covered(columns, piece.left, piece.right)
            cells.setdefault(range(places.start, max(places.stop, places.start + 1)), []).append(
                piece
            )
        placed.append(cells)
    if _is_prose(placed, columns):
        return None
    gaps = [(below.top - above.bottom) / below.size for above, below in pairwise(bands)]
    ruled = [bool(_rules_between(page.across, *pair)) for pair in pairwise(bands)]
    tight = min(gaps, default=0) + 0.1
    spaced = any(gap > tight + 0.1 for gap in gaps[1:] or gaps)
    rows = [placed[0]]
    for cells, gap, has_rule in zip(placed[1:], gaps, ruled, strict=True):
        row = rows[-1]
        wraps = all(
            places not in row or _is_full(row[places][-1], columns[places.start])
            for places in cells
            if len(places) == 1 and places.start < len(columns)
        ) and all(len(places) == 1 for places in (*cells, *row))
        unlabelled = not all(any(places.start == 0 for places in one) for one in (row, cells))
        if sum(ruled) > 1 and not has_rule:
            goes_on = wraps and (gap < tight or unlabelled or len(cells) < len(columns))
        else:
            goes_on = wraps and not has_rule and gap < tight and (spaced or unlabelled)
        if goes_on:
            for places, lines in cells.items():
                row.setdefault(places, []).extend(lines)
        else:
            rows.append(cells)
    boxes = []
    for number, row in enumerate(rows):
        taken = {column for places in row for column in places}
        row |= {range(n, n + 1): [] for n in range(len(columns)) if n not in taken}
        for places in sorted(row, key=attrgetter("start")):
            boxes.append(
                Box(tuple(row[places]), _COLUMN * places.start, _COLUMN * places.stop, number)
            )
    return Grid(boxes, page.number, bands[0].top, bands[-1].bottom)


def _is_prose(placed: list[dict[range, list[Line]]], columns: list[Span]) -> bool:
    """Whether these are a page's own columns: all wide, and filled by sentences that run on."""
    full = [0] * len(columns)
    pieces = [(places.start, p) for cells in placed for places in cells for p in cells[places]]
    for column, piece in pieces:
        if column < len(columns) and piece.right - piece.left > 11 * piece.size:
            full[column] += _is_full(piece, columns[column]) and not SENTENCE_END.search(piece.text)
    return min(full) > 0 and sum(full) > 0.4 * len(pieces)
