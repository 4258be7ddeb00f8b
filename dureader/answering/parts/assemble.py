"""Decides whether a question needs more than its best quote, and gathers what it needs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dureader.answering.candidates import Candidate
from dureader.answering.parts import arithmetic
from dureader.answering.parts.frames import list_frame, table_frame
from dureader.answering.parts.operations import LONGEST_QUESTION, operation_chances
from dureader.answering.parts.several import Ask, answer_each, names_all
from dureader.answering.parts.solve import solve
from dureader.answering.parts.splitting import MAX_QUESTIONS, split
from dureader.answering.parts.structure import outline, with_condition
from dureader.answering.parts.whole import Whole, contains
from dureader.documents import Kind
from dureader.query.parse import Query
from dureader.records import THRESHOLD
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage
from dureader.text.clean import display, fold
from dureader.text.quantities import quantities

_LIKELY = 0.35
"""An operation that is this likely is tried. The documents must still bear it out."""
_SURE = 0.7
"""Of one that is this likely, a single quote is not shown in place of the result."""
_TABLES = 3
_JOINED = ("several", "compare", "difference", "sum")
# A row that has these words states the result itself.
_STATED = {"extreme": "最|[上下]限", "sum": "[合总共累]计|总", "average": "均", "count": r"\d"}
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
    chances, best = operation_chances(query.text), chosen[0]
    chance = 1 - chances.pop("none")
    operation = max(chances, key=chances.__getitem__) if chance >= _LIKELY else "none"
    if operation == "summary":
        return outline(query, passages, best) if chances[operation] >= _SURE else None
    if operation == "none":
        return _every_row(query, best) or with_condition(query, best)
    if whole := _worked_out(query, operation, chance, passages, chosen):
        return whole
    if operation in _JOINED and len(parts := split(query.text, operation)) > 1:
        subjects = [one.subject for one in parts]
        # A sure passage that speaks of every thing may be all there is to say.
        covers = not best.is_short and all(subjects) and names_all(_said(best), subjects)
        if covers and best.score >= THRESHOLD and query.kind == "comparison":
            return None
        is_few = len(parts) <= MAX_QUESTIONS
        whole = answer_each(query, operation, parts, ask) if is_few else Whole()
        return whole if whole.chance >= THRESHOLD or (chance >= _SURE and not covers) else None
    if operation == "product" and chance >= _SURE:
        return _times(query, best)
    return Whole() if chance >= _SURE and _is_one_of_many(operation, best) else None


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
    if not _is_row(best) and not (operation == "count" and best.is_short):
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
    for table in (passage.table, None):
        frame = table_frame(passage, table)
        if not (whole := frame and solve("none", query.text, frame)):
            return None
    own = [one for one in whole.parts if contains(best, one)]
    if not own:
        return None
    parts = [*own, *(one for one in whole.parts if one not in own)]
    return _scored(replace(whole, parts=parts), max(best.score, 0.75))


def _times(query: Query, best: Candidate) -> Whole | None:
    """A price in prose, times the question's count. The price of one must not pass for theirs."""
    said = fold(_said(best))
    if not (count := arithmetic.count_in(fold(query.text), said)):
        return None
    context = fold(best.document.text[max(best.start - 8, 0) : best.end + 4])
    prices = [one for one in quantities(display(best.text)) if one.dimension == "yuan"]
    per = re.search(r"[每/]人?(公斤|小时|\w)|一(\w)(?=\d)|元一(\w)", context)
    if len(prices) != 1 or not (per or "单价" in context):
        return Whole() if best.is_short else None
    computed = arithmetic.product(count, prices[0], per[per.lastindex or 0] if per else "")
    return Whole([best], best.score, computed, [computed.text]) if computed else Whole()


def _is_one_of_many(operation: str, best: Candidate) -> bool:
    """Whether the best quote is one row of a table that had to be worked out."""
    if operation not in _STATED or not best.evidence or not _is_row(best):
        return False
    text = fold(best.text if operation == "count" else best.evidence.passage.searchable)
    return not re.search(_STATED[operation], text) and best.features["row_named"] < 1


def _is_row(candidate: Candidate) -> bool:
    return bool(candidate.evidence and candidate.evidence.passage.kind == Kind.ROW)


def _said(candidate: Candidate) -> str:
    return " ".join((*candidate.section[-2:], display(candidate.text)))


def _scored(whole: Whole, chance: float) -> Whole:
    return replace(whole, parts=[replace(one, score=chance) for one in whole.parts], chance=chance)
