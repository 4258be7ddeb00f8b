"""What the scorer sees of each passage and each candidate.

What a rule knows, such as a missing model number, is a feature here, and never a decision. A stored
scorer names its features, so they may be added to, but not changed or removed without a migration.
"""

import re
from collections.abc import Sequence
from typing import get_args

import numpy as np
from rapidfuzz import fuzz

from dureader.answering.candidates import Candidate, Method
from dureader.answering.coverage import Coverage
from dureader.answering.evidence import Evidence
from dureader.answering.extents import COMFORTABLE, FIGURE, LONGEST, listed_blocks
from dureader.answering.propose import cell_features
from dureader.documents import Kind
from dureader.logistic import logit, sigmoid, softmax
from dureader.query.kinds import KINDS, asks
from dureader.query.parse import Query
from dureader.query.terms import ASKING
from dureader.retrieval.articles import is_asked_whole, is_cited
from dureader.retrieval.codes import holds, with_codes
from dureader.retrieval.passages import Passage
from dureader.retrieval.rows import MatchedRow
from dureader.text.clean import fold

Row = dict[str, float]

EXTENT = "extent_"
"""Starts the name of each feature of a candidate that is not one of its passage."""
_FAR = 10  # Logits are clipped here.
_ENTRY_MARK = re.compile(r"^(?:问题?|q)?\s?\d{0,3}\s?[:.、)]")
_JOINS = re.compile("[和与及跟、]|分别|各")
_CELL = ("labelled", "marked", "cell_named", "cell_coverage", "cell_crossing")
_PROPOSED = (*_CELL, "chance", "covers", "run_value", "run_rank", *(f"width_{n}" for n in range(4)))
"""A proposer's own features. They are 0 for the other proposers' candidates."""


def passage_features(
    query: Query, passages: Sequence[Passage], evidence: Sequence[Evidence]
) -> tuple[list[Row], Coverage]:
    """A row for each of `evidence`. `passages` are all that the search found, read or not."""
    coverage = Coverage(query, [one.searchable for one in passages])
    shared = _of_question(query, passages, coverage)
    top = max(max(one.score for one in passages), 1e-9)
    rows = [
        shared
        | _of_reading(query, one)
        | _of_place(query, one.passage, coverage)
        | _of_row(one, coverage)
        | coverage.gaps(text := fold(one.passage.searchable))
        | {"measure": coverage.measure(text)}
        | {"search": one.passage.score / top, "search_rank": np.log1p(one.rank)}
        for one in evidence
    ]
    for row in rows:
        # A cell's row is not named and a word is nowhere; or its column is not, but another is.
        elsewhere = max(row["lacks_any"] - row["anywhere_lacks_any"], 0)
        row["row_absent"] = row["row_unnamed"] * row["anywhere_lacks_any"]
        row["column_elsewhere"] = row["column_unnamed"] * elsewhere
    _add_comparisons(rows, evidence)
    return rows, coverage


def extent_features(query: Query, candidate: Candidate, coverage: Coverage) -> Row:
    evidence, text = candidate.evidence, fold(candidate.text)
    assert evidence
    extent, size = (candidate.start, candidate.end), len("".join(text.split()))
    is_own = candidate.number == evidence.passage.number
    inside = evidence.holds([extent])[0] & is_own
    marks = sigmoid(evidence.reading.inside[evidence.tokens])
    listed = listed_blocks(candidate.document, extent)
    how = query.kind == "method"
    features = {
        **dict.fromkeys(_PROPOSED, 0.0),
        **candidate.features,
        **{f"is_{method}": method == candidate.method for method in get_args(Method)},
        "is_run": candidate.is_run,
        "size": np.log1p(size),
        "too_long": size > COMFORTABLE,
        "too_long_for_fact": size > COMFORTABLE and not how,
        "far_too_long": size > LONGEST,
        "span_inside": logit(inside @ (evidence.starts + evidence.ends) / 2),
        "marks_inside": logit(inside @ marks / (marks.sum() + 1e-6)),
        "marked_mean": inside @ marks / max(inside.sum(), 1),
        "read_share": inside.mean(),
        "listed": np.log1p(listed),
        "listed_for_how": np.log1p(listed) * how,
        "size_for_how": np.log1p(size) * how,
        "leads_on": text.rstrip().endswith(":"),
        "has_figure": query.kind in ("quantity", "time") and bool(FIGURE.search(text)),
        "echo": coverage.named(text[:COMFORTABLE]),
        "measure": coverage.measure(text),
        **coverage.overlap(text),
    }
    return {EXTENT + name: value for name, value in features.items()}


