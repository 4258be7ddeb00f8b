"""Picks the entities that answer a question out of the answers found for it."""

import re
from collections.abc import Iterator, Sequence

import rjieba

from dureader.query.kinds import expected_kind
from dureader.text.clean import fold

Span = tuple[int, int]  # Half-open, in characters of one answer.

_SHORT_ANSWER = 16  # Characters. A single clause this short is taken whole before anything else.
_LONGEST_ENTITY = 30

_DIGITS = r"[0-9]{1,15}(?:,[0-9]{3}){0,5}(?:\.[0-9]{1,10}|:[0-9]{2})?"
_NUMERALS = r"[零〇一二两三四五六七八九十百千半][零〇一二两三四五六七八九十百千万亿]{0,11}"
_NUMBER = rf"(?:{_DIGITS}|{_NUMERALS})[多余]?[百千万亿]{{0,2}}[多余]?"
_TO = r" ?(?:[-~—–至到]|--) ?"
_DURATION = r"个?半?(?:小时|钟头|星期|月|工作日|季度)|分钟|秒钟?|周年|[年天周日]半?"
_MONEY = r"[美欧日港]元|英镑|港币|人民币|块钱|[元块角毛]"
_SIZE = (
    r"(?:平方|立方)?(?:[千厘毫微纳分]?米|公[里分尺顷]|英[里尺寸亩]|海里)"
    r"|[亩寸尺里平]|[kcm]?m(?![a-z])"
)
_UNIT = (
    rf"{_DURATION}|{_MONEY}|{_SIZE}|[千毫]?[克升瓦伏]|毫安时?|分贝|赫兹|公斤|摄氏度|周岁|[a-z]{{1,4}}|°c"
    r"|[%℃°斤吨磅度岁分倍级层楼个人名位次种类件条根只本部集期章卷首张场座所家辆台届粒片颗枚站号折]"
)
_QUANTITY = re.compile(
    rf"(?<![a-z0-9.])[¥$第]?{_NUMBER}(?:(?:{_UNIT})?{_TO}{_NUMBER})?"
    r"(?:-[0-9]{1,8}){0,3}"  # The rest of a telephone or serial number.
    rf" ?(?P<unit>{_UNIT})?(?:以[上下内])?"
)
_DATE_PART = (
    rf"(?:(?:公元)?前?{_NUMBER} ?(?:世纪|年代|年|月份?|[日号点时])[初末底]?|[上中下]旬"
    r"|[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}:[0-9]{2}"
    r"|(?:星期|周)[一二三四五六日天]|[春夏秋冬][季天])"
)
_DATE = re.compile(rf"(?<![0-9]){_DATE_PART}{{1,5}}(?:{_TO}{_DATE_PART}{{1,5}})?")
# What the question measures, and the units that can express it.
_MEASURES = (
    (r"多久|多[长少]时间|时长|寿命|几[天年]|多少[天年]", rf"{_DURATION}|岁"),
    (r"钱|价|费|工资|票房", _MONEY),
    (r"[高长宽厚深]度|多[高长宽厚深远]|距离|面积|尺寸|身高", _SIZE),
    (r"噪[音声]|音量", "分贝|db"),
    (r"功率", "千?瓦|k?w"),
    (r"率|比例", "%"),
)
_ASKED_UNIT = re.compile(rf"(?:多少|几)({_UNIT})")

