"""From the chosen candidates to the result, with its verdict or its entities."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dureader.answering.candidates import Candidate, as_answer
from dureader.answering.entities import find_entities
from dureader.answering.parts.whole import Whole
from dureader.answering.verdict.judge import judge
from dureader.logistic import Head
from dureader.query.kinds import question_type
from dureader.query.parse import Query
from dureader.records import Result
from dureader.text.clean import display

SURE_VERDICT = 0.7
"""A verdict that is less likely than this is withheld."""
ENTITY_SOURCES = 3
"""Entities come from this many answers, if they score a fair share of the best one."""
_FAIR_SHARE = 0.3


def conclude(
    query: Query,
    chosen: Sequence[Candidate],
    no_answer: float | None,
    verdict_heads: Mapping[str, Head],
) -> Result:
    """`chosen` are distinct, best first."""
    answers = [as_answer(one) for one in chosen[: query.top_k]]
    question = query.shown or query.text
    result = Result(answers, no_answer=no_answer, question=question, threshold=query.threshold)
    if not result.abstains:
        result = replace(result, parts=answers[:1])
    if chosen and query.kind == "yesno":
        side, score = judge(verdict_heads, query, chosen[0])
        result = replace(result, likeliest_verdict=side)
        # A bare network's score is a span's probability, which says nothing of the evidence.
        score = min(score, chosen[0].score) if chosen[0].evidence else score
        if score >= SURE_VERDICT and not result.abstains:
            result = replace(result, yesno=side, yesno_score=score)
    elif chosen and question_type(query.bare + "?") == "ENTITY":
        floor = _FAIR_SHARE * chosen[0].score
        texts = [display(one.text) for one in chosen[:ENTITY_SOURCES] if one.score >= floor]
        result = replace(result, entity_answers=find_entities(query.text, texts))
    return result


def in_parts(result: Result, whole: Whole) -> Result:
    """The result of a question that needs several quotes. One quote's verdict would not hold."""
    no_answer = min(1 - whole.chance, result.no_answer or 0) if whole.extends else 1 - whole.chance
    result = replace(result, no_answer=no_answer, yesno=None, yesno_score=None)
    if result.abstains:
        return replace(result, parts=[])
    if not whole.parts:  # At a threshold of 0, nothing is refused.
        return replace(result, parts=result.answers[:1])
    parts, entities = list(map(as_answer, whole.parts)), tuple(dict.fromkeys(whole.entities))
    is_entity = result.entity_answers or question_type(result.question + "?") == "ENTITY"
    entities = (entities or result.entity_answers) if is_entity else ()
    return replace(result, parts=parts, computed=whole.computed, entity_answers=entities)
