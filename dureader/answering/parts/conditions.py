"""Narrows a frame by all that a question says of its rows: names, bounds and dates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from dureader.answering.parts import arithmetic
from dureader.answering.parts.degrees import DEGREE
from dureader.answering.parts.frames import Frame, Measure
from dureader.answering.parts.selection import (
    Selection,
    key,
    measures_asked,
    measures_bounded,
    select,
)
from dureader.text.clean import fold
from dureader.text.dates import dates
from dureader.text.quantities import Band, Quantity, bands

FEW = "(?:10|[2-9两二三四五六七八九十])"
PLACE = re.compile(
    rf"第(?P<only>{FEW})(?=名|{DEGREE})|(?:前|最(?:{DEGREE})的)(?P<top>{FEW})(?!\d)[个名款种位家]?"
)
"""Places in a ranking: 第二贵, 前三名."""
_THAN = re.compile(rf"比(?![例率赛重较])(.+?)[更还]?({DEGREE})的")
_OVER_ROWS = ("list", "count", "sum", "average", "extreme")


@dataclass(frozen=True)
class Task:
    """A folded question, linked to a frame."""

    question: str
    frame: Frame
    selection: Selection
    is_bounded: bool
    """Whether a bound or a date has narrowed the rows."""
    count: Quantity | None
    """How many are bought, for a product."""


def link(operation: str, question: str, frame: Frame) -> Task | None:
    """None if the folded question says something that the frame cannot bear out."""
    rest = question
    kept: list[set[int]] = []
    for condition in (_equal, _than, _dated) if operation in _OVER_ROWS else ():
        if found := condition(rest, frame):
            rest, kept = _blanked(rest, [found[0]]), [*kept, found[1]]
    # A band or a size that the table states is a name, and not a condition.
    source = fold(frame.passage.document.text[slice(*frame.passage.reach)])
    limits = [one for one in bands(rest) if rest[one.start : one.end] not in source]
    count = arithmetic.count_in(question, source) if operation == "product" else None
    rest = _blanked(rest, [(one.start, one.end) for one in (*limits, count) if one])
    selection = select(PLACE.sub("", rest), frame)
    totals = (key(frame.text(cell)) for record in frame.totals for cell in record[:2])
    if selection.unknown or any(len(name) > 2 and name in key(question) for name in totals):
        return None
    selection.rows = [row for row in selection.rows if all(row in own for own in kept)]
    for band in limits:
        if not (measures := measures_bounded(band, question, frame, selection)):
            return None
        for measure in measures:
            if (rows := _within(band, question, frame, measure, selection.rows)) is None:
                return None
            selection.rows = rows
            if len(selection.named) > 1:
                selection.named.pop(measure.field, None)
    return Task(question, frame, selection, bool(limits or kept), count)


def _within(
    band: Band, question: str, frame: Frame, measure: Measure, rows: Sequence[int]
) -> list[int] | None:
    values = frame.values(measure, rows)
    if values is None or (not band.unit and len({one.unit for one in values.values()} - {""}) > 1):
        return None
    # In 超过5 under 金额（万元）, the 5 is in the heading's unit.
    if not band.unit and not re.search("[万亿]", question[band.start : band.end]):
        scale = frame.unit(measure.field).value
        band = replace(band, low=band.low * scale, high=band.high * scale)
    return [row for row, value in values.items() if band.holds(value)]


Condition = tuple[tuple[int, int], set[int]]
"""Where a question states it, and the records that meet it."""


def _equal(question: str, frame: Frame) -> Condition | None:
    """库存为0 and 没有库存."""
    for measure in (one for one in frame.measures if frame.labels[one.field]):
        label = re.escape(fold(frame.labels[measure.field]).partition("(")[0])
        if found := re.search(
            rf"{label}(?:为|是|等于)(\d+(?:\.\d+)?)(?=的)|没有?{label}", question
        ):
            value = Decimal(found[1] or 0)
            rows = _within(Band(value, value), "", frame, measure, range(len(frame.records)))
            return None if rows is None else (found.span(), set(rows))
    return None


def _than(question: str, frame: Frame) -> Condition | None:
    """比头灯贵的: the bound is another record's value."""
    if not (found := _THAN.search(question)):
        return None
    pivot, asked = select(found[1], frame), f"{question[: found.start()]}最{found[2]}"
    pivot.named = pivot.named or select(asked, frame).named
    measures = measures_asked(asked, frame, pivot)
    if len(pivot.rows) != 1 or pivot.unknown or len(measures) != 1:
        return None
    values = frame.values(measures[0], range(len(frame.records))) or {}
    figures = dict(zip(values, arithmetic.converted([*values.values()]) or (), strict=False))
    sign = arithmetic.direction(asked, [*values.values()], frame.labels[measures[0].field])
    if not sign or (limit := figures.get(pivot.rows[0])) is None:
        return None
    return found.span(), {row for row, one in figures.items() if sign * (one - limit) > 0}


def _dated(question: str, frame: Frame) -> Condition | None:
    """3月份, 2020年以后 and 3月到5月, in a field of dates that is named or is a ledger's."""
    asked: list[tuple[Sequence[int | None], int, int]]
    asked = [(one[:3], one.start, one.end) for one in dates(question)] or [
        ((int(year[1]), None, None), *year.span()) for year in re.finditer(r"(\d{4})年", question)
    ]
    if not asked or asked[2:]:
        return None
    (first, start, middle), (last, second, end) = asked[0], asked[-1]
    is_heading = question[start:middle] in fold(" ".join([*frame.labels, frame.passage.path]))
    if is_heading or (asked[1:] and not re.fullmatch("[-~到至]", question[middle:second])):
        return None
    named = select(question, frame).named
    fields = [
        at
        for at, label in enumerate(frame.labels)
        if dates(frame.text(frame.records[0][at]))
        and (at in named or re.fullmatch("日期|时间|月份", label) or not at)
    ]
    if len(fields) != 1:
        return None
    side = re.compile("(?:[以之]?(?:(前)|(后))|之间|期间)?").match(question, end)
    assert side
    rows = set()
    for row, text in enumerate(frame.texts(fields[0])):
        if not (own := dates(text)):
            continue
        since, until = _order(own[0][:3], first), _order(own[0][:3], last)
        if since < 0 if side[1] else since >= 0 and (side[2] or until <= 0):
            rows.add(row)
    return (start, side.end()), rows


def _order(one: Sequence[int | None], other: Sequence[int | None]) -> int:
    """Negative if the first date is earlier, by those of year, month and day that both give."""
    return next((a - b for a, b in zip(one, other, strict=True) if a and b and a != b), 0)


def _blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
