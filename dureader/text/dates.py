"""Days and months of the calendar, however they are written: 八月六日, 8月6号, 2025/8/6."""

import re
from typing import NamedTuple

from dureader.text.clean import fold

_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")
_SMALL = r"\d{1,2}|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九]"
_WORDED = re.compile(
    r"(?<![\d一二三四五六七八九十])(?:(?P<year>[12一二][\d〇零一二三四五六七八九]{3}) ?年 ?)?"
    rf"(?P<month>{_SMALL}) ?月(?: ?(?P<day>{_SMALL}) ?[日号]"
    rf"|(?P<bare>\d{{1,2}})(?=$|[\s的是有?,])|份)?"
)
_WITH_YEAR = re.compile(
    r"(?<![\d./-])(?P<year>(?:19|20)\d\d)(?P<mark>[-/.])(?P<month>\d\d?)"
    r"(?:(?P=mark)(?P<day>\d\d?)|(?<=[-/]\d\d)|(?<=[-/]\d))(?![\d/]|[.-]\d)"
)
_WITHOUT_YEAR = re.compile(
    r"(?<![\da-z./-])(?P<month>\d\d?)(?:/|[-.](?=\d\d?[日号])|(?<=0\d)-)(?P<day>\d\d?)(?![\d/]|[.-]\d)[日号]?"
)


class Date(NamedTuple):
    year: int | None
    month: int
    day: int | None
    start: int
    month_start: int
    """Where the year's part ends."""
    end: int

    def agrees_with(self, other: "Date") -> bool:
        """Whether both are one day, or one month. A missing year agrees with any."""
        years = {self.year, other.year} - {None}
        return (self.month, self.day) == (other.month, other.day) and len(years) < 2


def dates(text: str) -> list[Date]:
    """Every date in a text, in order. The month always stands before the day.

    >>> [one[:3] for one in dates("八月六日至2025/9/1")]
    [(None, 8, 6), (2025, 9, 1)]
    """
    folded, found = fold(text), []
    for pattern in (_WORDED, _WITH_YEAR, _WITHOUT_YEAR):
        for match in pattern.finditer(folded):
            parts = match.groupdict()
            year, month = _number(parts.get("year")), _number(parts["month"])
            day = _number(parts["day"] or parts.get("bare"))
            if month and month <= 12 and (day is None or 1 <= day <= 31):
                found.append(
                    Date(year, month, day, match.start(), match.start("month"), match.end())
                )
    return sorted(found, key=lambda one: one.start)


def _number(written: str | None) -> int | None:
    if written is None:
        return None
    tens, ten, ones = written.translate(_DIGITS).partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(tens)
