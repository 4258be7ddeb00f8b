"""Restates a date or a quantity as the collection writes it, or as the band that holds it."""

import re
from collections.abc import Iterator, Sequence

from dureader.documents import Kind
from dureader.query.parse import parse_query
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage
from dureader.rewriting.rewrite import Rewrite
from dureader.text.clean import fold
from dureader.text.dates import Date, dates
from dureader.text.quantities import Band, Quantity, bands, heading_unit, quantities

_PASSAGES, _AROUND_ROW = 6, 3000
_LISTED = 3
"""So many values of a kind are a list of them, from which one may be absent."""
# 第3天 is a name, 一天多少钱 asks for a rate, and 2S is a model.
_NO_AMOUNT = re.compile(r"^[第哪这那每]|(?<![十百千万])一(?![十百千万])|\d[A-Z](?![A-Za-z])|.半$")
_OPEN_ENDED = re.compile(r" ?[至到~～—前起后以之]")


def restate_value(question: str, collection: Index) -> Rewrite | None:
    """八月六日 becomes 2025/8/6, and 7公斤 becomes 5-10公斤, if the collection has those."""
    for date in dates(question):
        if rewrite := _restated_date(question, date, _dates_near(question, date, collection)):
            return rewrite
    for quantity in _asked_quantities(question):
        if rewrite := _restated_quantity(question, quantity, collection):
            return rewrite
    return None


def names_absent_value(question: str, collection: Index) -> bool:
    """Whether the collection lists dates or bands, but none for a value in the question."""
    for date in dates(question):
        near = _dates_near(question, date, collection)
        alike = {one[:3] for _, one in near if (one.day is None) == (date.day is None)}
        may_hold = (
            date.agrees_with(one if date.day else one._replace(day=None))
            or _OPEN_ENDED.match(text, one.end)
            for text, one in near
        )
        if len(alike) >= _LISTED and not any(may_hold):
            return True
    for quantity in _asked_quantities(question):
        scales = [_bands(text, quantity) for text, _ in _texts_near(question, quantity, collection)]
        is_held = any(band.holds(quantity) for scale in scales for band in scale)
        is_listed = any(len(scale) >= _LISTED for scale in scales[:1])
        if is_listed and not is_held:
            return True
    return False


def _restated_date(question: str, asked: Date, near: list[tuple[str, Date]]) -> Rewrite | None:
    same = [(text, one) for text, one in near if one.agrees_with(asked)]
    typed = fold(question[asked.start : asked.end])
    spelt = (fold(text[at : one.end]) for text, one in same for at in (one.start, one.month_start))
    if not same or typed in spelt:
        return None
    text, date = same[0]
    # A year is added only to a date in figures, and only if there is no doubt which.
    is_whole = date.year and len({one.year for _, one in same}) == 1
    if is_whole and (asked.year or "年" not in text[date.start : date.end]):
        return Rewrite(asked.start, asked.end, text[date.start : date.end], True)
    words = text[date.month_start : date.end]
    is_same = fold(words) == fold(question[asked.month_start : asked.end])
    return (
        None if is_same or words.isdigit() else Rewrite(asked.month_start, asked.end, words, True)
    )


def _dates_near(question: str, date: Date, collection: Index) -> list[tuple[str, Date]]:
    """The dates, each with its text, in what a search for the date's usual spellings finds."""
    month, day = date.month, date.day or ""
    spellings = f"{month}月{day} {month}-{day} {month:02}-{day:0>2}"
    return [
        (text, one)
        for text, _ in _texts(collection.find(parse_query(f"{question}\n{spellings}"), _PASSAGES))
        for one in dates(text)
    ]


def _asked_quantities(question: str) -> list[Quantity]:
    """Those that stand for themselves, and not in a date or as the end of a band."""
    if not (found := quantities(question)):
        return []
    others: list[Date | Band] = [*dates(question), *bands(question)]
    return [
        one
        for one in found
        if not any(other.start < one.end and one.start < other.end for other in others)
        if one.unit and not _NO_AMOUNT.search(question[max(one.start - 1, 0) : one.end + 1])
    ]


def _restated_quantity(question: str, asked: Quantity, collection: Index) -> Rewrite | None:
    for rank, (text, is_table) in enumerate(_texts_near(question, asked, collection)):
        scale = _bands(text, asked)
        equal = [
            text[one.start : one.end]
            for one in quantities(text)
            if one.unit and one.to(asked.unit) == asked.value
        ]
        typed = fold(question[asked.start : asked.end]).replace(" ", "")
        if any(typed == fold(one).replace(" ", "") for one in equal):
            return None
        if holding := [band for band in scale if band.holds(asked)]:
            # Of 满100元 and 满300元, 500元 falls under the second.
            band = min(holding, key=lambda one: (one.high - one.low, -one.low, one.high))
            # A text that the rest of the question matches less may be about something else.
            is_scale = len(scale) > 1 and (is_table or (band.high - band.low).is_finite())
            is_sure = is_scale and rank == 0
            words = text[band.start : band.end].strip()
            return Rewrite(asked.start, asked.end, words, is_sure, is_equivalent=False)
        if equal:
            return Rewrite(asked.start, asked.end, equal[0], False)
    return None


def _bands(text: str, asked: Quantity) -> list[Band]:
    """The bands that measure the same thing. One with no unit may take it from a heading."""
    unit = heading_unit(text[:200]).unit
    return [
        band
        for band in bands(text)
        if (band.unit or unit) and asked.to(band.unit or unit) is not None
    ]


def _texts_near(question: str, asked: Quantity, collection: Index) -> Iterator[tuple[str, bool]]:
    rest = f"{question[: asked.start]} {asked.unit} {question[asked.end :]}"
    return _texts(collection.find(parse_query(rest), _PASSAGES // 2))


def _texts(passages: Sequence[Passage]) -> Iterator[tuple[str, bool]]:
    """Each text, best first, and whether it is a table's. A row brings the rows around it, once."""
    seen: list[tuple[int, int, int]] = []
    for one in passages:
        if one.kind != Kind.ROW:
            yield "\n".join([*one.section, one.text]), False
        elif not any(n == one.number and start <= one.start < end for n, start, end in seen):
            start = max(one.reach[0], one.start - _AROUND_ROW)
            end = min(one.reach[1], one.end + _AROUND_ROW)
            seen.append((one.number, start, end))
            yield "\n".join([*one.section, one.document.text[start:end]]), True
