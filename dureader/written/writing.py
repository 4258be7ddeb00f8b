"""From the reader's outcome to a written answer: restate, search again, pick quotes, check."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from functools import partial

from dureader.answering.candidates import Candidate
from dureader.pipeline import Outcome
from dureader.query.parse import Query
from dureader.records import Answer, Generated, Result
from dureader.retrieval.excerpts import scope
from dureader.retrieval.index import Index
from dureader.retrieval.passages import PASSAGE_LENGTH, Passage
from dureader.retrieval.search import search
from dureader.written import prompts
from dureader.written.client import LanguageModel, When
from dureader.written.failures import NotWritten
from dureader.written.figures import unsupported
from dureader.written.sources import PASSAGES, Source, same_document, sources

SURE = 0.8
"""The reader is sure if the chance that it has found the answer is at least this."""
_ANSWERS = 3
_REPLY_SHARE, _LONGEST_REPLY = 0.2, 4000
"""A reply may take this share of the context, up to so many tokens."""
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Brief:
    """All that writing needs, so that the reader is free while the language model works."""

    result: Result
    query: Query
    collection: Index | None
    """The view that the first search had, so that the second is under the same filters."""
    answering: list[Passage]
    """The passages of the reader's best answers, each with its answer's score."""
    found: list[Passage]


def brief(outcome: Outcome, when: When = "always") -> Brief | None:
    """What a language model would write from, or None if it must not be sent this question."""
    result = outcome.result
    chance = 0 if result.no_answer is None else 1 - result.no_answer
    if when == "unsure" and chance >= SURE and not result.abstains:
        return None
    answering = [_passage_of(one, outcome.passages) for one in outcome.chosen[:_ANSWERS]]
    found = [replace(one, score=0.0) for one in outcome.passages]
    return Brief(result, outcome.query, outcome.collection, answering, found)


def written(model: LanguageModel | None, outcome: Outcome) -> Result:
    """The result, with `generated` or `generation_error` if there is a model and it is to be asked.

    >>> written(LanguageModel(url, "qwen3-8b", when="unsure"), outcome).generated
    """
    own = model and brief(outcome, model.when)
    return write(model, [own])[0] if model and own else outcome.result


def write(
    model: LanguageModel, briefs: Sequence[Brief], check: Callable[[], None] = lambda: None
) -> list[Result]:
    """Each result with `generated` or `generation_error`. `check` may raise to end the wait."""
    jobs = [model.start(partial(_write, model, one)) for one in briefs]
    try:
        while wait(jobs, _POLL_SECONDS).not_done:
            check()
    finally:
        for job in jobs:
            job.cancel()
    return list(map(_result, briefs, jobs))


def unwritten(result: Result, reason: NotWritten) -> Result:
    return replace(result, generation_error=str(reason))


def _result(brief: Brief, job: Future[Generated]) -> Result:
    try:
        return replace(brief.result, generated=job.result())
    except NotWritten as reason:
        return unwritten(brief.result, reason)


async def _write(model: LanguageModel, brief: Brief) -> Generated:
    """Two calls, or one if the first search has found all that there is."""
    question, collection = brief.result.question, brief.collection
    cap = min(int(_REPLY_SHARE * model.context), _LONGEST_REPLY)

    def fits(shown: list[Source]) -> bool:
        return prompts.tokens(prompts.picking(question, shown)) + cap <= model.context

    if not fits([]):
        raise NotWritten("no_passages", "the question leaves no room in --llm-context")
    again: list[Passage] = []
    is_small = collection is None or collection.passage_count <= PASSAGES * bool(brief.found)
    if collection and not is_small and (restated := await _restated(model, brief, cap)):
        again = await asyncio.to_thread(_search_again, brief, collection, restated)
    shown = await asyncio.to_thread(sources, [brief.answering, again, brief.found], fits)
    if not shown:
        raise NotWritten("no_passages", "nothing was found to write from")
    reply = await model.ask(prompts.picking(question, shown), prompts.PICKED, cap)
    return _checked(prompts.parsed(reply, prompts.Picked), question, shown)


async def _restated(model: LanguageModel, brief: Brief, cap: int) -> str:
    """Empty if the reply is of no use: the first search's passages may still answer."""
    try:
        messages = prompts.restating(brief.result.question, brief.found)
        reply = await model.ask(messages, prompts.RESTATED, cap)
        return prompts.parsed(reply, prompts.Restated).query
    except NotWritten as reason:
        if reason.code not in ("malformed", "cut_off"):
            raise
        return ""


def _search_again(brief: Brief, collection: Index, restated: str) -> list[Passage]:
    """The model chooses only the words. The codes and the article stay the user's own."""
    found = search(replace(brief.query, text=restated), collection)
    if not collection.is_stored:
        return [replace(one, score=0.0) for one in found]
    # In a stored index, a number is a position among the first search's excerpts. New ones follow.
    taken = max((one.number + 1 for one in brief.found), default=0)

    def number(new: Passage) -> int:
        holders = (one for one in brief.found if scope(one)[0] <= new.start < scope(one)[1])
        return next((one.number for one in holders if same_document(one, new)), taken + new.number)

    return [replace(one, number=number(one), score=0.0) for one in found]


def _passage_of(answer: Candidate, passages: Sequence[Passage]) -> Passage:
    for one in passages:
        if one.number == answer.number and one.start < answer.end and answer.start < one.end:
            return replace(one, score=answer.score)
    place = answer.start, min(answer.end, answer.start + PASSAGE_LENGTH)
    labels = answer.section, answer.context
    return Passage(answer.document, *place, *labels, number=answer.number, score=answer.score)


def _checked(reply: prompts.Picked, question: str, shown: Sequence[Source]) -> Generated:
    if not (reply.text.strip() and reply.quotes):
        raise NotWritten("no_answer", "the language model gave no answer that rests on a quote")
    located = dict(_located(quote, shown) for quote in reply.quotes)
    labels = [text for one in located.values() for text in (one.passage.path, *one.cells)]
    labels += [one.passage.article or "" for one in located.values()]
    quotes = [quote.display_text for quote in located]
    if wording := unsupported(reply.text, question, quotes, "\n".join(labels)):
        cause = f"the written answer holds the number {wording[:40]}, which its quotes do not give"
        raise NotWritten("number_not_quoted", cause)
    return Generated(reply.text.strip(), list(located))


def _located(quote: prompts.Quote, shown: Sequence[Source]) -> tuple[Answer, Source]:
    """Models miscount, so a quote that is not in the passage it names is sought in the others."""
    named = [one for number, one in enumerate(shown, 1) if str(number) == str(quote.passage)]
    for source in (*named, *shown):
        if found := source.quote(quote.text):
            return found, source
    raise NotWritten("quote_not_found", f"the quote {quote.text[:40]!r} is in no passage")
