"""Links a question's words to a frame: the fields that it names, and the records that it means."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import rjieba

from dureader.answering.coverage import Coverage
from dureader.answering.parts.degrees import DEGREE, scales_in
from dureader.answering.parts.frames import Frame, Measure
from dureader.documents import Kind
from dureader.query.parse import parse_query
from dureader.query.terms import COURTESY
from dureader.text.clean import fold
from dureader.text.quantities import Band, quantities

_GAP = re.compile(r"(?<=[a-z]) (?=[a-z])|(?<=\d) (?=\d)|( )")
_UNLIKE = "区别|差[别异]|不同"
_ASKING = re.compile(
    rf"[最更](?:{DEGREE})|(?:{DEGREE})了?(?=多少|几|百分之|$)|多少钱?|多[久大长重远高]|哪[一几]?.|几.?|什么|分别"
    r"|一共|总共|加起来|加在?一起|[合总共]计|总[和额量数价]|之和|平均|相差|差价|价钱|便宜|每[个笔款种]?|各[个种款科项类]?|百分之|"
    + _UNLIKE
)
# These stand for any record or any value, so a table need not hold them.
_GENERAL = re.compile(
    "[商产物]品|东西|货物|款式?|型号|规格|种类?|项目?|记录|人[员数]?|员工|同[事学]|学生|表[格里]?|[清名]单"
    "|数[据量]|个数|价格?|时候|情况|公司|企业|预算|全[部年]|所有|一下|累计|[钱元块值类行条总笔]"
    "|需?要求?|支持|自?带有?|[包含][含括有]|[属位处]于|[使采]用|可以|能够|提供|购买|订购|采购|花费?了?|列出来?"
    "|告诉|知道|[请我]?查询?|你好|计算|算算|统计|请问|麻烦|帮忙|没有|不是|不可|不能|除了|还是|相比|比较|里面|之间|出来"
)
# The lexicon of synonyms is learnt from prose, and lacks these of column headings.
_HEADINGS = (
    *("工资|[月年底]薪|薪[资水酬金]|收入|待遇", "销售额?|营业?[额收]|业绩|收入"),
    *("[单售报定]价|价[格钱位]|[收花]费|费用|金额|开[支销]|支出", "库存|存货|剩余|数量"),
    *("年[龄纪]|岁数", "成绩|分数|[得总]分", "[体净毛]重|重量", "姓名|名字"),
)
_AUXILIARIES = "要需得还能会可该应都就才了过着到去来有是在"
_NEGATED = re.compile("(?:不|没|非|除|无|未)[^和的]{0,2}$")
_YES = re.compile("[✅✓✔√☑●是有含y]|yes|支持|可以")
_NO = re.compile("[❌✗✘×☐否无n—/-]?|no|不(?:支持|可以|含)|没有")
_USED, _MAX_WORD = "\0", 40


class Mention(NamedTuple):
    start: int
    end: int
    field: int
    rows: frozenset[int]


@dataclass
class Selection:
    rows: list[int]
    """The records that the question's words leave, in the order in which it names them."""
    named: dict[int, float] = field(default_factory=dict)
    """How fully it names each field's label, but for those that another label outdoes."""
    filters: set[int] = field(default_factory=set)
    """The fields whose values it names."""
    things: int = 1
    """The most values that it names in one field, as alternatives."""
    unknown: list[str] = field(default_factory=list)
    """Its words that may narrow it, but that stand nowhere in or above the frame."""


def key(text: str) -> str:
    """Folded, with a space left only between two Latin words or two numbers."""
    spaced = re.sub(r"(?:[^\w.\0]|_|(?<!\d)\.|\.(?!\d))+", " ", fold(text))
    return _GAP.sub(lambda gap: "" if gap[1] else " ", spaced)