_MARKER = re.compile(
    r"•|第[0-9一二三四五六七八九十]{1,3}(?:[名位][:、,. ]?|[:、,.])"
    r"|(?:no|top)\.? ?[0-9]{1,2}[:、. ]?"
    r"|(?<![0-9a-z.~-])\(?[0-9]{1,2}(?:[、):]|\.(?![0-9]))(?![0-9]{2})"
    r"|(?<![^\s。;:])(?:\(?[一二三四五六七八九十][、)]|[0-9]{1,2}(?![0-9.~%个年月日天元万-]))"
)
_CIRCLED = dict.fromkeys(range(ord("①"), ord("⑳") + 1), "•")  # Folding would leave bare digits.
_SEVERAL = re.compile(
    r"哪些|哪[几两三]|有(?:什么|啥|谁)|都[有是]|排[名行]|推荐|十大|前十|名单|大全|[吃送买]什么|好"
)
_TITLE = re.compile(r"《([^《》\n]{1,40})》")
_QUOTED = re.compile(r"[“「【]([^“”「」【】,。\n]{1,20})[”」】]")
_CLAUSE = re.compile(r"[^,;:。!?\n]+")
_ITEM = re.compile(r"(?:[^、()]|\([^、()]{1,4}\)(?=[\u4e00-\u9fff]))+")
_HEAD = re.compile(r"[ :、.]{0,4}((?:[^,;:。!?\n ]|(?<=[a-z]) (?=[a-z]))+)")
_RESTATEMENT = re.compile(r"(.*?)(?:是|[位属生]于|叫做|称为|[+:])(?=.)")
_TRAILER = re.compile(
    r"等等?(?![级于]).*|(?:都|也|最|比较|还|挺|很)(?:是|可以|不错|好|佳).*|之类.*|(?<=..)的好$"
)
_JOINERS = ("以及", "或者", "还有", "和", "及", "与", "或")
_EDGE = ' \t\n.,、"•—…'
_INTRODUCERS = (
    *"是为用吃喝在有选买送叫如像指:",
    *["推荐", "选择", "包括", "例如", "比如", "位于", "设有", "分为", "称为", "还有", "就是"],
)
_NAME_TAGS = {"person": ("nr",), "place": ("ns", "nt")}
_PROPER_TAGS = ("nr", "ns", "nt", "nz", "eng")


def find_entities(question: str, evidence: Sequence[str]) -> tuple[str, ...]:
    """Verbatim pieces of the answers, which come best first, in order and without repeats.

    A question that invites several entities collects them from every answer. For any other, the
    later answers are rivals of the first, and count only if it holds no entity.
    """
    kind, asked = expected_kind(question), fold(question)
    found: dict[str, str] = {}
    for answer in evidence:
        text = fold(answer.translate(_CIRCLED))
        for start, end in _spans(kind, asked, text):
            found.setdefault(text[start:end], answer[start:end])
        if found and not _SEVERAL.search(asked):
            break
    return tuple(found.values())


def _spans(kind: str, asked: str, text: str) -> list[Span]:
    """The spans from the first way of reading the answer that finds something new."""
    readings: list[Iterator[Span]] = []
    if kind == "quantity":
        readings.append(_quantities(asked, text))
    readings.append(_phrase(asked, text, _SHORT_ANSWER))
    if kind == "time":
        readings += [(match.span() for match in _DATE.finditer(text)), _quantities(asked, text)]
    if _SEVERAL.search(asked) or _is_list(text):
        readings.append(_lists(text))
    if kind != "person":
        readings.append(_phrase(asked, text, _LONGEST_ENTITY))
    if kind in _NAME_TAGS:
        readings.append(_names(asked, text, _NAME_TAGS[kind]))
    readings += [
        (match.span(1) for pattern in (_TITLE, _QUOTED) for match in pattern.finditer(text)),
        _lists(text),
        _names(asked, text, _PROPER_TAGS),
        (span for span in _names(asked, text, ("n",)) if text.endswith(_INTRODUCERS, 0, span[0])),
    ]
    for reading in readings:
        spans = [
            (start, end)
            for start, end in (_strip(text, *span) for span in reading)
            if 0 < end - start <= _LONGEST_ENTITY
            and any(map(str.isalnum, text[start:end]))
            # The answer to a choice is one of the question's own words.
            and (text[start:end] not in asked or "还是" in asked)
        ]
        if spans:
            return sorted(spans)
    return []


def _quantities(asked: str, text: str) -> Iterator[Span]:
    """Those in a unit that the question asks for, or else all that are not dates."""
    # Without a unit, a Chinese numeral is mostly part of a word, as in 一般.
    matches = [m for m in _QUANTITY.finditer(text) if m["unit"] or re.search("[0-9]", m[0])]
    units = [unit for topic, unit in _MEASURES if re.search(topic, asked)]
    wanted = re.compile("|".join(units[:1] + _ASKED_UNIT.findall(asked)[:1]))
    fitting = [m for m in matches if m["unit"] and wanted.fullmatch(m["unit"])]
    dated = {
        i for m in _DATE.finditer(text) if re.search("[0-9]{4}|月.", m[0]) for i in range(*m.span())
    }
    numbering = {m.end() for m in _MARKER.finditer(text)}
    others = [
        m
        for m in matches
        if m[0] not in ("一个", "一种") and (m["unit"] or m.end() + 1 not in numbering)
    ]
    for group in (fitting, others):
        spans = [m.span() for m in group if m.start() not in dated]
        if spans:
            yield from spans
            return


