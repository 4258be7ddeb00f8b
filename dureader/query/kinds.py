"""Tells what a question asks for, be it a full sentence or a few search keywords."""

import re

from dureader.query.terms import ASKING, COURTESY, NOT_ASKING
from dureader.text.clean import fold

# A saved model may index a feature by position here, so new kinds go at the end.
KINDS = (
    "yesno",
    "time",
    "quantity",
    "person",
    "place",
    "thing",
    "method",
    "reason",
    "definition",
    "comparison",
    "other",
)
_ENTITY_KINDS = {"time", "quantity", "person", "place", "thing"}

# A title or a quotation may be a question itself, as in 《你好吗》的作者.
_TITLE = re.compile(r"《[^《》]{0,60}》|「[^「」]{0,60}」(?!\W*$)")
# "A or not A", as in 能不能, 可不可以 and 需要不需要.
EITHER_WAY = re.compile(r"([\u4e00-\u9fff]{1,2})[不没]\1|[是能可会]否|有无(?![线锡限数人])")
_PARTICLE = re.compile(
    r"吗(?![啡丁])|(?<![什怎那这多要])么(?!么)|(?<!干)嘛(?=\W|$)"
    r"|(?:[不没否]|没有|真的假的)[啊呢呀]?\W{0,9}$|吧\?"
)
_CHOICE = re.compile(r".还是.")

_TIME = (
    r"什么(?:时[候间期代]|日[子期]|年[代份]|季节|朝代)|啥时|何时|何年|几[月号点时]|[星期周]几|多会"
    r"|哪一?个?(?:年|月|天|日|时[期候间代]|朝代|世纪|季节)"
)
_QUANTITY = r"多少|多[久长大高远重深宽厚快]|(?<![前这那好十哪])几"
_PLACE = (
    r"哪[里儿边]|[在去到于自从]哪(?![一个些几种款部])|何[地处]|哪国"
    r"|(?:什么|哪[一几]?[个些座]?)(?:地[方区点]|位置|国家?|城市|[省市县区州])"
)
_PERSON = r"谁|何人|哪一?位|(?:什么|哪[个些])人"
_TAIL = r"(?:[是为有在]?(?:什么|啥|哪些|多少|何)?)[呢啊]?\W{0,9}$"
# The first match wins. Question words come before the nouns that end a keyword query.
_RULES = tuple(
    (kind, re.compile(pattern))
    for kind, pattern in (
        (
            "comparison",
            r"(?<![够以何么])区别|差别|异同|不同之处|(?:什么|何|哪些)(?:不同|差异)|对比\W{0,9}$",
        ),
        (
            "reason",
            r"(?<![称名改成译评视封誉作选列定分])为(?:什么|啥|何)(?!\W{0,9}$)|^为什么|[,是]为什么",
        ),
        ("reason", r"原因|因为什么|因何|缘故|[怎咋]么?回事|怎么了|怎么会|理由"),
        ("definition", r"(?:什么|啥)(?:意思|含义|梗)|^(?:什么|啥)[是叫]|何[为谓]|指的?是?什么"),
        ("other", r"(?:怎么样|怎样的?|如何|咋样)\W{0,9}$|(?:怎么?|什么)样的"),
        ("method", r"怎|咋|如何"),
        ("time", _TIME),
        ("quantity", _QUANTITY),
        ("person", _PERSON),
        ("place", _PLACE),
        (
            "other",
            r"(?:什么|啥|哪些|何)(?:用|影响|变化|关系|贡献|后果|危害"
            r"|好处|坏处|作用|功效|特[点征色]|意义|症状|要求|条件)"
            r"|(?:影响|后果|危害|[好坏用]处|作用|功[效能]|特[点征色]"
            rf"|[优缺]点|意义|目的|症状|由来|原理|条件){_TAIL}",
        ),
        ("method", rf"(?:[方做办吃用写玩]法|步骤|流程|教程|攻略|技巧){_TAIL}"),
        ("definition", rf"(?:意思|含义|定义|概念|解释|简介){_TAIL}"),
        ("time", rf"(?:时间|日期|生日|年份|年代)表?{_TAIL}"),
        (
            "quantity",
            r"(?:价[格钱位]?|费用?|[人天次个岁分字]数|数量|人口|面积"
            r"|[高长宽厚深温速浓密]度|[重容产销含用]量|身高|体重"
            r"|尺寸|大小|距离|比例|率|寿命|年龄|工资|票房"
            rf"|电话|邮编|区号|分数线|等级|正常值){_TAIL}",
        ),
        (
            "person",
            r"(?:作者|[扮饰]演者|导演|主演|演员表?|创始人"
            rf"|领导人|老[婆公]|妻子|丈夫|[父母]亲){_TAIL}",
        ),
        ("place", rf"(?:地[址点]|位置|产地|首都|省会|籍贯){_TAIL}"),
        ("definition", r"^[^的]{1,20}是(?:什么|啥)(?:东西)?\W{0,9}$"),
        (
            "thing",
            r"哪|什么|啥|何种|.还是.|排[名行]|推荐|十大|前十|名单|名字|大全|[品名]牌|最[好佳]的",
        ),
        ("thing", r"[是为]何?\W{0,9}$"),  # A blank to fill, as in 它的旧称是?
        # A fault that is only stated asks how to mend it.
        ("method", r"不[上了到开转通亮动进出起]|失败|无效|报错|忘[了记]|[丢坏满]了|没[反声网画]"),
    )
)


def question_type(question: str) -> str:
    """DuReader's type of the question: "YES_NO", "ENTITY" or "DESCRIPTION"."""
    kind = expected_kind(question)
    if kind == "yesno":
        return "YES_NO"
    return "ENTITY" if kind in _ENTITY_KINDS else "DESCRIPTION"


def expected_kind(question: str) -> str:
    """The kind of answer that the question calls for, one of `KINDS`."""
    text = _TITLE.sub("书", fold(question)).strip()
    text = re.sub("[甚什][么麽]", "什么", text)  # Taiwan and Hong Kong write 甚麼.
    text = NOT_ASKING.sub("某", COURTESY.sub("", text))
    if is_polar(text):
        return "yesno"
    return next((kind for kind, pattern in _RULES if pattern.search(text)), "other")


def is_polar(text: str) -> bool:
    """Whether the first thing asked is yes or no: "能退吗?怎么退" is, "怎么退?能退吗" is not."""
    for clause in re.findall(r"[^?,;。!]+\??", text):
        if ASKING.search(clause) or re.search(r"的.{1,6}[是为]\??$", clause):
            return False
        if EITHER_WAY.search(clause) or _PARTICLE.search(clause):
            return True
        if _CHOICE.search(clause) and clause.endswith("?"):
            return False
    return False


def asks(text: str) -> bool:
    """Whether a heading or a title is a question."""
    folded = fold(text).strip()
    return (
        folded.endswith("?") or is_polar(folded) or bool(ASKING.search(NOT_ASKING.sub("", folded)))
    )
