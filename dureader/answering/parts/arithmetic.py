"""The operations themselves, on named quantities. Each gives None rather than a guess."""

import re
from collections.abc import Sequence
from decimal import Decimal

from dureader.answering.parts.degrees import degree_in
from dureader.answering.parts.whole import Whole
from dureader.records import Computed
from dureader.text.quantities import Quantity, quantities

_COUNTERS = frozenset("个件台套张只本份支把辆条间") | {""}
"""One of these may stand for another, or for a pack: 3个 of what is sold by the 瓶."""
_PACKS = frozenset("箱包瓶盒袋杯")
_PEOPLE = frozenset(("人", "位", "名", "个人"))
_SCALES = {1000: "千", 10**4: "万", 10**6: "百万", 10**7: "千万", 10**8: "亿"}
_RELATIVE = re.compile("倍|百分[之比]|%|[增降涨]幅|增长率|占|比例")
_ONE = Quantity(Decimal(1))


def converted(values: Sequence[Quantity]) -> list[Decimal] | None:
    """In the unit of the first. A bare number among several units could be in any of them."""
    units, unit = {one.unit for one in values}, unit_of(values)
    figures = [one.to(unit) for one in values]
    if not values or None in figures or ("" in units and len(units) > 2):
        return None
    return [one for one in figures if one is not None]


def unit_of(values: Sequence[Quantity]) -> str:
    return next((one.unit for one in values if one.unit), "")


def direction(question: str, values: Sequence[Quantity], label: str = "") -> int | None:
    """1 if the folded question asks for the greater of these values, and -1 for the lesser."""
    if not (degree := degree_in(question)):
        return None
    dimension, dimensions = Quantity(_ONE.value, unit_of(values)).dimension, degree.scale.dimensions
    if degree.scale.more == "慢" and "速" in label:
        return -degree.sign
    # The oldest person has the earliest date, and the fastest car no least time.
    is_other = dimension not in dimensions and (dimension == "date" or degree.scale.more == "慢")
    return None if is_other and dimension else degree.sign


def ranked(figures: Sequence[Decimal], sign: int, first: int = 1, last: int = 1) -> list[int]:
    """The positions of the figures that take the places from `first` to `last`, ties and all."""
    left, found = dict(enumerate(sign * one for one in figures)), []
    for place in range(1, last + 1):
        best = max(left.values(), default=0)
        tied = [n for n, one in left.items() if one == best]
        found += tied * (place >= first)
        left = {n: one for n, one in left.items() if one != best}
        if first == 1 and len(found) >= last:
            break
    return found


def combine(
    operation: str,
    question: str,
    names: Sequence[str],
    values: Sequence[Quantity],
    label: str = "",
    heading: Quantity = _ONE,
) -> Computed | None:
    """A sum, average, difference or comparison. `heading` is what the column counts in, as 万元.

    The difference in "how much dearer is A than B" is negative if A is the cheaper.
    """
    figures, unit = converted(values), unit_of(values)
    if figures is None or (unit == "date" and operation != "compare"):
        return None
    sign = direction(question, values, label)
    if operation == "compare" and sign and len(set(names)) == len(names) > 1:
        return Computed("comparison", "、".join(names[n] for n in ranked(figures, sign)))
    is_relative = _RELATIVE.search(question.replace(label, ""))
    if operation == "difference" and len(figures) == 2 and is_relative:
        return _ratio(question, figures[0], figures[1], sign)
    if operation == "difference" and len(figures) == 2:
        gap = figures[0] - figures[1]
        total = sign * gap if sign and "比" in question else abs(gap)
    elif operation in ("sum", "average"):
        total = sum(figures, Decimal(0)) / (len(figures) if operation == "average" else 1)
    else:
        return None
    return Computed(operation, written(Quantity(total, unit), heading))


def _ratio(question: str, one: Decimal, other: Decimal, sign: int | None) -> Computed | None:
    """A是B的几倍, or by what share A differs from B. 贵几倍 may mean either, so it gets None."""
    if other > 0 and re.search("是.+的(?:几|多少)倍", question):
        return Computed("ratio", written(Quantity(round(one / other, 2), "倍")))
    if other > 0 and sign and re.search("比.*(?:百分之|%)", question):
        return Computed("ratio", written(Quantity(round(sign * (one / other - 1) * 100, 2), "%")))
    return None


def product(count: Quantity, price: Quantity, per: str) -> Computed | None:
    """`per` is the unit that the price is for, or empty if the documents give none."""
    is_counted = {count.unit, per} <= _COUNTERS or (
        {count.unit, per} <= _COUNTERS | _PACKS and not (count.unit in _PACKS and per)
    )
    is_counted |= per in _PEOPLE and count.unit in {*_PEOPLE, *"个张份"}
    times = count.value if is_counted else per and count.to(per)
    if not isinstance(times, Decimal) or price.unit == "date":
        return None
    return Computed("product", written(Quantity(times * price.value, price.unit)))


def bill(orders: Sequence[Whole | None]) -> Whole | None:
    """The total of several products. None unless each was worked out, from a price of its own."""
    found = [one for one in orders if one and one.computed]
    parts = [part for one in found for part in one.parts]
    if len(found) < len(orders) or len({(p.start, p.text) for p in parts}) < len(parts):
        return None
    totals = [quantities(one.entities[0])[0] for one in found]
    computed = combine("sum", "", (), totals) if found[1:] else found[0].computed
    chance = min(one.chance for one in found)
    return Whole(parts, chance, computed, [computed.text]) if computed else None


def count_in(question: str, source: str) -> Quantity | None:
    """How much the question buys. A size that the source states is no amount. Both are folded."""
    found = [one for one in amounts(question) if is_count(one) or not states(source, question, one)]
    return found[0] if len(found) == 1 and found[0].value > 0 else None


def amounts(question: str) -> list[Quantity]:
    found = quantities(re.sub("[杯节]", "个", question))
    return [one for one in found if one.unit and one.dimension != "yuan"]


def is_count(amount: Quantity) -> bool:
    return amount.unit in _COUNTERS | _PACKS


def states(text: str, question: str, amount: Quantity) -> bool:
    return bool(re.search(rf"(?<![\d.]){re.escape(question[amount.start : amount.end])}", text))


def written(quantity: Quantity, heading: Quantity = _ONE) -> str:
    value = round(quantity.value / heading.value, 4) + 0
    unit = quantity.unit.upper() if quantity.dimension == "data" else quantity.unit
    return f"{value.normalize():f}{_SCALES.get(int(heading.value), '')}{unit}"