def _is_list(text: str) -> bool:
    return 2 * sum(end - start for start, end in _lists(text)) >= len(text)


def _lists(text: str) -> Iterator[Span]:
    """The heads of numbered items and the members of enumerations, wherever they stand."""
    markers = list(_MARKER.finditer(text))
    if len(markers) < 2:
        markers = []
    bounds = [0, *(edge for marker in markers for edge in marker.span()), len(text)]
    for number, (start, end) in enumerate(zip(bounds[::2], bounds[1::2], strict=True)):
        members = list(_enumerations(text, start, end))
        head = _HEAD.match(text, start, end) if number else None
        # In "1. 水果:甲、乙" the head only names a group.
        if head and not (members and ("、" in head[1] or text.startswith(":", head.end()))):
            yield from (item.span() for item in _ITEM.finditer(text, *head.span(1)))
        else:
            yield from members


def _enumerations(text: str, start: int, end: int) -> Iterator[Span]:
    clauses = list(_CLAUSE.finditer(text, start, end))
    # Commas enumerate too, when nothing but short pieces stands between them.
    if len(clauses) >= 4 and all(len(clause[0]) <= 6 for clause in clauses[1:]):
        for clause in clauses:
            yield from _members(text, *clause.span())
        return
    for clause in clauses:
        if "、" in clause[0].strip("、"):
            yield from _members(text, *clause.span())


def _members(text: str, start: int, end: int) -> Iterator[Span]:
    """The parts of "包括甲、乙和丙等", without the words around them."""
    if trailer := _TRAILER.search(text, max(text.rfind("、", start, end), start) + 2, end):
        end = trailer.start()
    items = list(_ITEM.finditer(text, start, end))
    for item in items:
        item_start, item_end = item.span()
        position = item_start
        # By whole words, so that the 有 of 有机玻璃 and the 和 of 共和国 stay.
        for word in rjieba.cut(item[0]) if item is items[0] or item is items[-1] else ():
            after = position + len(word)
            if item is items[0] and word in _INTRODUCERS and after < item_end:
                item_start = after
            elif item is items[-1] and word in _JOINERS and after < item_end:
                yield item_start, position
                item_start = after
            position = after
        yield item_start, item_end


def _phrase(asked: str, text: str, longest: int) -> Iterator[Span]:
    """A single short clause, less any opening that restates the question."""
    start, end = _strip(text, 0, len(text.rstrip("。!; \n")))
    if end - start > longest or re.search("[,;。\n、•]|》.?《", text[start:end]):
        return
    restated = _RESTATEMENT.match(text, start, end)
    if restated and restated[1].lstrip("《")[:2] in asked:
        start = restated.end()
    if title := _TITLE.search(text, start, end):
        if title[1] in asked:
            return
        start, end = title.span(1)
    elif _SEVERAL.search(asked):
        yield from _members(text, start, end)
        return
    yield start, end


def _names(asked: str, text: str, tags: tuple[str, ...]) -> Iterator[Span]:
    """Runs of nouns that hold a word with one of the tags, less the question's own words."""
    start = position = 0
    named = False
    for word, tag in [*rjieba.tag(text), ("", "x")]:
        noun = tag.startswith(("n", "j", "eng")) and word not in asked
        if noun or word == "·" or (word == " " and text[position - 1].isascii()):
            named = named or tag.startswith(tags)
        else:
            if named and position - start > 1:
                yield start, position
            start, named = position + len(word), False
        position += len(word)


def _strip(text: str, start: int, end: int) -> Span:
    """Drops the punctuation at both ends, and quotation marks that enclose the whole."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip(_EDGE))
    end = start + len(piece.strip(_EDGE))
    enclosed = _TITLE.fullmatch(text, start, end) or _QUOTED.fullmatch(text, start, end)
    return enclosed.span(1) if enclosed else (start, end)
