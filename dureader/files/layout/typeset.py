"""Puts a page's glyphs into lines."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter
from statistics import median_high

from dureader.files.labels import label_of
from dureader.files.layout.page import Glyph, Line
from dureader.files.lines import is_wide
from dureader.files.scripts import Place, on_one_line

_BULLET = re.compile(r"[•●○■◆◇▪▫◦‣➢►▶\uf000-\uf0ff]|[–·∗](?= )")
_WIDE_GAP = 1.15
_SMALLER = 0.9
_HIGHEST = 0.72
"""How far a raised character may stand over its line, in font sizes."""
_NEIGHBOURS, _LONGEST_SCRIPT = 8, 3
_LEVELS = (0, -1, 1, -2, 2, -3, 3, -4, 4)
_LEFT = attrgetter("left")

Row = list[Glyph]


def without_repeats(glyphs: Iterable[Glyph]) -> list[Glyph]:
    """Merges glyphs that are drawn again in nearly the same place into one bold glyph."""
    kept: list[Glyph] = []
    places: dict[tuple[str, float, float], int] = {}
    for glyph in glyphs:
        text, left, right, baseline, size = glyph[:5]
        x, y = left // size, baseline // size
        near = min(0.12 * size, 0.45 * (right - left))
        columns = {(left - near) // size, (left + near) // size}
        rows = {(baseline - near) // size, (baseline + near) // size}
        for at in [places.get((text, column, row)) for column in columns for row in rows]:
            if at is not None:
                first = kept[at]
                if abs(first.left - left) < near > abs(first.baseline - baseline):
                    kept[at] = first._replace(bold=True)
                    break
        else:
            places[text, x, y] = len(kept)
            kept.append(glyph)
    return kept


def rows_of(glyphs: Iterable[Glyph]) -> list[Row]:
    """Glyphs drawn one after another on one baseline, from left to right."""
    rows: list[Row] = []
    anchor, upright = None, 0
    for glyph in glyphs:
        if anchor and _is_level(anchor, glyph, rows[-1][-1]):
            rows[-1].append(glyph)
            anchor = glyph if glyph.size >= _SMALLER * anchor.size else anchor
        elif anchor and len(rows[-1]) == 1 + upright and _is_under(anchor, glyph):
            rows[-1].append(rows[-1][0]._replace(text=glyph.text))  # Vertical writing.
            anchor, upright = glyph, upright + 1
        else:
            rows.append([glyph])
            anchor, upright = glyph, 0
    return [part for row in rows for part in _untangled(row)]


def _is_level(anchor: Glyph, glyph: Glyph, last: Glyph) -> bool:
    shift = abs(anchor.baseline - glyph.baseline)
    large, small = max(anchor.size, glyph.size), min(anchor.size, glyph.size)
    if shift < 0.3 * small:
        return True
    gap = abs(glyph.left - last.right) / large
    if gap < 0.2 and small > 0.3 * large:  # They touch, so one is raised or is in another font.
        return shift < _HIGHEST * large
    return 0.4 * large < small < _SMALLER * large and gap < 1 and shift < 0.6 * large


def _is_under(last: Glyph, glyph: Glyph) -> bool:
    step = (glyph.baseline - last.baseline) / last.size
    aligned = abs(glyph.left - last.left) < 0.2 * last.size
    return aligned and 0.8 < step < 1.1 and is_wide(glyph.text[0]) and is_wide(last.text[0])


def _untangled(row: Row) -> list[Row]:
    """Sorts a row from left to right, or splits it if it holds texts that overlap."""
    turns = [n for n in range(1, len(row)) if row[n].left < row[n - 1].left]
    if not turns:
        return [row]
    ordered = sorted(row, key=_LEFT)
    if not _collides(ordered):
        return [ordered]
    return [row[start:stop] for start, stop in pairwise([0, *turns, len(row)])]


def _collides(row: Row) -> bool:
    return any(
        one.right - other.left > 0.3 * min(one.right - one.left, other.right - other.left)
        and one.text.isalnum()
        and other.text.isalnum()
        and abs(one.baseline - other.baseline) < 0.4 * min(one.size, other.size)
        for one, other in pairwise(row)
    )


def mended(rows: Sequence[Row]) -> list[Row]:
    """Puts what was drawn out of turn, such as a link or a list's number, back into its line."""
    levels: dict[int, list[int]] = defaultdict(list)
    kept: list[Row] = []
    for row in rows:
        first, level = row[0], round(row[0].baseline / 2)
        for at in [n for near in _LEVELS for n in levels.get(level + near, ())[-_NEIGHBOURS:]]:
            other, reach = kept[at], 0.8 * first.size
            touches = other[0].left - reach < row[-1].right and first.left < other[-1].right + reach
            if (
                touches
                and len(other) < 300
                and (abs(round(other[0].baseline / 2) - level) < 2 or _fits_in(row, other))
                and not _collides(both := sorted(other + row, key=_LEFT))
            ):
                kept[at] = both
                break
        else:
            levels[level].append(len(kept))
            kept.append(row)
    return kept


def _fits_in(one: Row, other: Row) -> bool:
    """Whether the shorter row is a few raised or lowered glyphs that the longer leaves room for."""
    short, long = sorted((one, other), key=len)
    first, size = short[0], long[0].size
    left, right = first.left + 0.2 * size, short[-1].right - 0.2 * size
    return (
        len(short) <= _LONGEST_SCRIPT
        and abs(first.baseline - long[0].baseline) < _HIGHEST * size
        and any(abs(first.left - glyph.right) < 0.3 * size for glyph in long)
        and not any(glyph.left < right and left < glyph.right for glyph in long)
    )


