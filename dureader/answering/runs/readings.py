"""Describes the runs of a question's pages by what the network made of the passages under them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dureader.answering.evidence import Evidence
from dureader.answering.runs.runs import Runs, join_units, promising_units
from dureader.extractors.spans.material import Material, analyse
from dureader.extractors.spans.settings import ReadingSettings
from dureader.extractors.spans.units import Units
from dureader.logistic import sigmoid, softmax
from dureader.query.parse import Query
from dureader.retrieval.search import Page

_FAR = 8.0  # Logits are clipped here, and text that was not read gets the lowest.


@dataclass(frozen=True)
class ReadRuns:
    """All that the ranker sees. It comes from the network's own logits, not from the scorer."""

    material: Material
    runs: Runs
    states: np.ndarray
    """[units, 3H + 1]: the network's states at each unit's first token, on average and at its last,
    then a 1. All are 0 where it was not read, and H is 0 if the network gives no states."""


def read_runs(query: Query, pages: Sequence[Page], evidence: Sequence[Evidence]) -> ReadRuns | None:
    """None if the pages have no words, or nothing was read."""
    material = analyse(query.bare, [one.excerpt for one in pages], ReadingSettings())
    if not (any(material.documents) and evidence):
        return None
    units, passages = promising_units(material), _passage_columns(evidence)
    columns, states = _unit_columns(material, units, pages, evidence, passages)
    units.columns.update(columns)
    runs = join_units(query.bare, material, units)
    owners, marked = runs.spans[runs.first, 0], columns["marked"] * runs.sizes
    in_page = np.bincount(runs.spans[:, 0], marked, len(pages))[owners]
    own = {
        "marked_total": np.log1p(runs.total(marked) / 10),
        "marked_of_page": runs.total(marked) / (in_page + 1),
        "marked_of_all": runs.total(marked) / (marked.sum() + 1),
        **{k: v[owners] for k, v in _page_columns(pages, evidence, passages).items()},
    }
    return ReadRuns(material, replace(runs, features=runs.features | own), states)


def _passage_columns(evidence: Sequence[Evidence]) -> dict[str, np.ndarray]:
    relevance, answerable, span = np.array(
        [(one.reading.relevance, one.reading.answerable, one.span_margin) for one in evidence]
    ).T
    return {
        "relevance": relevance.clip(-_FAR, _FAR),
        "answerable": answerable.clip(-_FAR, _FAR),
        "span": span.clip(-_FAR, _FAR),
        "share": softmax((relevance + answerable) / 2),
        "span_share": softmax(span),
    }


def _unit_columns(
    material: Material,
    units: Units,
    pages: Sequence[Page],
    evidence: Sequence[Evidence],
    passages: dict[str, np.ndarray],
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each token that was read speaks for the unit in which it starts."""
    count = len(units.texts)
    owners, first, last = np.array(
        [
            (
                pages[d].number,
                *(pages[d].start + at for at in material.documents[d].char_span(a, b)),
            )
            for d, a, b in units.spans.tolist()
        ]
    ).T
    places, tables, vectors = [], [], []
    for i, one in enumerate(evidence):
        at, states = one.offsets[:, 0], one.reading.states
        holds = (owners == one.passage.number) & (first <= at[:, None]) & (at[:, None] < last)
        kept = holds.any(axis=1) & (at >= one.passage.start)
        inside = one.reading.inside[one.tokens].clip(-_FAR, _FAR)
        own = [np.full(len(at), values[i]) for values in passages.values()]
        places.append(holds.argmax(axis=1)[kept])
        table = np.column_stack([inside, inside - inside.max(), one.starts, one.ends, *own])
        tables.append(table[kept])
        vectors.append(np.zeros((kept.sum(), 0)) if states is None else states[one.tokens[kept]])
    unit = np.concatenate(places)
    inside, behind, start, end, relevance, answerable, span, share, span_share = np.vstack(tables).T
    tokens = np.bincount(unit, minlength=count)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(unit, values, count)

    def mean(values: np.ndarray, unread: float = 0.0) -> np.ndarray:
        return np.where(tokens > 0, total(values) / tokens.clip(min=1), unread)

    said = [(one.wording, p) for one, p in zip(evidence, passages["span_share"], strict=True)]
    letters = ["".join(filter(str.isalnum, text)) for text in units.texts]
    columns = {
        "network": np.sqrt(total((start + end) / 2 * span_share)),
        "network_sure": total((start + end) / 2 * sigmoid(span)),
        "read": tokens > 0,
        "span_starts": np.sqrt(total(start)),
        "span_ends": np.sqrt(total(end)),
        "says_span": np.array([sum(p for w, p in said if w and w in text) for text in letters]),
        "marked": mean(sigmoid(inside)),
        "inside": mean(inside, -_FAR),
        "inside_behind": mean(behind, -_FAR),
        "passage_relevance": mean(relevance, -_FAR),
        "passage_behind": mean((relevance - passages["relevance"].max()).clip(min=-_FAR), -_FAR),
        "passage_answerable": mean(answerable, -_FAR),
        "passage_share": np.sqrt(mean(share)),
    }
    return columns, _pooled(unit, np.vstack(vectors, dtype=np.float32), tokens)


def _pooled(unit: np.ndarray, vectors: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    states, read = np.zeros((len(tokens), 3 * vectors.shape[1] + 1), np.float32), tokens > 0
    if read.any():
        vectors, sizes = vectors[np.argsort(unit, kind="stable")], tokens[read]
        firsts = sizes.cumsum() - sizes
        means = np.add.reduceat(vectors, firsts) / sizes[:, None]
        ends = vectors[firsts], means, vectors[firsts + sizes - 1], np.ones((len(sizes), 1))
        states[read] = np.hstack(ends)
    return states


def _page_columns(
    pages: Sequence[Page], evidence: Sequence[Evidence], passages: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    owns = np.equal.outer([page.number for page in pages], [e.passage.number for e in evidence])
    best = {n: np.where(owns, passages[n], -_FAR).max(1) for n in ("relevance", "answerable")}
    behind = {f"{name}_behind": values - values.max() for name, values in best.items()}
    return {**best, **behind, "share": owns @ passages["share"]}
