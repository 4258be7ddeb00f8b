"""Decides whether a question needs more than its best quote, and gathers what it needs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dureader.answering.candidates import Candidate
from dureader.answering.parts.frames import list_frame, table_frame
from dureader.answering.parts.operations import LONGEST_QUESTION, operation_chances
from dureader.answering.parts.prices import counts_out, is_banded, is_rate, price_each
from dureader.answering.parts.selection import select
from dureader.answering.parts.several import Ask, answer_each, names_all
from dureader.answering.parts.solve import solve
from dureader.answering.parts.splitting import split
from dureader.answering.parts.structure import in_line, outline, with_condition
from dureader.answering.parts.whole import Whole, contains, passage_text
from dureader.documents import Kind
from dureader.query.parse import Query
from dureader.records import THRESHOLD
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage
from dureader.text.clean import display, fold

_LIKELY = 0.35
"""An operation that is this likely is tried. The documents must still bear it out."""
_FAINT = 0.1
"""One that is this likely is tried on a table in which the reader is sure of no cell."""
_SURE = 0.7
"""Of one that is this likely, a single quote is not shown in place of the result."""
_TABLES = 3
_EACH = re.compile("各(?:自|是|为|有|多少|几)|分别")
_LISTS = re.compile(r"[、，；;/\s]|,(?!\d{3})")
_NUMERAL = r"[\d两一二三四五六七八九十]"
_COUNTED = rf"{_NUMERAL} ?[^\d\s.,]|[x×*] ?\d"
# A row that has these words states the result itself.
_STATED = {"extreme": "最|[上下]限", "sum": "[合总共累]计|总", "average": "均", "count": _COUNTED}
_STATED |= {"difference": "[差增减比]|变动", "compare": "比"}


def assemble(
    query: Query,
    collection: Index,
    passages: Sequence[Passage],
    chosen: Sequence[Candidate],
    ask: Ask,
) -> Whole | None:
    """None if the first of `chosen` is the whole answer, as it is for most questions.

    Only a question that asks several things has more read for it, through `ask`.
    """
    if not chosen or query.length == "long" or len(query.text) > LONGEST_QUESTION:
        return None
    whole = _assembled(query, passages, chosen, ask)
    return whole.numbered_as(passages) if whole and collection.is_stored else whole


def _assembled(
    query: Query, passages: Sequence[Passage], chosen: Sequence[Candidate], ask: Ask
) -> Whole | None:
    best, chances = chosen[0], operation_chances(query.text)
    chance = 1 - chances.pop("none")
    operation = max(chances, key=chances.__getitem__)
    if chance < _LIKELY or (operation == "product" and is_banded(query)):
        is_hinted = chance >= _FAINT and operation in _STATED
        if is_hinted and _is_row(best) and best.score < THRESHOLD:
            whole = _worked_out(query, operation, _LIKELY, passages, chosen)
            if whole and whole.computed:
                return whole
        priced = price_each(query, best, ask) if is_rate(query, best) else None
        return priced or _every_row(query, best) or with_condition(query, best)

    is_sure = chance >= _SURE
    if operation == "summary":
        return outline(query, passages, best) if is_sure else None
    if whole := _worked_out(query, operation, chance, passages, chosen):
        return whole
    names = fold(" ".join(best.section)) if best.method == "cell" else ""
    if len(parts := split(query.text, operation, names)) > 1:
        subjects = [one.subject for one in parts]
        # A sure sentence or cell that speaks of every thing may be all there is to say.
        may_cover = not best.is_short or (best.method == "cell" and not _EACH.search(query.text))
        covers = may_cover and all(subjects) and names_all(_said(best), subjects)
        if covers and best.score >= THRESHOLD and query.kind == "comparison":
            return None
        whole = answer_each(query, operation, parts, ask)
        return whole if whole.chance >= THRESHOLD or (is_sure and not covers) else None

    # The best quote is shown alone only if it is more than one item, one price or one cell.
    if operation in ("list", "several"):
        asks_each = bool(_EACH.search(query.text))
        whole = in_line(query, best) if is_sure or re.search("各|分别|每个", query.text) else None
        is_half = asks_each and best.method == "cell" and not _LISTS.search(best.text)
    elif (operation == "product" or is_rate(query, best)) and counts_out(query, best):
        whole, is_half = price_each(query, best, ask), is_sure and best.is_short
    else:
        is_half = is_sure and _is_one_of_many(query, operation, best)
    return whole or (Whole() if is_half else None)


def _worked_out(
    query: Query,
    operation: str,
    chance: float,
    passages: Sequence[Passage],
    chosen: Sequence[Candidate],
) -> Whole | None:
    """From the first table or list that answers. If others like it do too, all are quoted."""
    best, score = chosen[0], 0.5 + 0.45 * chance
    # What prose states for sure needs no working out from a table that was merely found.
    is_stated = best.score > (score if operation in _STATED else THRESHOLD) and not _is_row(best)
    found = [one.evidence.passage for one in chosen if one.evidence] + list(passages)
    tables = {(p.document.text, p.reach): p for p in found[::-1] if p.kind == Kind.ROW}
    rows = sorted(tables.values(), key=found.index)[: 0 if is_stated else _TABLES]
    frames = list(map(table_frame, rows))
    is_counted = operation == "count" and best.is_short and re.search(_NUMERAL, best.text)
    if not _is_row(best) and not is_counted:
        frames.insert(0, list_frame(found[0], best.start, best.end))
    solved = [
        (whole, one) for one in frames if one and (whole := solve(operation, query.text, one))
    ]
    if not solved:
        return None
    whole, frame = max(solved, key=lambda pair: pair[0].computed is not None)
    # Where nothing is computed, the reader's sure cell must be among the parts.
    is_rival = best.method == "cell" and best.score >= _SURE and not whole.computed
    if is_rival and not any(contains(part, best) for own, _ in solved for part in own.parts):
        return None
    alike = [own for own, other in solved if other.labels == frame.labels]
    if len({(one.computed, tuple(part.text for part in one.parts)) for one in alike}) > 1:
        entities = [name for one in alike for name in one.entities if operation == "list"]
        whole = Whole([part for one in alike for part in one.parts], 0.75, None, entities)
    return _scored(whole, score * whole.chance)


def _every_row(query: Query, best: Candidate) -> Whole | None:
    """If the question's subject names several rows, the same cell of each. The best stays first."""
    if not best.evidence or not _is_row(best) or query.kind == "yesno":
        return None
    passage = best.evidence.passage
    # The rows that the search has built tell cheaply whether the whole table is worth building.
    near = table_frame(passage, passage.table)
    frame = table_frame(passage) if near and solve("none", query.text, near) else None
    if not frame or not (whole := solve("none", query.text, frame)):
        return None
    own = [one for one in whole.parts if contains(best, one)]
    if not own:
        return None
    parts = [*own, *(one for one in whole.parts if one not in own)]
    return _scored(replace(whole, parts=parts, extends=True), max(best.score, 0.75))


