"""From an extractor's findings to the result, with its verdict or entities."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice

from dureader.answering.entities import find_entities
from dureader.answering.merge import as_answer, distinct
from dureader.answering.verdict.yesno import worded_verdict
from dureader.answering.versions import latest_first
from dureader.extractors.candidates import Candidate, Findings, Verdict
from dureader.query.kinds import question_type
from dureader.query.parse import Query
from dureader.records import Result
from dureader.text.clean import display

SURE_VERDICT = 0.8
# Verdicts and entities come from this many answers, if they score this share of the best one.
_EVIDENCE, _EVIDENCE_SHARE = 3, 0.3
_VERSIONS = 12


def conclude(query: Query, findings: Findings, top_k: int) -> tuple[Result, list[Candidate]]:
    """The result, and the candidates behind its answers."""
    rest = iter(findings.candidates)
    ordered = latest_first(query, list(islice(rest, _VERSIONS)))
    chosen = distinct(chain(ordered, rest), max(top_k, _EVIDENCE))
    result = Result([as_answer(one) for one in chosen[:top_k]], no_answer=findings.no_answer)
    if not chosen:
        return result, chosen
    floor = _EVIDENCE_SHARE * chosen[0].score
    evidence = [one for one in chosen[:_EVIDENCE] if one.score >= floor]
    if query.kind == "yesno":
        side, score = _verdict(query, evidence, findings.no_answer or 0.0)
        if score > SURE_VERDICT and not result.abstains:
            result = replace(result, yesno=side, yesno_score=score)
        result = replace(result, likeliest_verdict=side)
    elif question_type(query.bare + "?") == "ENTITY":
        texts = [display(one.text) for one in evidence]
        result = replace(result, entity_answers=find_entities(query.text, texts))
    return result, chosen


def _verdict(query: Query, evidence: Sequence[Candidate], no_answer: float) -> Verdict:
    texts = [display(one.text) for one in evidence]
    return evidence[0].verdict or worded_verdict(query.text, texts, no_answer)