def select(question: str, frame: Frame) -> Selection:
    """A word is taken as a whole cell, or else as a label, a heading, or a part of some cells."""
    asked = key(re.sub("[、,]", "和", COURTESY.sub("", fold(question))))
    labels = [key(re.sub(r"[(（].*?[)）]", "", label)) for label in frame.labels]
    cells = [_rows_by_key(frame.texts(at)) for at in range(len(labels))]
    if frame.records[0][0].kind == Kind.ITEM:  # An item's name counts as a cell of its own.
        cells[0] |= _rows_by_key([frame.name(row) for row in range(len(frame.records))])
    mentions, rest = _whole_cells(asked, labels, cells)
    naming = {at: {label} for at, label in enumerate(labels) if label and label in rest}
    context = key(f"{frame.passage.path} {frame.caption}")
    names = [_USED, *filter(None, labels[1:] if frame.is_turned else ())]
    unknown = [name for name in names if f"总{name}" in rest]  # 总经理 is not 经理.
    for start, word, narrows in _words(_ASKING.sub(lambda m: _USED * len(m[0]), rest)):
        holders = [at for at, label in enumerate(labels) if word in label]
        if holders or word in context or _GENERAL.fullmatch(word):
            pass
        elif mention := _in_cells(start, word, cells):
            mentions.append(mention)
        elif narrows:
            holders = _meant(word, labels)
            unknown += [word] * (not holders)
        for at in holders:
            naming.setdefault(at, set()).add(word)
    people = [at for at in frame.naming if re.search("姓名|[人员者师]$", labels[at])]
    if "谁" in asked and len(people) == 1:
        naming[people[0]] = {labels[people[0]]}
    named = _best_named(naming, labels)
    ticks = {at: rows for at in named if (rows := _ticked(frame.texts(at))) is not None}
    for at, rows in () if re.search(_UNLIKE, asked) else ticks.items():
        # In 免费版不支持哪些 the negation follows the label.
        negation = len(ticks) == 1 and re.search("(?:不|没有)(?=.{0,2}哪|.{0,2}什么)", asked)
        start = negation.end() if negation else min(map(asked.find, naming[at]))
        mentions.append(Mention(start, start, at, rows))
        del named[at]
    return _narrowed(Selection([], named, unknown=unknown), sorted(mentions), asked, frame)


def measures_asked(question: str, frame: Frame, selection: Selection) -> list[Measure]:
    """Those whose label, unit or kind the folded question names best. Several are a tie."""
    units = [
        quantities(f"1{found}")[0] for found in re.findall("(?:多少|几)(?=(.{1,3}))", question)
    ]

    def fit(measure: Measure) -> float:
        label = fold(frame.labels[measure.field])
        implied = any(
            measure.dimension in scale.dimensions or re.search(scale.labels or "$^.", label)
            for scale in scales_in(question)
        )
        has_unit = any(one.unit and one.dimension == measure.dimension for one in units)
        return 2 * selection.named.get(measure.field, 0) + implied + has_unit

    free = [m for m in frame.measures if m.field not in selection.filters or not any(frame.labels)]
    return _best({one: fit(one) for one in free})


def measures_bounded(
    band: Band, question: str, frame: Frame, selection: Selection
) -> list[Measure]:
    """Those that a band applies to, by its unit and the words before it. None if in doubt."""
    dimension = quantities(f"1{band.unit}")[0].dimension
    before = question[max(band.start - 6, 0) : band.start]
    named = [one for one in frame.measures if one.field in selection.named]
    if named[1:] and re.search("[都均]", before):
        return named

    def fit(measure: Measure) -> float:
        label = key(frame.labels[measure.field])
        if dimension and measure.dimension not in ("", dimension):
            return 0
        is_meant = re.search({"yuan": "[价费额资薪金]", "age": "龄"}.get(dimension, "$^."), label)
        implied = bool(is_meant) or (bool(dimension) and measure.dimension == dimension)
        is_near = any(word in label for word in rjieba.cut(before) if len(word) > 1)
        is_only = len(frame.measures) == 1 and (not dimension or measure.field in selection.named)
        return selection.named.get(measure.field, 0) + 2 * implied + 2 * is_near + is_only

    best = _best({one: fit(one) for one in frame.measures})
    return best if len(best) == 1 else []


def _ticked(texts: list[str]) -> frozenset[int] | None:
    """The records that say yes. None unless the field holds only yes and no."""
    marks = list(map(fold, texts))
    if not any(marks) or not all(_YES.fullmatch(one) or _NO.fullmatch(one) for one in marks):
        return None
    return frozenset(row for row, mark in enumerate(marks) if _YES.fullmatch(mark))


def _best(fits: dict[Measure, float]) -> list[Measure]:
    return [one for one, fit in fits.items() if fit == max(fits.values()) > 0]


def _rows_by_key(texts: list[str]) -> dict[str, list[int]]:
    keys, rows = {text: key(text) for text in set(texts)}, defaultdict(list)
    for row, text in enumerate(texts):
        rows[keys[text]].append(row)
    return rows


def _whole_cells(
    text: str, labels: list[str], cells: list[dict[str, list[int]]]
) -> tuple[list[Mention], str]:
    """The longest stretches that equal a cell, and the question with those blanked."""
    mentions, rest = [], list(text)
    for start, end in _spans(text):
        word = text[start:end]
        at = next((at for at, rows in enumerate(cells) if word in rows), None)
        if word not in labels:
            if at is None or not _may_name(word, _ASKING.sub("", text)):
                continue
            mentions.append(Mention(start, end, at, frozenset(cells[at][word])))
            rest[start:end] = _USED * len(word)
        text = text[:start] + "\1" * len(word) + text[end:]
    return mentions, "".join(rest)