def _is_one_of_many(query: Query, operation: str, best: Candidate) -> bool:
    """Whether the best quote is one cell or row of a table that had to be worked out."""
    if operation not in _STATED or not best.evidence or not _is_row(best):
        return False
    if re.search(
        _STATED[operation], fold(best.text) if operation == "count" else passage_text(best)
    ):
        return False
    frame = table_frame(best.evidence.passage)
    if (
        not frame or not any(frame.labels) or not frame.measures
    ):  # A form has no rows to count or add.
        return operation not in ("count", "sum") and best.features["row_named"] < 1
    selection = select(query.text, frame)
    if selection.filters:
        is_own = len(selection.rows) <= selection.things
    else:
        is_own = best.features["row_named"] > 0.5 and not re.search("哪|谁", query.text)
    is_across = operation in ("sum", "average") and not selection.named and frame.measures[1:]
    return not is_own or bool(is_across)


def _is_row(candidate: Candidate) -> bool:
    return bool(candidate.evidence and candidate.evidence.passage.kind == Kind.ROW)


def _said(candidate: Candidate) -> str:
    return " ".join((*candidate.section[-2:], display(candidate.text)))


def _scored(whole: Whole, chance: float) -> Whole:
    return replace(whole, parts=[replace(one, score=chance) for one in whole.parts], chance=chance)
