"""Of the scored candidates, which overlap, chooses those to show at the length asked for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from dureader.answering.candidates import Candidate
from dureader.answering.versions import latest_first
from dureader.query.parse import Query

# What an answer is worth if it is right, beside a sentence. In a rule or a manual, a phrase
# without its conditions misleads more often than in plain prose.
_CELL, _SPAN_IN_PROSE, _SPAN_IN_SECTION, _ENTRY = 2.0, 1.3, 0.85, 1.15
_STEPS = 1.1
"""The list that the best sentences belong to, beside that list with more text around it."""
_COST = 0.07
"""A longer answer is likelier to hold what was asked. Its worth falls as this power of its size."""
_GLANCE = 10
"""Characters that are added to every length, so that a few more do not count."""


def choose(query: Query, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The ranker's runs in its order, or else from each passage the extent that is worth most."""
    if runs := [one for one in candidates if one.is_run]:
        scores = accumulate((one.score for one in runs), min)
        return [replace(one, score=score) for one, score in zip(runs, scores, strict=True)]
    by_worth = sorted(candidates, key=lambda one: -one.score * _worth(one))
    fitting = [one for one in by_worth if _fits(query, one)] or by_worth
    chosen = {one.evidence: one for one in reversed(fitting)}.values()
    return latest_first(query, sorted(chosen, key=lambda one: -one.score))


def _fits(query: Query, candidate: Candidate) -> bool:
    if query.length == "short":
        return candidate.is_short
    # A verdict needs its evidence, and a how-to its steps, however sure one phrase is.
    needs_more = query.kind == "yesno" or (query.kind == "method" and candidate.method == "span")
    return not (candidate.is_short and (query.length == "long" or needs_more))


def _worth(candidate: Candidate) -> float:
    worth = (candidate.end - candidate.start + _GLANCE) ** -_COST
    if candidate.method == "span":
        return worth * (_SPAN_IN_SECTION if candidate.section else _SPAN_IN_PROSE)
    if candidate.method == "steps" and candidate.features.get("extent_width_0"):
        return worth * _STEPS
    return worth * {"cell": _CELL, "entry": _ENTRY}.get(candidate.method, 1)
