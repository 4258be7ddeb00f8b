"""Finds a number in a written answer that its quotes and its question do not account for."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from dureader.text.clean import fold
from dureader.text.numbers import numbers
from dureader.text.quantities import Quantity, quantities

_CODE = re.compile(r"(?<![a-z0-9])[a-z][a-z0-9]*+(?:[-_.][a-z0-9]++)*+")
_STEP_NUMBER = re.compile(r"(?m)(?:^|(?<=[。;:])) *\(?\d{1,2}[.、)](?!\d)")
_ARTICLE = re.compile(r"一(?:种|个(?![月小钟星季工]))")  # It says "a", not "one".


def unsupported(text: str, question: str, quotes: Sequence[str], labels: str = "") -> str | None:
    """The wording of the first number in `text` that cannot be accounted for, or None.

    A number may stand in the quotes or the question, in any numerals or in another unit. It may
    be the sum, difference or product of two such numbers or earlier results, or the quotes' total.
    From the `labels` of the quotes, such as their headings, it may repeat a code or a quantity.

    >>> unsupported("3个共480元，运费8元", "买3个多少钱", ["单价160元"])
    '8元'
    """
    quoted = _STEP_NUMBER.sub(" ", fold("\n".join(quotes)))
    given = f"{quoted}\n{fold(question)}"
    codes = set(_CODE.findall(f"{given}\n{fold(labels)}"))
    text = _CODE.sub(lambda code: " " if code[0] in codes else code[0], fold(text))
    text = _ARTICLE.sub(" ", _STEP_NUMBER.sub(" ", text))
    known, terms = quantities(given), quantities(quoted)
    named = {(one.value, one.unit) for one in quantities(labels) if one.unit}
    # Versions, and numerals with no unit, are numbers but not quantities.
    plain = {value for value, _ in numbers(given)}
    values = set(plain)
    plain -= {one.value for one in known}
    for one in quantities(text):
        if one.value in plain or (one.value, one.unit) in named or _is_among(one, known):
            values.add(one.value)
        elif _is_worked_out(one, known, terms):
            values.add(one.value)
            known.append(one)
        else:
            return text[one.start : one.end]
    return next((wording for value, wording in numbers(text) if value not in values), None)


def _is_among(wanted: Quantity, known: Sequence[Quantity]) -> bool:
    """两年 is 24个月, and 13天 is not 13个月. Counting words such as 个 and 台 may be exchanged."""

    def is_same(one: Quantity) -> bool:
        if (value := one.to(wanted.unit)) is not None:
            return value == wanted.value
        return one.value == wanted.value and not (_is_measure(one) and _is_measure(wanted))

    return any(map(is_same, known))


def _is_measure(one: Quantity) -> bool:
    """A Latin letter may stand for several measures: 5m is also five minutes."""
    return one.dimension != one.unit and not one.unit.isascii()


def _is_worked_out(wanted: Quantity, known: Sequence[Quantity], quoted: Sequence[Quantity]) -> bool:
    """Terms must be in units like the result's, and a factor must not."""

    def alike(some: Sequence[Quantity]) -> list[Decimal]:
        return [value for one in some if (value := one.to(wanted.unit)) is not None]

    result, terms = wanted.value, Counter(alike(known))
    factors = {
        one.value / 100 if one.unit == "%" else one.value
        for one in known
        if not (one.unit and one.dimension == wanted.dimension)
    }
    return (
        any(terms[b] > (a == b) for a in list(terms) for b in (result - a, result + a))
        or any(a and result / a in factors for a in terms)
        or result == sum(alike(quoted)) != 0
    )
