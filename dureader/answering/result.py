"""From an extractor's findings to the result, with its verdict or entities."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice

from dureader.answering.entities import find_entities
from dureader.answering.merge import as_answer, distinct
from dureader.answering.verdict.yesno import SURE_WORDING, worded_verdict
from dureader.answering.versions import latest_first
from dureader.extractors.candidates import Candidate, Findings
from dureader.extractors.extents import sentences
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
        weigh = evidence[0].verdict
        worded = worded_verdict(query.text, *verdict_evidence(evidence[:1] if weigh else evidence))
        side, score = weigh(worded) if weigh else worded
        if score > (SURE_VERDICT if weigh else SURE_WORDING) and not result.abstains:
            result = replace(result, yesno=side, yesno_score=score)
        result = replace(result, likeliest_verdict=side)
    elif question_type(query.bare + "?") == "ENTITY":
        texts = [display(one.text) for one in evidence]
        result = replace(result, entity_answers=find_entities(query.text, texts))
    return result, chosen


def verdict_evidence(evidence: Sequence[Candidate]) -> tuple[list[str], str]:
    """Whole sentences, as a span may leave out its own 不, and what stands above the first."""
    best = evidence[0]
    return list(map(_in_sentences, evidence)), " ".join(
        [best.document.title or "", *best.section()]
    )


def _in_sentences(one: Candidate) -> str:
    text = one.document.text
    touched = [(a, b) for a, b in sentences(text, *one.context) if a < one.end and one.start < b]
    return display(text[touched[0][0] : touched[-1][1]] if touched else one.text)
