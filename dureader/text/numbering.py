"""The numbers of articles, in either script."""

import re

from dureader.text.clean import fold

_DIGITS = {c: n for n, c in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
_UNITS = {"十": 10, "百": 100, "千": 1000}
_NUMBER = r"(?:\d{1,4}|[零〇一二两三四五六七八九十百千]{1,9})"

ARTICLE_NUMBER = re.compile(
    rf"第\s?(?P<number>{_NUMBER})\s?[条條](?:之(?P<added>[一二三四五六七八九十]{{1,2}}))?"
    r"|(?P<opened>第\s?)?(?P<dotted>\d{1,3}(?:[.．]\d{1,3}){1,4})(?(opened)\s?[条條])"
)


def article_key(label: str) -> str | None:
    """One spelling of an article's number: "10" for 第十条 and 第10条, "10-1" for 第十条之一."""
    if not (found := ARTICLE_NUMBER.search(fold(label))):
        return None
    numbers = filter(None, (found["number"], found["added"]))
    return found["dotted"] or "-".join(str(number_value(one)) for one in numbers)


def number_value(numeral: str) -> int:
    """Reads 120, 一百二十 and 一二〇 alike."""
    if numeral.isdecimal():
        return int(numeral)
    total = digits = 0
    for character in numeral:
        if character in _UNITS:
            total, digits = total + (digits or 1) * _UNITS[character], 0
        else:
            digits = 10 * digits + _DIGITS[character]
    return total + digits
