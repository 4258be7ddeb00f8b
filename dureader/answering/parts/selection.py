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
from dureader.query.parse import parse_query
from dureader.text.clean import fold
from dureader.text.quantities import Band, quantities

_GAP = re.compile(r"(?<=[a-z]) (?=[a-z])|(?<=\d) (?=\d)|( )")
_ASKING = re.compile(
    rf"[最更](?:{DEGREE})|(?:{DEGREE})了?(?=多少|几|$)|多少钱?|多[久大长重远高]|哪[一几]?.|几.?|什么|分别"
    r"|一共|总共|加起来|加在?一起|[合总共]计|总[和额量数价]|之和|平均|相差|差价|价钱|便宜"
)
# These stand for any record or any value, so a table need not hold them.
_GENERAL = re.compile(
    "[商产物]品|东西|货物|款式?|型号|规格|种类?|项目?|记录|人[员数]?|员工|同[事学]|学生|表[格里]?|[清名]单"
    "|数[据量]|个数|价格?|时候|情况|公司|企业|预算|全[部年]|所有|一下|累计|[钱元块值类行条总]"
    "|需?要求?|支持|自?带有?|[包含][含括有]|[属位处]于|[使采]用|可以|能够|提供|购买|订购|采购|花费?了?|列出来?"
    "|告诉|知道|查询|计算|算算|统计|请问|麻烦|帮忙|没有|不是|不可|不能|除了|还是|相比|比较|里面|之间|出来"
)
_NEGATED = re.compile("(?:不|没|非|除|无|未)[^和的]{0,2}$")
_YES = re.compile("[✅✓✔√☑●是有y]|yes|支持|可以")
_NO = re.compile("[❌✗✘×☐否无n—/-]?|no|不支持|不可以|没有")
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
    asked = key(re.sub("[、,]", "和", fold(question)))
    labels = [key(re.sub(r"[(（].*?[)）]", "", label)) for label in frame.labels]
    cells = [_rows_by_key(frame.texts(at)) for at in range(len(labels))]
    mentions, rest = _whole_cells(asked, labels, cells)
    naming = {at: {label} for at, label in enumerate(labels) if label and label in rest}
    context, unknown = key(f"{frame.passage.path} {frame.caption}"), []
    for start, word, narrows in _words(_ASKING.sub(lambda m: _USED * len(m[0]), rest)):
        holders = [at for at, label in enumerate(labels) if word in label]
        if holders or word in context or _GENERAL.fullmatch(word):
            pass
        elif mention := _in_cells(start, word, cells):
            mentions.append(mention)
        elif narrows:
            holders = [at for at, label in enumerate(labels) if _means(word, label)]
            unknown += [word] * (not holders and not _means(word, context))
        for at in holders:
            naming.setdefault(at, set()).add(word)
    named = _best_named(naming, labels)
    for at in list(named):
        marks = list(map(fold, frame.texts(at)))
        if any(marks) and all(_YES.fullmatch(mark) or _NO.fullmatch(mark) for mark in marks):
            ticked = frozenset(row for row, mark in enumerate(marks) if _YES.fullmatch(mark))
            start = min(map(asked.find, naming[at]))
            mentions.append(Mention(start, start, at, ticked))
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

    return _best({one: fit(one) for one in frame.measures if one.field not in selection.filters})


def measure_bounded(
    band: Band, question: str, frame: Frame, selection: Selection
) -> Measure | None:
    """The one that a band of the question applies to, by its unit and the words before it."""
    dimension = quantities(f"1{band.unit}")[0].dimension
    before = question[max(band.start - 6, 0) : band.start]

    def fit(measure: Measure) -> float:
        label = key(frame.labels[measure.field])
        if dimension and measure.dimension not in ("", dimension):
            return 0
        is_priced = dimension == "yuan" and re.search("[价费额资薪金]", label)
        implied = bool(is_priced) or (bool(dimension) and measure.dimension == dimension)
        is_near = any(word in label for word in rjieba.cut(before) if len(word) > 1)
        is_only = len(frame.measures) == 1 and (not dimension or measure.field in selection.named)
        return selection.named.get(measure.field, 0) + 2 * implied + 2 * is_near + is_only

    best = _best({one: fit(one) for one in frame.measures})
    return best[0] if len(best) == 1 else None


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
    return not is_mark and (
        len(word) > 1 or (word in unasked and not quantities(f"1{word}")[0].unit)
    )


def _words(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each word with its offset, and whether it may narrow the question."""
    for run in re.finditer(r"[a-z\d.]+[年月日号楼]?|[^a-z\d.\0 ]+", text):
        start, is_latin = run.start(), run[0][0].isascii()
        for word, tag in [(run[0], "n")] if is_latin else rjieba.tag(run[0]):
            is_content = tag.startswith(("n", "b", "j", "t")) or (
                tag == "m" and word[0] not in "一多"
            )
            if is_content or len(word) > 1:
                yield start, word, is_content or tag.startswith(("v", "a", "l", "i"))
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


def _means(word: str, text: str) -> bool:
    """Whether the text holds a synonym of the word, or its long form."""
    coverage = Coverage(parse_query(word), [text])
    return bool(text and coverage.words) and coverage.gaps(text)["meaning"] >= 0.5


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
