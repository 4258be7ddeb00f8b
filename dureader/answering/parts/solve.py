"""Carries an operation out on a whole table or list."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dureader.answering.candidates import Candidate
from dureader.answering.parts import arithmetic
from dureader.answering.parts.conditions import FEW, PLACE, Task, link
from dureader.answering.parts.degrees import DEGREE, degree_in, scales_in
from dureader.answering.parts.frames import Frame, Measure
from dureader.answering.parts.selection import measures_asked
from dureader.answering.parts.splitting import purchases, split
from dureader.answering.parts.whole import MAX_PARTS, Whole
from dureader.records import Computed
from dureader.text.clean import fold
from dureader.text.numbers import numbers_at
from dureader.text.quantities import Quantity

_WHICH = re.compile("哪|谁|什么")
_HOW_MANY = re.compile("几(?![块元])|多少[个人位名家条笔项台件行种款支把张本箱包瓶盒袋套只辆间]")
_FEW_ROWS = 12
"""So many rows are shown in place of a result that is in doubt."""


def solve(operation: str, question: str, frame: Frame) -> Whole | None:
    """None if the question is about something else, or asks for only one cell."""
    question = fold(question)
    if operation == "product" and len(orders := purchases(question)) > 1:
        return arithmetic.bill([solve(operation, one, frame) for one in orders])
    if operation == "several" and len(split(question, operation, _names(frame))) < 2:
        if not re.search("各|分别", question):
            return None
        operation = "list"  # 各款的售价
    if operation == "extreme" and re.search(
        "[卖考]得|[成业]绩|销量|评分", question + frame.passage.path
    ):
        question = question.replace("最好", "最高").replace("最差", "最低")
    turned = frame.turned()
    # In a sheet of specifications the things are the columns, and each row has a unit of its own.
    if turned and turned.measures and not frame.measures:
        frame, turned = turned, None
    task = link(operation, question, frame)
    whole = _OPERATIONS[operation](task, operation) if task else None
    named = task.selection.named if task and len(task.selection.rows) == 1 else {}
    is_cell = [share for at, share in named.items() if at != frame.naming[0]] == [1]
    if turned and not is_cell and not (whole and whole.computed):
        across = link(operation, question, turned)
        if across and _reads_across(across, operation):
            other = _OPERATIONS[operation](across, operation)
            whole = other if other and (other.computed or not whole) else whole
    return replace(whole, computed=None) if whole and not frame.is_certain else whole


def _reads_across(task: Task, operation: str) -> bool:
    """Columns are compared or added only if they are named, or are alike, as months are."""
    if task.selection.things > 1:
        return operation in ("sum", "difference", "compare")
    if operation in ("sum", "average"):
        return len({name[-1:] for name in task.frame.texts(0)}) == 1
    is_narrowed = task.is_bounded or (operation == "list" and task.selection.filters - {0})
    return bool(_WHICH.search(task.question) and (operation == "extreme" or is_narrowed))


def _extreme(task: Task, operation: str) -> Whole | None:
    frame, question = task.frame, task.question
    if len(task.selection.rows) < 2 - task.is_bounded:
        return None
    measure, values = _values(task)
    if not measure or not values:
        return _in_doubt(task)
    label, asked = frame.labels[measure.field], _asked_names(task, measure)
    place = PLACE.search(question)
    worded = re.sub(f"第{FEW}", "最", question) + "最高" * bool(place)  # 前三 are the highest.
    sign = arithmetic.direction(worded, list(values.values()), label)
    figures = arithmetic.converted(list(values.values()))
    # Of 哪个部门销售额最高 over a ledger, no single row is the answer.
    is_grouped = asked is not None and len(set(frame.texts(asked))) < len(frame.records)
    if not sign or not figures or (is_grouped and re.search("[额量数总均]", label + question)):
        return _in_doubt(task)
    signs = {arithmetic.direction(one, []) for one in re.findall(f"最(?:{DEGREE})", question)}
    if len(signs) > 1 and not any(one in label for one in ("最", "限")):  # 最贵的和最便宜的
        ends = [[*values][n] for one in (sign, -sign) for n in arithmetic.ranked(figures, one)]
        return _whole(task, ends, None, measure, [frame.name(row) for row in ends])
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
    is_figure = measures_asked(task.question, frame, selection)
    if operation == "sum" and not is_figure and _HOW_MANY.search(task.question):
        return _count(task, "count")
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
            check = arithmetic.converted([stated[0], *values.values()])
            if not check or abs(check[0] - sum(check[1:])) > abs(check[0]) / 1000:
                return None
            return Whole([frame.quote([cell], "cell", [label])], 1.0, computed, [computed.text])
    return _whole(task, list(values), computed, measure, [computed.text])


def _count(task: Task, operation: str) -> Whole | None:
    frame, selection, question = task.frame, task.selection, task.question
    is_list, asked = not any(frame.labels), _asked_names(task, None)
    kinds = re.search("(?:几|多少)[种款类]", question)
    if not (task.is_bounded or kinds or asked is not None):
        named = [m for m in frame.measures if m.field in selection.named]
        free = [m for m in named or frame.measures if m.field not in selection.filters]
        if own := [m for m in free if re.search("[人台件个]数|数量|库存", frame.labels[m.field])]:
            selection = replace(selection, named={one.field: 1.0 for one in own})
            if len(selection.rows) == len(own) == 1 and selection.filters:
                return Whole(frame.quotes(selection.rows[0], [own[0].field]), 1.0)
            return _combined(replace(task, selection=selection), "sum")
        if named or not _HOW_MANY.search(question):
            return None
    if not task.is_bounded:
        cells = " ".join(frame.text(c) for row in selection.rows[:20] for c in frame.records[row])
        # One row, or rows such as "USB 3.0 ×2", state the number themselves.
        is_stated = re.search(r"(?<![a-z])[x×*] ?\d(?!\d)|\d ?[个x×](?!\d)", fold(cells))
        if len(selection.rows) < 2 or is_stated or (is_list and selection.filters):
            return None
    count = len(selection.rows)
    if kinds or asked is not None:
        names = frame.texts(frame.naming[0] if asked is None else asked)
        distinct = len({names[row] for row in selection.rows})
        count = distinct if distinct > 1 or asked is not None else count
    if count == 1 and not task.is_bounded:  # One name over all the rows: they are not the things.
        return None
    computed = Computed("count", str(count))
    return _whole(task, selection.rows, computed, None, [computed.text]) if count else Whole()


def _product(task: Task, operation: str) -> Whole | None:
    frame, rows = task.frame, task.selection.rows
    if not task.count or not task.selection.filters:
        return None
    cells = fold(" ".join(frame.text(cell) for row in rows[:20] for cell in frame.records[row]))
    if arithmetic.states(cells, task.question, task.count):  # 3个装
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
    if operation != "several" and frame.naming[0] in fields[:-1]:  # 各型号的价格 asks for no 型号.
        fields.remove(frame.naming[0])
    if not any(frame.labels) or not (selection.filters or fields):
        return None
    if not fields and len(rows) == 1 and "各" in task.question:
        fields = sorted({*range(frame.naming[0] + 1, len(frame.labels))} - selection.filters)
    if not fields:
        is_found = operation == "list" and (
            len(rows) > 1 or frame.naming[0] not in selection.filters
        )
        is_wanted = is_found or (operation == "several" and selection.things > 1)
        names = [frame.name(row) for row in rows]
        return _whole(task, rows, None, None, names * is_found) if is_wanted else None
    asked = (
        len(split(task.question, operation, _names(frame)))
        if operation == "several"
        else selection.things
    )
    if operation != "list" and len(fields) * selection.things != asked:
        return None
    if operation == "none" and not selection.filters and len(rows) > _FEW_ROWS:
        return None
    parts = _quotes(frame, rows, fields)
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
        measures = [one for one in frame.measures if one.dimension != "date"]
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
    if fields == [0] and not entities:
        fields = [*range(len(frame.labels))][::-1]
    lead = [frame.quote([frame.lead], "sentences")] if frame.lead and rows[1:] else []
    return Whole(lead + _quotes(frame, rows, fields[::-1]), 1.0, computed, entities)


def _quotes(frame: Frame, rows: Sequence[int], fields: Sequence[int]) -> list[Candidate]:
    """A cell that is merged over several rows is quoted once."""
    quotes = {one.start: one for row in rows[:MAX_PARTS] for one in frame.quotes(row, fields)}
    own = list(quotes.values())[:MAX_PARTS]
    return [one for one in own if not any(o.start < one.start < o.end for o in own)]


def _names(frame: Frame) -> str:
    return fold(" ".join([*frame.labels, *frame.texts(frame.naming[0])]))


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
