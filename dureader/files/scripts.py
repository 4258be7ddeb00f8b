"""Writes raised, lowered and struck-out text on one line, without making another number.

Raised digits such as ⁶ would not do beside a number, because a tokenizer's NFKC lowers them again.
"""

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import groupby
from operator import itemgetter

from dureader.text.clean import JOINER, STRUCK

_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_SIGNED = re.compile(r"[-+−]?[0-9]+|[0-9]*[-+−]")
_ONE_TERM = re.compile(r"[-+−]?\w+(?:\.\d+)?")
_PLAIN_MARK = re.compile(r"st|nd|rd|th|TM|[^\w+−-].*", re.DOTALL)


class Place(Enum):
    LINE = auto()
    ABOVE = auto()
    BELOW = auto()
    NOTE = auto()
    """The mark of a footnote."""
    FRACTION = auto()
    """What `fraction` wrote."""
    STRUCK = auto()
    """Crossed out. An old price must not run into the new one."""


Run = tuple[str, Place]


def fraction(numerator: str, denominator: str) -> Run:
    return f"{_term(numerator.strip())}/{_term(denominator.strip())}", Place.FRACTION


def struck(text: str, place: Place = Place.LINE) -> Run:
    """A run that is crossed out, and may be raised or lowered as well."""
    return on_one_line([(text, place)]), Place.STRUCK


def on_one_line(runs: Iterable[Run]) -> str:
    """Gives 10^6, m², H2O, 5[1], 1 2/3 and ~~300~~260. Neighbours in one place count as one."""
    merged = [
        ((" " if place is Place.FRACTION else "").join(text for text, _ in group), place)
        for place, group in groupby(filter(itemgetter(0), runs), itemgetter(1))
    ]
    pieces = [""]
    for (text, place), (following, _) in zip(merged, [*merged[1:], ("", None)], strict=False):
        if place is Place.STRUCK:
            first, *rest = text.split("\n")
            text = "\n".join([_crossed(first, pieces[-1]), *(_crossed(one, "") for one in rest)])
        elif place is not Place.LINE and (core := text.strip()):
            written = _written(core, place, pieces[-1][-1:].isdigit(), following[:1].isdigit())
            text = text.replace(core, written)
        pieces.append(text)
    return "".join(pieces)


def _crossed(line: str, before: str) -> str:
    """The line between marks that `STRUCK` will find after the text `before`."""
    if not (core := line.strip()):
        return line
    marked = f"~~{core.replace('~', '～')}~~"
    before += line[: line.index(core)]
    # A line break in HTML may yet be taken out.
    last = (before.rstrip() if "\n" in before[len(before.rstrip()) :] else before)[-1:]
    return line.replace(core, marked if STRUCK.match(last + marked, len(last)) else JOINER + marked)


def _written(text: str, place: Place, after_digit: bool, before_digit: bool) -> str:
    if place is Place.FRACTION:
        return " " * after_digit + text + " " * before_digit
    if place is Place.NOTE:
        return f"[{text}]" if text[0].isalnum() else text + " " * before_digit
    if _PLAIN_MARK.fullmatch(text):
        return text + " " * (before_digit and text[-1].isdigit())
    if not (after_digit or before_digit):
        if place is Place.BELOW:
            return text
        if _SIGNED.fullmatch(text):
            return text.translate(_RAISED)
    return ("^" if place is Place.ABOVE else "_") + (f"({text})" if before_digit else _term(text))


def _term(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
