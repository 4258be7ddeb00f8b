"""The runs of a question's pages, with what the encoder made of each unit and each page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dureader.documents import Document
from dureader.extractors.evidence.options import Option
from dureader.extractors.evidence.weighing import Weighing
from dureader.extractors.heads import sigmoid, softmax
from dureader.extractors.runs.runs import Runs, join_units, promising_units
from dureader.reading.span.material import Material, analyse
from dureader.reading.span.settings import ReadingSettings
from dureader.reading.span.units import Units

_FAR = 8.0  # Logits are clipped here, and text that was not read gets the lowest.


@dataclass(frozen=True)
class Survey:
    """All that the ranker sees. It comes from the encoder's own logits, not from fitted heads."""

    material: Material
    runs: Runs
    names: list[str]
    """Of the runs' last features, which only this ranker has."""
    states: np.ndarray
    """[units, 3, H]: the encoder's states at each unit's first token, on average, and at its last.
    Zero where it was not read."""
    signals: dict[str, float]
    """Of the pages as a whole."""


def survey(
    documents: Sequence[Document], weighing: Weighing, titles: Sequence[float | None]
) -> Survey | None:
    """`titles` holds each title's own relevance. None if the documents have no words."""
    question, options = weighing.query.bare, weighing.options
    material = analyse(question, documents, ReadingSettings())
    if not any(material.documents):
        return None
    units = promising_units(material)
    passages = _passage_columns(options)
    columns, states = _unit_columns(material, units, options, passages)
    units.columns.update(columns)
    runs = join_units(question, material, units)
    pages = _page_columns(options, passages, titles)
    owners, marked = runs.spans[runs.first, 0], columns["marked"] * runs.sizes
    in_page = np.bincount(runs.spans[:, 0], marked, len(documents))[owners]
    own = {
        "marked_total": np.log1p(runs.total(marked) / 10),
        "marked_of_page": runs.total(marked) / (in_page + 1),
        "marked_of_all": runs.total(marked) / (marked.sum() + 1),
        **{name: values[owners] for name, values in pages.items()},
    }
    features = np.column_stack([runs.features, *own.values()]).astype(np.float32)
    signals = {
        **{f"best_{name}": passages[name].max() for name in ("relevance", "answerable", "span")},
        **{f"second_{name}": np.sort(pages[name])[-2] for name in ("relevance", "answerable")},
        **{f"mean_{name}": pages[name].mean() for name in ("relevance", "answerable", "title")},
        "best_title": pages["title"].max(),
        "titled": pages["titled"].mean(),
        "text_size": np.log(runs.sizes.sum()),
        "coverage": max(hits.any(axis=0) @ material.term_weights for hits in material.term_hits),
        "best_sentence": runs.columns["relevance"].max(),
    }
    signals = {name: float(value) for name, value in signals.items()}
    return Survey(material, replace(runs, features=features), list(own), states, signals)


def _passage_columns(options: Sequence[Option]) -> dict[str, np.ndarray]:
    relevance, answerable, span = np.array(
        [(one.reading.relevance, one.reading.answerable, one.span_margin) for one in options]
    ).T
    return {
        "relevance": relevance.clip(-_FAR, _FAR),
        "answerable": answerable.clip(-_FAR, _FAR),
        "span": span.clip(-_FAR, _FAR),
        "share": softmax((relevance + answerable) / 2),
        "span_share": softmax(span),
    }


def _unit_columns(
    material: Material, units: Units, options: Sequence[Option], passages: dict[str, np.ndarray]
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each token that was read speaks for the unit in which it starts."""
    count, owners = len(units.texts), units.spans[:, 0]
    first, last = np.array(
        [material.documents[d].char_span(a, b) for d, a, b in units.spans.tolist()]
    ).T
    places, tables, vectors = [], [], []
    for i, option in enumerate(options):
        passage, at = option.passage, option.offsets[:, 0]
        holds = (owners == passage.number) & (first <= at[:, None]) & (at[:, None] < last)
        kept = holds.any(axis=1) & (at >= passage.start)
        inside = option.reading.inside[option.tokens].clip(-_FAR, _FAR)
        own = [np.full(len(at), passages[name][i]) for name in passages]
        places.append(holds.argmax(axis=1)[kept])
        tables.append(np.column_stack([inside, inside - inside.max(), *option.ends, *own])[kept])
        assert option.reading.states is not None
        vectors.append(option.reading.states[option.tokens[kept]])
    unit = np.concatenate(places)
    inside, behind, start, end, relevance, answerable, span, share, span_share = np.vstack(tables).T
    tokens = np.bincount(unit, minlength=count)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(unit, values, count)

    def mean(values: np.ndarray, unread: float = 0.0) -> np.ndarray:
        return np.where(tokens > 0, total(values) / tokens.clip(min=1), unread)

    said = [(one.wording, p) for one, p in zip(options, passages["span_share"], strict=True)]
    letters = ["".join(filter(str.isalnum, text)) for text in units.texts]
    columns = {
        "read": tokens > 0,
        "network": np.sqrt(total((start + end) / 2 * span_share)),
        "network_sure": total((start + end) / 2 * sigmoid(span)),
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
    return columns, _pooled(unit, np.vstack(vectors), tokens)


def _pooled(unit: np.ndarray, vectors: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    states, read = np.zeros((len(tokens), 3, vectors.shape[1]), np.float32), tokens > 0
    if read.any():
        vectors, sizes = vectors[np.argsort(unit, kind="stable")], tokens[read]
        firsts = sizes.cumsum() - sizes
        means = np.add.reduceat(vectors, firsts) / sizes[:, None]
        states[read] = np.stack([vectors[firsts], means, vectors[firsts + sizes - 1]], 1)
    return states


def _page_columns(
    options: Sequence[Option], passages: dict[str, np.ndarray], titles: Sequence[float | None]
) -> dict[str, np.ndarray]:
    owners = [option.passage.number for option in options]
    columns = {name: np.full(len(titles), -_FAR) for name in ("relevance", "answerable")}
    for name, values in columns.items():
        np.maximum.at(values, owners, passages[name])
    titled = np.array([title is not None for title in titles])
    given = np.array([title or 0.0 for title in titles]).clip(-_FAR, _FAR)
    columns["title"] = np.where(titled, given, columns["relevance"])
    behind = {f"{name}_behind": values - values.max() for name, values in columns.items()}
    share = np.bincount(owners, passages["share"], len(titles))
    return {**columns, **behind, "titled": titled, "share": share}
