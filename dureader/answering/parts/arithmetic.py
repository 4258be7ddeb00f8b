"""The operations themselves, on named quantities. Each gives None rather than a guess."""

import re
from collections.abc import Sequence
from decimal import Decimal

from dureader.answering.parts.degrees import degree_in
from dureader.records import Computed
from dureader.text.quantities import Quantity, quantities

_COUNTERS = frozenset("个件台套张只本份支把辆条间") | {""}
"""One of these may stand for another, or for a pack: 3个 of what is sold by the 瓶."""
_PACKS = frozenset("箱包瓶盒袋杯")
_SCALES = {1000: "千", 10**4: "万", 10**6: "百万", 10**7: "千万", 10**8: "亿"}
_ONE = Quantity(Decimal(1))


def converted(values: Sequence[Quantity]) -> list[Decimal] | None:
    """In the unit of the first. A bare number among several units could be in any of them."""
    units = {one.unit for one in values}
    figures = [one.to(unit_of(values)) for one in values]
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
    if operation == "difference" and len(figures) == 2:
        gap = figures[0] - figures[1]
        total = sign * gap if sign and "比" in question else abs(gap)
    elif operation in ("sum", "average"):
        total = sum(figures, Decimal(0)) / (len(figures) if operation == "average" else 1)
    else:
        return None
    return Computed(operation, written(Quantity(total, unit), heading))


def product(count: Quantity, price: Quantity, per: str) -> Computed | None:
    """`per` is the unit that the price is for, or empty if the documents give none."""
    is_counted = {count.unit, per} <= _COUNTERS or (
        {count.unit, per} <= _COUNTERS | _PACKS and not (count.unit in _PACKS and per)
    )
    times = count.value if is_counted else per and count.to(per)
    if not isinstance(times, Decimal) or price.unit == "date":
        return None
    return Computed("product", written(Quantity(times * price.value, price.unit)))


def count_in(question: str, source: str) -> Quantity | None:
    """The question's one number that the source does not state, as it does a size. Both folded."""
    found = [
        one
        for one in quantities(re.sub("[杯节]", "个", question))
        if one.unit
        and one.dimension != "yuan"
        and not re.search(rf"(?<![\d.]){re.escape(question[one.start : one.end])}", source)
    ]
    return found[0] if len(found) == 1 and found[0].value > 0 else None


def written(quantity: Quantity, heading: Quantity = _ONE) -> str:
    value = round(quantity.value / heading.value, 4) + 0
    unit = quantity.unit.upper() if quantity.dimension == "data" else quantity.unit
    return f"{value.normalize():f}{_SCALES.get(int(heading.value), '')}{unit}"