def note_marks(rows: Iterable[Row]) -> set[str]:
    """The raised marks with which footnotes begin."""
    marks = set()
    for row in rows:
        places = _places(row[:12])
        if places[0] is Place.ABOVE and Place.LINE in places:
            marks.add("".join(glyph.text for glyph in row[: places.index(Place.LINE)]))
    return marks


def line_of(
    row: Row, page: int, marks: Collection[str] = (), dots: Sequence[tuple[float, float]] = ()
) -> Line:
    """Writes a row as text. `marks` are the page's footnote marks, and `dots` its bullets.

    Each dot is (y, x), and they are sorted.
    """
    start = row[0].text + " " * (len(row) > 1 and row[1].left - row[0].right > 0.2 * row[0].size)
    bulleted = len(row) > 1 and bool(_BULLET.match(start))
    if bulleted and row[0].text in "○●■" and any(glyph.text in "○●■□" for glyph in row[1:]):
        bulleted = False  # Choices on a form.
    row = row[bulleted:]
    line = _plain(row, page, marks)
    near = bisect_left(dots, (line.top, 0))
    bulleted = bulleted or any(
        y < line.baseline and 0 < line.left - x < 2 * line.size
        for y, x in dots[near : near + _NEIGHBOURS]
    )
    cuts = [n for n in range(1, len(row)) if row[n].left - row[n - 1].right > _WIDE_GAP * line.size]
    parts = [_plain(row[a:b], page, marks) for a, b in pairwise([0, *cuts, len(row)]) if cuts]
    if parts and _is_spaced_out(parts):
        parts = []
    return replace(line, bulleted=bulleted, parts=tuple(parts)) if parts or bulleted else line


def _is_spaced_out(parts: list[Line]) -> bool:
    """Whether the gaps only follow a number or space out a title, as in 总　　则."""
    label = label_of(parts[0].text)
    numbered = label is not None and label.length >= len(parts[0].text)
    rest = parts[numbered:]
    if len(rest) == 1:
        return rest[0].left - parts[0].right < 3 * rest[0].size
    close = all(b.left - a.right < 2.6 * a.size for a, b in pairwise(rest))
    return close and len(rest) == 2 and all(len(p.text) == 1 and is_wide(p.text) for p in rest)


def _places(row: Row) -> list[Place]:
    largest = max(glyph.size for glyph in row)
    baseline = median_high([g.baseline for g in row if g.size > _SMALLER * largest])

    def place(glyph: Glyph) -> Place:
        shift = (glyph.baseline - baseline) / largest
        if (
            glyph.size > _SMALLER * largest
        ):  # At full size, only a figure counts as raised or lowered.
            moved = abs(shift) >= 0.3 and glyph.text in "0123456789+-−"
        else:
            moved = not -0.18 < shift < 0.08 and glyph.text not in "，。、"
        return (Place.ABOVE if shift < 0 else Place.BELOW) if moved else Place.LINE

    return [Place.LINE if glyph.baseline == baseline else place(glyph) for glyph in row]


def _plain(row: Row, page: int, marks: Collection[str]) -> Line:
    size = median_high(glyph.size for glyph in row)
    latin = [glyph for glyph in row if glyph.text.isascii()]
    monospaced = row[0].monospaced and all(glyph.monospaced for glyph in latin)
    gaps = [(glyph.left - before.right) / size for before, glyph in pairwise(row)]
    # Justifying widens most gaps. Short words have many spaces too, but not between their letters.
    slack = tracking = 0.0
    if len(gaps) > 5 and not (monospaced and len(latin) == len(row)):
        ordered = sorted(gaps)
        slack, tracking = (max(ordered[len(gaps) * n // 12], 0) for n in (8, 3))
    places = [
        Place.STRUCK if glyph.struck else place
        for glyph, place in zip(row, _places(row), strict=True)
    ]
    runs: list[tuple[list[str], Place]] = [([row[0].text], places[0])]
    for (before, glyph), gap, place in zip(pairwise(row), gaps, places[1:], strict=True):
        if glyph.after_space or gap > _WIDE_GAP:
            spaced = True
        elif is_wide(before.text[-1]) or is_wide(glyph.text[0]):
            # Word processors set up to a quarter of a character around Latin words unasked.
            spaced = gap > min(0.27 + 3 * slack, 0.8 + slack)
        else:
            spaced = gap - tracking > (0.05 if glyph.after_gap else 0.4) or gap > 0.8
        if place is not runs[-1][1]:
            runs.append(([], place))
        runs[-1][0].append(" " * spaced + glyph.text)
    texts = ["".join(pieces) for pieces, _ in runs]
    text = on_one_line(
        (text, Place.NOTE if place is Place.ABOVE and _is_mark(text, before, marks) else place)
        for text, before, (_, place) in zip(texts, ["", *texts], runs, strict=False)
    )
    words = [glyph for glyph in row if glyph.text.isalpha()] or row
    bold = all(glyph.bold for glyph in words)
    baseline = median_high(glyph.baseline for glyph in row)
    return Line(text, page, row[0].left, row[-1].right, baseline, size, bold, monospaced)


def _is_mark(text: str, before: str, marks: Collection[str]) -> bool:
    """The 2 of m² is no note's mark, though the page has a second note."""
    return text.strip() in marks and not (before[-1:].isascii() and before[-1:].isalpha())