def _of_question(query: Query, passages: Sequence[Passage], coverage: Coverage) -> Row:
    text = fold(query.bare)
    codes = [code for code in query.codes if "." not in code]
    return {
        **{f"asks_{kind}": kind == query.kind for kind in KINDS},
        **{f"anywhere_{k}": v for k, v in coverage.gaps(coverage.everywhere).items()},
        "question_size": np.log1p(min(len(text), 40)),
        "question_words": np.log1p(len(coverage.words)),
        "has_question_word": bool(ASKING.search(text)),
        "joins": bool(_JOINS.search(text)),
        "passages": np.log(len(passages)),
        "wants_long": query.length == "long",
        "absent": query.is_absent,
        "absent_code": not all(holds(coverage.everywhere, code) for code in codes),
        "absent_article": bool(query.article) and not any(is_cited(query, p) for p in passages),
    }


def _of_reading(query: Query, evidence: Evidence) -> Row:
    reading = evidence.reading
    side = np.logaddexp.reduce(reading.verdict[:3]) - reading.verdict[3]
    logits = {
        "relevance": reading.relevance,
        "answerable": reading.answerable,
        "span_margin": evidence.span_margin,
        "inside": reading.inside[evidence.tokens].max(),
        "takes_side": side * (query.kind == "yesno"),
    }
    return {name: min(max(float(value), -_FAR), _FAR) for name, value in logits.items()} | {
        "marked_share": float(sigmoid(reading.inside[evidence.tokens]).mean()),
        "span": logit(evidence.span_chance),
        "span_size": np.log1p(evidence.span[1] - evidence.span[0]),
    }


def _of_place(query: Query, passage: Passage, coverage: Coverage) -> Row:
    """What stands above the passage, and whether that is what the question names."""
    title = passage.document.title or ""
    heading = passage.section[-1] if passage.section else title
    asked, own = (_letters(one) for one in (query.text, _ENTRY_MARK.sub("", fold(heading))))
    path = coverage.overlap(fold(passage.path))
    return {
        "size": np.log1p(passage.end - passage.start),
        "in_row": passage.kind == Kind.ROW,
        "in_article": passage.kind == Kind.ARTICLE,
        "in_section": bool(passage.section),
        "opens_section": passage.start == passage.reach[0],
        "listed_here": np.log1p(listed_blocks(passage.document, (passage.start, passage.end))),
        "path_letters": path["letters"],
        "path_words": path["words"],
        "title_named": coverage.named(title),
        "heading_named": coverage.named(heading),
        "heading_alike": fuzz.ratio(asked, own) / 100,
        "heading_asks": asks(heading),
        "heading_is_question": asked == own and asks(heading),
        "heading_extended": coverage.extends(heading),
        "heading_says_more": any(word not in asked for word in re.findall("[a-z]+", own)),
        "cited": is_cited(query, passage),
        "asked_whole": is_asked_whole(query, passage),
        "lacks_code": not all(holds(passage.searchable, code) for code in query.codes),
        "rival_code": not with_codes(query, [passage]),
    }


def _of_row(evidence: Evidence, coverage: Coverage) -> Row:
    """Whether the question names the row and the column of the likeliest cell."""
    names = ("row_named", "row_unnamed", "row_extended", "column_named", "column_unnamed")
    row = dict.fromkeys((*names, *(f"best_{name}" for name in _CELL)), 0.0)
    if not isinstance(passage := evidence.passage, MatchedRow):
        return row
    features, lookup = cell_features(evidence), passage.lookup
    best = int((features["labelled"] + features["marked"]).argmax())
    row |= {f"best_{name}": float(features[name][best]) for name in _CELL}
    if (cell := lookup.at(evidence.pieces[best][0])) is None:
        return row
    table, own = lookup.table, lookup.cells[cell]
    beside = [table.text(one)[:80] for one in table.rows[own.row] if one != own]
    above = [table.text(one)[:80] for one in table.column_labels(own)]
    for name, labels in (("row", beside), ("column", above)):
        if labels:
            row[f"{name}_named"] = max(map(coverage.named, labels))
            row[f"{name}_unnamed"] = 1 - row[f"{name}_named"] ** 3
    return row | {"row_extended": any(map(coverage.extends, beside))}


def _add_comparisons(rows: Sequence[Row], evidence: Sequence[Evidence]) -> None:
    """How each passage stands among the others that were read."""
    for name in ("relevance", "answerable", "meaning", "heading_named", "best_cell_coverage"):
        best = max(row[name] for row in rows)
        for row in rows:
            row[f"{name}_behind"] = row[name] - best
    beliefs = np.array([(row["relevance"] + row["answerable"]) / 2 for row in rows])
    shares, wordings = softmax(beliefs), np.array([one.wording for one in evidence])
    for i, row in enumerate(rows):
        others, agrees = np.arange(len(rows)) != i, wordings == wordings[i]
        row["share"] = logit(shares[i] * 0.98)
        row["agreement"] = sigmoid(beliefs[others & agrees]).sum().clip(max=2)
        row["rival"] = sigmoid(beliefs[~agrees].max(initial=-_FAR))
        row["best_other"] = beliefs[others].max(initial=-_FAR)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))
