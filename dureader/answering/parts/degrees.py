"""What a word of degree, such as 贵 or 快, measures, and which way it points."""

import re
from typing import NamedTuple


class Scale(NamedTuple):
    more: str
    less: str
    asks: str
    """How to ask for one thing's value."""
    labels: str = ""
    """A pattern for the headings of columns that hold it."""
    dimensions: tuple[str, ...] = ()
    hints: str = ""
    """A pattern for other wordings that ask for it."""


_SCALES = (
    Scale(
        "贵", "便宜|划算|实惠", "多少钱", "价|费|金额|租金", ("yuan",), "钱|价|花[了多]|几[块元]"
    ),
    Scale("重", "轻", "多重", "重", ("mass",)),
    Scale("长|久", "短", "多长", "长|时间|期限", ("length", "time", "months")),
    Scale("远", "近", "多远", "距离|里程", ("length",)),
    Scale("慢", "快", "要多久", "时[间长效]|[耗用]时", ("time",)),
    Scale("厚", "薄", "多厚", "厚"),
    Scale("宽", "窄", "多宽", "宽"),
    Scale("年长|老", "年轻", "多少岁", "年龄", ("age",), "[少几]岁"),
    Scale("晚|迟|新", "早", "是什么时候", "日期|时间", ("date",)),
    Scale("畅销|好卖", "滞销", "销量", "销量|销售", (), "卖[得的了出]"),
    Scale("大", "小", "多大"),
    Scale("高|多|增加|增长", "低|少|矮|减少|下降", "是多少"),
)
DEGREE = "|".join(
    sorted((w for one in _SCALES for w in f"{one.more}|{one.less}".split("|")), key=len)[::-1]
)
_ASKED = re.compile(
    rf"(?:最|更|比较)({DEGREE})|({DEGREE})[了出]?(?=多少|多久|几|百分之|还是|[吗呢啊]?\W*$)"
)


class Degree(NamedTuple):
    scale: Scale
    sign: int
    """1 if it asks for the greater value, and -1 for the lesser."""
    start: int
    end: int


def degree_in(question: str) -> Degree | None:
    """The word that a folded question compares by, as in 最轻, 哪个贵 and 便宜多少."""
    found = [m for m in _ASKED.finditer(question) if m[1] or question[m.start() - 1] != "多"]
    for one in sorted(found, key=lambda m: not m[1]):
        for scale in _SCALES:
            for words, sign in ((scale.more, 1), (scale.less, -1)):
                if re.fullmatch(words, one[1] or one[2]):
                    return Degree(scale, sign, *one.span())
    return None


def scales_in(question: str) -> list[Scale]:
    """Those that a folded question asks about, by a word of degree or in other words."""
    degree = degree_in(question)
    return [
        one
        for one in _SCALES
        if (degree and degree.scale is one) or re.search(one.hints or one.asks, question)
    ]
