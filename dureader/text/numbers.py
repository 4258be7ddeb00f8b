"""The numbers in a text, by value: 1,500 and １５００ and 一千五 are one number."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

from dureader.text.clean import fold

_FORMAL = str.maketrans("壹贰叁肆伍陆柒捌玖拾佰仟〇两", "一二三四五六七八九十百千零二")
_DIGITS = str.maketrans("零一二三四五六七八九点", "0123456789.")
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_DIGIT = "零〇一二两三四五六七八九壹贰叁肆伍陆柒捌玖"
_UNIT = "十百千万亿拾佰仟"
# Any numeral outside these words counts, since a missed number is worse than a refused answer.
_WORDS = (
    "[百千]分之|一(?:般|定|些|样|起|致|旦|直|切|律|下|并|同|经|边|共|方面|系列)|进一步"
    "|(?<!分)之一|[统唯同逐单任每]一|(?<![\\d一二两三四五六七八九十])(?:万一|十分(?![钟之])|千万(?=[不别要]))"
    "|零[件售食钱部]|半[径导]|两者"
)
_NUMBER = re.compile(
    rf"(?:{_WORDS})|(?P<dotted>\d+(?:\.\d+){{2,}})|(?P<half>半)"
    r"|(?P<minus>[-−]|零下|负)?(?P<number>"
    r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:[百千]?[万亿]+|千(?![克米瓦卡焦])|百(?!分))?"
    rf"|[{_DIGIT}{_UNIT}]+(?:点[{_DIGIT}]+(?![十刻分])[万亿]*)?(?<!千(?=[克米瓦卡焦])))"
)
_ALSO_WORDS = frozenset("陆伍拾肆百千万亿")
_COUNTED = re.compile("[元圆年月日天个次倍人份]")
_JOINS = re.compile(r"(?:[a-z]|含\)|\d\D{0,3})$")
_PART = re.compile(r"([\d.]*)([十百千万亿]?)")


def numbers(text: str) -> Iterator[tuple[Decimal | str, str]]:
    """Each number's value, and its wording. A version such as 1.2.3 is its own value."""
    # Otherwise 10⁶ would become 106.
    apart = "".join(f" {c} " if unicodedata.category(c) == "No" else c for c in text)
    text = fold(unicodedata.normalize("NFKC", apart))
    for value, start, end in numbers_at(text):
        yield value, text[start:end]


def numbers_at(folded: str) -> Iterator[tuple[Decimal | str, int, int]]:
    for found in _NUMBER.finditer(folded):
        (start, end), numeral = found.span(), found["number"]
        if found["dotted"] or found["half"]:
            yield found["dotted"] or Decimal("0.5"), start, end
        elif numeral and (numeral not in _ALSO_WORDS or _COUNTED.match(folded, end)):
            hyphen = found["minus"] == "-" and _JOINS.search(folded[max(start - 4, 0) : start])
            sign = -1 if found["minus"] and not hyphen else 1
            yield sign * _value(numeral), start + bool(hyphen), end


def _value(numeral: str) -> Decimal:
    spelt = numeral.replace(",", "").translate(_FORMAL).translate(_DIGITS)
    if "." in spelt and (whole := spelt.partition(".")[0]) and not whole.isdecimal():
        spelt = f"{_value(whole):f}{spelt[len(whole) :]}"
    last = 1
    groups: list[tuple[Decimal, int]] = []
    for digits, name in _PART.findall(spelt)[:-1]:
        unit = _UNITS.get(name, 1)
        if not name and len(digits) == 1 and last > 10:  # 两万五
            unit = last // 10
        # A unit multiplies the smaller ones before it, as 万 does in 三百二十万.
        count = Decimal(digits or 0)
        while groups and groups[-1][1] < unit:
            count += groups.pop()[0]
        groups.append(((count or (0 if digits else 1)) * Decimal(unit), unit))
        last = unit
    return sum((value for value, _ in groups), Decimal(0))