def _best_named(naming: dict[int, set[str]], labels: list[str]) -> dict[int, float]:
    """期末金额 outdoes 期初金额 if both its words are asked, and 价格 outdoes 会员价格."""
    letters = {at: set("".join(words)) for at, words in naming.items()}
    shares = {at: min(len(own) / len(set(labels[at])), 1) for at, own in letters.items()}
    return {
        at: shares[at]
        for at, own in letters.items()
        if shares[at] == 1
        or not any(own < other or (own == other and shares[n] == 1) for n, other in letters.items())
    }


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Every stretch that cuts no Latin word and no number, longest first."""
    inside = {n for m in re.finditer(r"[a-z\d.]+", text) for n in range(m.start() + 1, m.end())}
    for size in range(min(len(text), _MAX_WORD), 0, -1):
        for start in range(len(text) - size + 1):
            if start not in inside and start + size not in inside:
                yield start, start + size


def _may_name(word: str, unasked: str) -> bool:
    """A small number, a tick, or the 大 of 多大 is in some cell only by chance."""
    is_mark = _YES.fullmatch(word) or _NO.fullmatch(word) or re.fullmatch(r"[\d.]{1,3}", word)
    return not is_mark and (len(word) > 1 or (word in unasked and not _is_unit(word)))


def _is_unit(word: str) -> bool:
    return bool(quantities(f"1{word}")[0].unit)


def _words(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each word with its offset, and whether it may narrow the question."""
    for run in re.finditer(r"[a-z\d.]+[年月日号楼]?|[^a-z\d.\0 ]+", text):
        start, is_latin = run.start(), run[0][0].isascii()
        for word, tag in [(run[0], "n")] if is_latin else rjieba.tag(run[0]):
            is_content = tag.startswith(("n", "b", "j", "t")) or (
                tag == "m" and word[0] not in "一多"
            )
            if is_content or len(word) > 1:
                is_verb = tag.startswith(("v", "a", "l", "i")) and len(word.strip(_AUXILIARIES)) > 1
                # Alone, a character may be a unit or a verb that was taken for a noun.
                is_slight = len(word) == 1 and (_is_unit(word) or text.startswith("了", start + 1))
                yield start, word, (is_content and not is_slight) or is_verb
            start += len(word)


def _in_cells(start: int, word: str, cells: list[dict[str, list[int]]]) -> Mention | None:
    """The records that hold the word, in the field whose cells it fills most."""
    if len(word) < 2 or re.fullmatch(r"[\d.]{1,3}", word):
        return None
    pattern = re.compile(
        r"(?<![\d.])" * word[0].isdigit() + re.escape(word) + r"(?!\d)" * word[-1].isdigit()
    )
    holding = [[cell for cell in rows_of if pattern.search(cell)] for rows_of in cells]
    if not any(holding):
        return None
    at = min((min(map(len, own)), at) for at, own in enumerate(holding) if own)[1]
    rows = frozenset(row for cell in holding[at] for row in cells[at][cell])
    return Mention(start, start + len(word), at, rows)


def _meant(word: str, labels: list[str]) -> list[int]:
    """The labels that hold a synonym of the word, or its long form. 房间 also means 房型."""
    alike = [
        f"^{re.escape(word[0])}[型名]$",
        *(one for one in _HEADINGS if re.fullmatch(one, word)),
    ]
    if found := [at for at, label in enumerate(labels) if re.search("|".join(alike), label)]:
        return found
    coverage = Coverage(parse_query(word), labels)
    if not coverage.words or coverage.gaps(coverage.everywhere)["meaning"] < 0.5:
        return []
    return [at for at, one in enumerate(labels) if one and coverage.gaps(one)["meaning"] >= 0.5]


def _narrowed(selection: Selection, mentions: list[Mention], asked: str, frame: Frame) -> Selection:
    """Values of one field are alternatives if a conjunction parts them. All else must hold."""
    kept = everything = frozenset(range(len(frame.records)))
    choices: dict[int, list[frozenset[int]]] = defaultdict(list)
    ends: dict[int, int] = {}
    for one in mentions:
        own, gap = choices[one.field], asked[ends.get(one.field, 0) : one.start]
        if _NEGATED.search(asked, 0, one.start) and "有没有" not in asked:
            kept -= one.rows
            own += [everything] * (not own)
        elif own and own[-1] & one.rows and not re.search("[和与跟及比或还]", gap):
            own[-1] &= one.rows
        else:
            own.append(one.rows)
        ends[one.field] = one.end
    for own in choices.values():
        kept &= frozenset().union(*own)
    if not all(rows & kept for own in choices.values() for rows in own):
        selection.unknown += [asked[one.start : one.end] for one in mentions]
    things = max(choices.values(), key=len, default=[everything])
    selection.rows = list(dict.fromkeys(row for rows in things for row in sorted(rows & kept)))
    selection.filters, selection.things = set(choices), len(things)
    return selection
