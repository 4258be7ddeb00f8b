"""Compares the amount in a claim with the figure, limit or range that the evidence gives."""

import re
from collections.abc import Iterator

from dureader.text.numbering import number_value

_NUMBER = r"\d{1,9}(?:\.\d{1,6})?|[一二两三四五六七八九十百千]{1,7}"
_UNIT = r"\s?[个周]?(?P<unit>[a-z%℃]|(?![至到个])[\u4e00-\u9fff])"
_AMOUNT = re.compile(
    rf"(?<![a-z\d.第周期])(?:(?P<low>{_NUMBER})[^\d,;。]{{0,2}}?[至到~—-]\s?)?(?P<value>{_NUMBER}){_UNIT}"
)
_SAME_UNIT = str.maketrans("块回日名位", "元次天人人")
_AT_MOST = re.compile(
    "(?:不[得能可宜]?(?:超过|高于|多于)|最[多长高大晚迟]|[上]?限|不[满足]|未满).{0,5}$"
)
_AT_LEAST = re.compile("(?:不[得能可宜]?(?:少于|低于)|至少|最[少低短]|满|超过|达到?).{0,3}$")
_BELOW, _ABOVE = re.compile(".{0,3}?(?:以[下内]|内|为限)"), re.compile(".{0,3}?(?:以上|起)")


def compare_amounts(claim: str, text: str) -> dict[str, float]:
    """Both are folded. Only figures of the claim's unit are compared."""
    asked = [one for one in _AMOUNT.finditer(claim) if one["value"] != "一"]
    found = {relation for one in asked for relation in _relations(one, text)}
    return {
        "amount": float(bool(asked)),
        "amount_same": float("same" in found),
        "amount_other": float(found == {"other"}),
        "amount_within": float("within" in found and "beyond" not in found),
        "amount_beyond": float("beyond" in found and "within" not in found),
    }


def _relations(asked: re.Match[str], text: str) -> Iterator[str]:
    value, unit = _value(asked["value"]), asked["unit"].translate(_SAME_UNIT)
    for given in _AMOUNT.finditer(text):
        if given["unit"].translate(_SAME_UNIT) != unit:
            continue
        figure, before = _value(given["value"]), text[max(given.start() - 10, 0) : given.start()]
        if given["low"]:
            yield "within" if _value(given["low"]) <= value <= figure else "beyond"
        elif value == figure:
            yield "same"
        elif _AT_MOST.search(before) or _BELOW.match(text, given.end()):
            yield "within" if value < figure else "beyond"
        elif _AT_LEAST.search(before) or _ABOVE.match(text, given.end()):
            yield "within" if value > figure else "beyond"
        else:
            yield "other"


def _value(numeral: str) -> float:
    return float(numeral) if numeral[0].isdecimal() else number_value(numeral)
