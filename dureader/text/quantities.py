"""Numbers with their units, and the ranges and bounds that hold them: 7公斤, 5-10公斤, 不足5.

Offsets are half-open, in the text as it was given. Values are exact decimals.
"""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from dureader.text.clean import fold
from dureader.text.numbers import numbers_at

# For each dimension: the size of a unit, and its names. A month is no fixed number of days.
_SIZES = {
    "mass": {"0.001": "毫克 mg", "1": "克 g", "500": "斤", "1000": "千克 公斤 kg", "1000000": "吨"},
    "length": {"1": "毫米 mm", "10": "厘米 公分 cm", "1000": "米 m", "1000000": "千米 公里 km"},
    "area": {"1": "平方米 平米 m2 ㎡", "10000": "公顷", "1000000": "平方千米 平方公里 km2"},
    "volume": {"1": "毫升 ml", "1000": "升 l", "1000000": "立方米 m3"},
    "time": {
        "0.001": "毫秒 ms",
        "1": "秒 秒钟 s",
        "60": "分钟 min",
        "3600": "小时 个小时 钟头 个钟头 h",
        "86400": "天 日",
        "604800": "周 星期 个星期",
    },
    "months": {"1": "个月", "3": "个季度", "12": "年 周年"},
    "age": {"1": "岁 周岁"},
    "yuan": {"0.1": "角 毛", "1": "元 块 块钱 人民币 rmb"},
    "power": {"1": "瓦 w", "1000": "千瓦 kw"},
    "charge": {"1": "毫安时 mah", "1000": "安时 ah"},
    "data": {"1": "kb", "1024": "mb", "1048576": "gb", "1073741824": "tb"},
    "share": {"1": "%", "0.1": "‰"},
    "degrees": {"1": "度 摄氏度 ℃ °c °"},
    "people": {"1": "人 名 位 个人"},
}
_UNITS = {
    name: (dimension, Decimal(size))
    for dimension, sizes in _SIZES.items()
    for size, names in sizes.items()
    for name in names.split()
}
# Each of these is a dimension of its own.
_OTHERS = (
    "个工作日 工作日 美元 欧元 日元 港元 港币 英镑 英寸 分贝 "
    + " ".join("个件次台套张只本份箱包瓶盒袋支把辆条间层楼级分倍折亩寸尺磅月号点晚页字课期")
).split()
_SCALES = {"": 1, "千": 1000, "万": 10**4, "百万": 10**6, "千万": 10**7, "亿": 10**8}
_NAME = "|".join(
    name + "(?![a-z])" * name.isascii() * (name != "%")
    for name in sorted([*_UNITS, *_OTHERS], key=len, reverse=True)
)
_UNIT = re.compile(rf"[多余]? ?({_NAME}|[a-z]{{1,4}}(?![a-z0-9]))")
_HEADING = re.compile(
    rf"(?:[(\[/]|单位:?) ?(?:单位:?)?(?:人民币)?(?=[^ )\]])([百千]?万|亿|千(?![克米瓦]))?({_NAME})?"
    r" ?(?:[)\]/,]|$)"
)
_INCLUDED = r"(?P<{0}>\(不?含[^()]{{0,12}}\))?"
_TO = re.compile(
    _INCLUDED.format("note")
    + r"\s?(?:(?:[及或]?以上)?[,、]? ?(?:但|且)?(?P<under>不足|不满|未满|少于|小于|低于)"
    r"|(?:以上)?[,、]? ?(?:但|且)?不超过|(?:以上)?(?:[-~—–至到]|--)|以上,?"
    r"|(?P<sign><=?|≤) ?[^\d<≤]{1,8}(?P<upper><=?|≤))\s?"
)
_BEFORE = re.compile(
    r"(?:(?P<at_most>[不未没][得能可有]?(?:超过|高于|多于|大于)|最多|至多|小于等于|≤|<=)"
    r"|(?P<at_least>不[得能可]?(?:少于|低于|小于)|至少|最少|大于等于|≥|>=)"
    r"|(?P<under>不足|不满|未满|不到|少于|小于|低于|<)"
    r"|(?P<over>超过|超出|高于|多于|大于|>)|(?P<full>满|达到))[需要有]{0,2} ?[¥$]?$"
)
_AFTER = re.compile(
    _INCLUDED.format("note")
    + r" ?(?:[及或]?(?:(?P<up>以上|\+(?!\d))|(?P<down>[以之][下内]|内)))?"
    + _INCLUDED.format("last")
)
_INFINITY = Decimal("Infinity")


