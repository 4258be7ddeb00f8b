"""Proposes the extents in which each passage might answer, from a phrase to its whole section."""

from collections.abc import Iterator, Sequence

import numpy as np

from dureader.answering import extents
from dureader.answering.candidates import Candidate, Method
from dureader.answering.evidence import Evidence
from dureader.documents import Kind
from dureader.logistic import logit
from dureader.query.kinds import asks
from dureader.query.parse import Query
from dureader.retrieval.articles import cited_extent, is_asked_whole
from dureader.retrieval.excerpts import scope
from dureader.retrieval.passages import Passage, Range
from dureader.retrieval.rows import MatchedRow
from dureader.text.sentences import sentences

_CELLS = 3

Proposal = tuple[Range, Method, dict[str, float]]


def propose(query: Query, evidence: Sequence[Evidence]) -> list[Candidate]:
    """A few candidates for each passage. They overlap, and the scorer chooses among them."""
    candidates: list[Candidate] = []
    for one in evidence:
        own: dict[tuple[Range, bool], Candidate] = {}
        proposer = _in_row if one.passage.kind == Kind.ROW else _in_text
        for extent, method, features in proposer(query, one):
            candidate = _candidate(one, extent, method, features)
            own.setdefault((extent, candidate.is_short), candidate)
        candidates += own.values()
    return candidates


def _in_text(query: Query, evidence: Evidence) -> Iterator[Proposal]:
    passage, text = evidence.passage, evidence.passage.document.text
    if is_asked_whole(query, passage):
        yield cited_extent(query, passage), "article", {}
        return
    span = extents.unbroken(text, *evidence.span)
    chances = {"chance": logit(evidence.span_chance), "covers": logit(evidence.span_covers)}
    yield span if query.length == "short" else extents.qualified(text, *span), "span", chances
    run, first, last = _best_sentences(evidence, evidence.pieces), *scope(passage)
    if last - first <= extents.LONGEST and asks(_heading(passage)):
        yield (first, last), "entry", {}
    has_phrase = evidence.span_margin > 0 and evidence.span_chance > 0.27
    close = extents.with_what_it_brings(query, passage, run, has_phrase or query.kind == "yesno")
    wider = (
        extents.paragraph_around(passage, close),
        extents.next_list(passage, run),
        extents.section_around(passage, close),
    )
    for width, extent in enumerate((close, *wider)):
        if extent:
            yield extent, _method(passage, extent), {f"width_{width}": 1.0}


def _in_row(query: Query, evidence: Evidence) -> Iterator[Proposal]:
    passage, cells = evidence.passage, evidence.pieces
    features = cell_features(evidence)
    beliefs = features["labelled"] + features["marked"]
    order = np.argsort(-beliefs, kind="stable")[:_CELLS]
    best, table = cells[order[0]], passage.table
    is_certain = (number := table.row_at(passage.start)) not in table.uncertain_rows
    for i in order if is_certain or query.length == "short" else ():
        own = {name: float(values[i]) for name, values in features.items()}
        yield cells[i], "cell", own | {"chance": float(beliefs[i] - np.logaddexp.reduce(beliefs))}
    row = min(passage.start, best[0]), max(passage.end, best[1])
    if not is_certain:
        near = [c for n in range(number - 1, number + 2) for c in table.rows.get(n, ())]
        first, last = scope(passage)
        row = max(min(c.start for c in near), first), min(max(c.end for c in near), last)
    # A name that reaches in from far above would bring all the rows between.
    elif row[1] - row[0] > extents.COMFORTABLE:
        row = passage.start, passage.end
    yield row, "row", {}
    if best[1] - best[0] > extents.COMFORTABLE // 2:
        yield _best_sentences(evidence, [best]), "sentences", {"width_0": 1.0}


def cell_features(evidence: Evidence) -> dict[str, np.ndarray]:
    """For each cell that was read: how its labels match the question, and the network's belief."""
    passage, count = evidence.passage, len(evidence.pieces)
    matched = {name: np.zeros(count) for name in ("chance", "named", "coverage", "crossing")}
    if isinstance(passage, MatchedRow):
        for i, (start, _) in enumerate(evidence.pieces):
            if (cell := passage.lookup.at(start)) is not None:
                for name, values in matched.items():
                    values[i] = passage.lookup.features[name][cell]
    return {
        "labelled": np.log(matched.pop("chance") + 1e-4),
        "marked": np.log(evidence.chances(evidence.pieces) + 1e-3),
        **{f"cell_{name}": values for name, values in matched.items()},
    }


def _best_sentences(evidence: Evidence, pieces: Sequence[Range]) -> Range:
    text = evidence.passage.document.text
    units = [unit for piece in pieces for unit in sentences(text, *piece)] or list(pieces)
    return extents.best_run(units, evidence.chances(units))


def _heading(passage: Passage) -> str:
    return passage.section[-1] if passage.section else passage.document.title or ""


def _method(passage: Passage, extent: Range) -> Method:
    if passage.kind == Kind.ARTICLE and extent == passage.reach:
        return "article"
    return "steps" if extents.listed_blocks(passage.document, extent) > 1 else "sentences"


def _candidate(
    evidence: Evidence, extent: Range, method: Method, features: dict[str, float]
) -> Candidate:
    passage, (start, end) = evidence.passage, extent
    section = passage.section
    if method == "cell" and isinstance(passage, MatchedRow):
        cell = passage.lookup.at(start)
        section += () if cell is None else passage.lookup.labels(cell)
    elif passage.article and start > passage.reach[0]:
        section += (passage.article,)
    context = min(passage.start, start), max(passage.end, end)
    place = passage.document, passage.number, start, end
    return Candidate(*place, method, context, section, evidence=evidence, features=features)
