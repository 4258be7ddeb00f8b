"""Carries an operation out on a whole table or list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dureader.answering.candidates import Candidate
from dureader.answering.parts import arithmetic
from dureader.answering.parts.degrees import DEGREE, degree_in, scales_in
from dureader.answering.parts.frames import Frame, Measure
from dureader.answering.parts.selection import (
    Selection,
    key,
    measure_bounded,
    measures_asked,
    select,
)
from dureader.answering.parts.splitting import split
from dureader.answering.parts.whole import MAX_PARTS, Whole
from dureader.records import Computed
from dureader.text.clean import fold
from dureader.text.numbers import numbers_at
from dureader.text.quantities import Quantity, bands

_FEW = "(?:10|[2-9两二三四五六七八九十])"
_PLACE = re.compile(
    rf"第(?P<only>{_FEW})(?=名|{DEGREE})|(?:前|最(?:{DEGREE})的)(?P<top>{_FEW})(?!\d)[个名款种位家]?"
)
_WHICH = re.compile("哪|谁|什么")
_FEW_ROWS = 12
"""So many rows are shown in place of a result that is in doubt."""


@dataclass(frozen=True)
class Task:
    """A folded question, linked to a frame."""

    question: str
    frame: Frame
    selection: Selection
    is_bounded: bool
    count: Quantity | None
    """How many are bought, for a product."""


def solve(operation: str, question: str, frame: Frame) -> Whole | None:
    """None if the question is about something else, or asks for only one cell."""
    question = fold(question)
    task = _link(operation, question, frame)
    whole = task and _OPERATIONS[operation](task, operation)
    if (not whole or not whole.computed) and (turned := frame.turned()):
        across = _link(operation, question, turned)
        if across and _reads_across(across, operation):
            other = _OPERATIONS[operation](across, operation)
            whole = other if other and (other.computed or not whole) else whole
    return replace(whole, computed=None) if whole and not frame.is_certain else whole


def _link(operation: str, question: str, frame: Frame) -> Task | None:
    # A band or a size that the table states is a name, and not a condition.
    source = fold(frame.passage.document.text[slice(*frame.passage.reach)])
    limits = [one for one in bands(question) if question[one.start : one.end] not in source]
    count = arithmetic.count_in(question, source) if operation == "product" else None
    rest = _PLACE.sub("", _without(question, [(x.start, x.end) for x in (*limits, count) if x]))
    selection = select(rest, frame)
    totals = (key(frame.text(cell)) for record in frame.totals for cell in record[:2])
    if selection.unknown or any(len(name) > 2 and name in key(question) for name in totals):
        return None
    for band in limits:
        measure = measure_bounded(band, question, frame, selection)
        if not measure or (values := frame.values(measure, selection.rows)) is None:
            return None
        # In 超过5 under 金额（万元）, the 5 is in the heading's unit.
        is_bare = not band.unit and not re.search("[万亿]", question[band.start : band.end])
        scale = frame.unit(measure.field).value if is_bare else 1
        band = replace(band, low=band.low * scale, high=band.high * scale)
        if not band.unit and len({one.unit for one in values.values()} - {""}) > 1:
            return None
        selection.rows = [row for row, value in values.items() if band.holds(value)]
        if len(selection.named) > 1:
            selection.named.pop(measure.field, None)
    return Task(question, frame, selection, bool(limits), count)


def _without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _reads_across(task: Task, operation: str) -> bool:
    """Columns are compared or added only if they are named, or are alike, as months are."""
    if task.selection.things > 1:
        return operation in ("sum", "difference", "compare")
    if operation in ("sum", "average"):
        return len({name[-1:] for name in task.frame.texts(0)}) == 1
    return bool(_WHICH.search(task.question)) and (operation == "extreme" or task.is_bounded)


def _extreme(task: Task, operation: str) -> Whole | None:
    frame, question = task.frame, task.question
    if len(task.selection.rows) < 2 - task.is_bounded:
        return None
    measure, values = _values(task)
    if not measure or not values:
        return _in_doubt(task)
    label, asked = frame.labels[measure.field], _asked_names(task, measure)
    place = _PLACE.search(question)
    worded = re.sub(f"第{_FEW}", "最", question) + "最高" * bool(place)  # 前三 are the highest.
    sign = arithmetic.direction(worded, list(values.values()), label)
    figures = arithmetic.converted(list(values.values()))
    # Of 哪个部门销售额最高 over a ledger, no single row is the answer.
    is_grouped = asked is not None and len(set(frame.texts(asked))) < len(frame.records)
    if not sign or not figures or (is_grouped and re.search("[额量数总均]", label + question)):
        return _in_doubt(task)
    last = int(next(numbers_at(place["only"] or place["top"]))[0]) if place else 1
    order, first = list(values), last if place and place["only"] else 1
    rows = [order[n] for n in arithmetic.ranked(figures, sign, first, last)]
    names = [frame.name(row, asked) for row in rows]
    if rows and not _WHICH.search(question) and re.search("多[少大久长重高远]|几", question):
        names = [arithmetic.written(values[rows[0]], frame.unit(measure.field))]
    computed = Computed("largest" if sign > 0 else "smallest", _joined(names))
    return _whole(task, rows, computed, measure, names) if rows else None


def _combined(task: Task, operation: str) -> Whole | None:
    frame, selection = task.frame, task.selection
    is_pair = operation in ("difference", "compare")
    if len(selection.rows) < 2 - task.is_bounded or (is_pair and selection.things < 2):
        return None
    measure, values = _values(task)
    if not measure or not values or (selection.things > 1 and len(values) != selection.things):
        return _in_doubt(task)
    if not is_pair:  # A cell that is merged over several rows counts once.
        owners = {frame.records[row][measure.field]: row for row in values}
        values = {row: values[row] for row in owners.values()}
        if any(re.match("其中|减[:：]", frame.name(row)) for row in values):
            return None
    names = [frame.name(row) for row in values]
    label, unit = frame.labels[measure.field], frame.unit(measure.field)
    computed = arithmetic.combine(operation, task.question, names, [*values.values()], label, unit)
    if not computed:
        return _in_doubt(task)
    if operation == "sum" and frame.totals and len(selection.rows) == len(frame.records):
        # A stated total that differs means that some rows are parts of others.
        cell = frame.totals[-1][measure.field]
        if stated := frame.read(measure, frame.text(cell)):
            check = arithmetic.converted([stated[0], *values.values()]) or [1]
            if abs(check[0] - sum(check[1:])) > abs(check[0]) / 1000:
                return None
            return Whole([frame.quote([cell], "cell", [label])], 1.0, computed, [computed.text])
    return _whole(task, list(values), computed, measure, [computed.text])


def _count(task: Task, operation: str) -> Whole | None:
    frame, selection, question = task.frame, task.selection, task.question
    is_list, asked = not any(frame.labels), _asked_names(task, None)
    kinds = re.search("(?:几|多少)[种款类]", question)
    if not (task.is_bounded or kinds or asked is not None):
        stocks = [
            m for m in frame.measures if re.search("[人台件个]数|数量|库存", frame.labels[m.field])
        ]
        named = [m for m in frame.measures if m.field in selection.named]
        if own := [m for m in stocks if m in named or not named]:
            selection = replace(selection, named={one.field: 1.0 for one in own})
            return _combined(replace(task, selection=selection), "sum")
        if named or not re.search("几|多少[个人位名家条笔项台件行]", question):
            return None
    if not task.is_bounded:
        cells = " ".join(frame.text(c) for row in selection.rows[:20] for c in frame.records[row])
        # One row, or rows such as "USB 3.0 ×2", state the number themselves.
        is_stated = re.search(r"[x×*] ?\d(?!\d)|\d ?[个x×](?!\d)", fold(cells))
        if len(selection.rows) < 2 or is_stated or (is_list and selection.filters):
            return None
    count = len(selection.rows)
    if kinds or asked is not None:
        names = frame.texts(frame.naming[0] if asked is None else asked)
        distinct = len({names[row] for row in selection.rows})
        count = distinct if distinct > 1 or asked is not None else count
    computed = Computed("count", str(count))
    return _whole(task, selection.rows, computed, None, [computed.text]) if count else Whole()


def _product(task: Task, operation: str) -> Whole | None:
    frame, rows = task.frame, task.selection.rows
    if not task.count or not task.selection.filters:
        return None
    measure, values = _values(task)
    if not measure or not values or len(rows) > 1:
        return _in_doubt(task)
    computed = arithmetic.product(task.count, values[rows[0]], frame.per(measure.field, rows[0]))
    return _whole(task, rows, computed, measure, [computed.text]) if computed else Whole()


def _listing(task: Task, operation: str) -> Whole | None:
    """Every row that the question names or bounds, or only the cells that it asks for."""
    frame, selection, rows = task.frame, task.selection, task.selection.rows
    if task.is_bounded:
        names = [frame.name(row, _asked_names(task, None)) for row in rows]
        return (
            _whole(task, rows, Computed("filter", _joined(names)), None, names) if rows else Whole()
        )
    measures = [] if "哪" in task.question else measures_asked(task.question, frame, selection)
    fields = sorted((selection.named.keys() | {one.field for one in measures}) - selection.filters)
    if operation == "several":
        if len(fields) * selection.things != len(split(task.question, operation)):
            return None
    elif frame.naming[0] in fields[:-1]:  # 各型号的价格 asks for no 型号.
        fields.remove(frame.naming[0])
    if operation == "none" and len(fields) != 1:
        return None
    if not any(frame.labels) or not (selection.filters or (fields and operation == "list")):
        return None
    if (
        not fields
        and operation == "list"
        and (rows[1:] or frame.naming[0] not in selection.filters)
    ):
        return _whole(task, rows, None, None, [frame.name(row) for row in rows])
    parts = _quotes(frame, rows, fields) if fields else []
    if len({one.text for one in parts} if operation == "none" else parts) < 2:
        return None
    entities = [frame.texts(at)[row] for row in rows for at in fields]
    counted = Computed("count", str(len(rows))) if len(rows) > MAX_PARTS else None
    return Whole(parts, 1.0, counted, list(filter(None, entities)))


def _values(task: Task) -> tuple[Measure | None, dict[int, Quantity] | None]:
    frame, degree = task.frame, degree_in(task.question)
    measures = measures_asked(task.question, frame, task.selection)
    # 最高 and 一共多少 mean the only figures that there are, unlike 最重 and 人最多.
    is_open = not degree or task.question[degree.end - 1] in "高低大小"
    is_open |= any(one.dimension == "" for one in frame.measures) and not any(frame.labels)
    names_other = task.selection.named.keys() - {frame.naming[0]}
    if not measures and is_open and not names_other:
        measures = frame.measures
    if len(measures) != 1:
        return None, None
    return measures[0], frame.values(measures[0], task.selection.rows)


def _asked_names(task: Task, measure: Measure | None) -> int | None:
    """The field of words that the question asks for, as 部门 in 哪个部门."""
    named, frame = task.selection.named, task.frame
    fields = [at for at in frame.naming if at in named and at not in task.selection.filters]
    fields = [at for at in fields if not measure or at != measure.field]
    return max(fields, key=named.__getitem__, default=None)


def _in_doubt(task: Task) -> Whole | None:
    """The rows themselves, if they are few and may hold what is asked."""
    frame, selection, rows = task.frame, task.selection, task.selection.rows
    is_specific = any(scale.labels for scale in scales_in(task.question))
    is_linked = not is_specific and (selection.named or selection.filters)
    if not (is_linked or measures_asked(task.question, frame, selection)):
        return None
    if not any(frame.labels) or not 1 < len(rows) <= _FEW_ROWS:
        return None
    return replace(_whole(task, rows, None, None, ()), chance=0.75)


def _whole(
    task: Task,
    rows: Sequence[int],
    computed: Computed | None,
    measure: Measure | None,
    entities: Sequence[str],
) -> Whole:
    frame = task.frame
    fields = [0, *([measure.field] if measure else task.selection.named)] * frame.is_turned
    lead = [frame.quote([frame.lead], "sentences")] if frame.lead and rows[1:] else []
    return Whole(lead + _quotes(frame, rows, fields[::-1]), 1.0, computed, entities)


def _quotes(frame: Frame, rows: Sequence[int], fields: Sequence[int]) -> list[Candidate]:
    """A cell that is merged over several rows is quoted once."""
    quotes = {one.start: one for row in rows[:MAX_PARTS] for one in frame.quotes(row, fields)}
    return list(quotes.values())[:MAX_PARTS]


def _joined(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    return "、".join(names[:MAX_PARTS]) + f"等{len(names)}项" * (len(names) > MAX_PARTS)


_OPERATIONS = {
    "extreme": _extreme,
    "count": _count,
    "product": _product,
    **dict.fromkeys(("sum", "average", "difference", "compare"), _combined),
    **dict.fromkeys(("list", "several", "none"), _listing),
}