@dataclass(frozen=True)
class Quantity:
    """A number and its unit, which is folded, and empty if the text gives none."""

    value: Decimal
    unit: str = ""
    start: int = 0
    end: int = 0

    @property
    def dimension(self) -> str:
        """What the unit measures. Quantities of one dimension convert to each other's units."""
        return _UNITS.get(self.unit, (self.unit,))[0]

    def to(self, unit: str) -> Decimal | None:
        """The value in another unit, or None if that measures something else.

        A missing unit, on either side, is taken to be the other's.
        """
        if not unit or not self.unit or unit == self.unit:
            return self.value
        if unit not in _UNITS or _UNITS[unit][0] != self.dimension:
            return None
        return self.value * _UNITS[self.unit][1] / _UNITS[unit][1]


@dataclass(frozen=True)
class Band:
    """A range of values in one unit. A bound is a band with one infinite end."""

    low: Decimal
    high: Decimal
    unit: str = ""
    has_low: bool = True
    """Whether `low` itself is in the band."""
    has_high: bool = True
    start: int = 0
    end: int = 0

    def holds(self, quantity: Quantity) -> bool:
        value = quantity.to(self.unit)
        return value is not None and (
            (self.low < value or (self.has_low and self.low == value))
            and (value < self.high or (self.has_high and value == self.high))
        )


def quantities(text: str) -> list[Quantity]:
    """Every quantity in a text, but for digits inside a code and numerals inside a word.

    >>> [(str(one.value), one.unit) for one in quantities("X200重七公斤，售价1.2万元")]
    [('7', '公斤'), ('12000.0', '元')]
    """
    return [one for one in _read(fold(text)) if one.unit or not text[one.start].isalpha()]


def bands(text: str) -> list[Band]:
    """Every range and bound in a text: 5-10公斤, 满1年不满10年, 30以上, 不足5, 10kg(含)以下.

    A range holds both its ends, and 以上 and 以下 their own number, unless the text says not.

    >>> bands("5-10公斤")[0].holds(quantities("14斤")[0])
    True
    """
    folded = fold(text)
    found: list[Band] = []
    read = _read(folded)
    for first, second in zip(read, [*read[1:], None], strict=False):
        if found and first.start < found[-1].end:
            continue
        band = (second and _range(folded, first, second)) or _bound(folded, first)
        if band:
            found.append(band)
    return found


def heading_unit(heading: str) -> Quantity:
    """What 1 stands for under a heading: 10000 元 under 金额（万元）, and 1 under 金额."""
    for found in _HEADING.finditer(fold(heading)):
        if found[1] or found[2]:
            return Quantity(Decimal(_SCALES[found[1] or ""]), found[2] or "", *found.span())
    return Quantity(Decimal(1))


def _read(folded: str) -> list[Quantity]:
    found: list[Quantity] = []
    for value, start, end in numbers_at(folded):
        before = folded[max(start - 2, 0) : start]
        follows = bool(found) and start - found[-1].end <= 1
        if isinstance(value, str) or (re.search("[a-z]-?$", before) and not follows):
            continue
        if unit := _UNIT.match(folded, end):
            found.append(Quantity(value, unit[1], start, unit.end()))
        elif before.endswith(("¥", "$")):
            found.append(Quantity(value, "元" if before[-1] == "¥" else "美元", start - 1, end))
        else:
            found.append(Quantity(value, "", start, end))
    return found


def _range(folded: str, first: Quantity, second: Quantity) -> Band | None:
    joint = _TO.fullmatch(folded, first.end, second.start)
    if not joint:
        return None
    scale = re.search("[百千]?万|亿", folded[second.start : second.end])
    if scale and not first.unit and first.value * _SCALES[scale[0]] < second.value:  # 5-10万元
        first = replace(first, value=first.value * _SCALES[scale[0]])
    unit = second.unit or first.unit
    low = first.to(unit)
    if low is None or low >= second.value:
        return None
    before = _BEFORE.search(folded, max(first.start - 6, 0), first.start)
    after = _AFTER.match(folded, second.end)
    assert after
    open_low = (before and before["over"]) or joint["sign"] == "<" or "不" in (joint["note"] or "")
    open_high = joint["under"] or joint["upper"] == "<" or "不含" in after[0]
    start = before.start() if before else first.start
    return Band(low, second.value, unit, not open_low, not open_high, start, after.end())


def _bound(folded: str, limit: Quantity) -> Band | None:
    before = _BEFORE.search(folded, max(limit.start - 6, 0), limit.start)
    after = _AFTER.match(folded, limit.end)
    assert after
    word = before.lastgroup if before else "up" if after["up"] else "down" if after["down"] else ""
    if not word:
        return None
    included = "(含" in after[0] or (word not in ("under", "over") and "不含" not in after[0])
    place = before.start() if before else limit.start, after.end()
    if word in ("at_most", "under", "down"):
        return Band(-_INFINITY, limit.value, limit.unit, True, included, *place)
    return Band(limit.value, _INFINITY, limit.unit, included, True, *place)
