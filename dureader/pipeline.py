"""The one way from a question to its result. Every command, route and method comes through here.

`answer` is the whole of it: parse, search, read, propose, score, assemble, conclude. A bare
research network or a baseline takes the short path of `answer_bare`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from dureader.answering.bare import explain_bare, own_candidates
from dureader.answering.candidates import Candidate, distinct
from dureader.answering.choose import choose
from dureader.answering.conclude import ENTITY_SOURCES, conclude, in_parts
from dureader.answering.explain import explain
from dureader.answering.parts.assemble import assemble
from dureader.answering.propose import propose
from dureader.answering.scorer import Scorer, no_answer
from dureader.documents import DocumentLike, as_documents
from dureader.errors import InputError
from dureader.extractors.spans.extractor import Extractor
from dureader.loading import Model
from dureader.query.history import parse_history
from dureader.query.parse import Query, parse_query
from dureader.reading.saved import CONFIDENCE, FAST
from dureader.records import THRESHOLD, Explanation, History, Length, Result
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage
from dureader.retrieval.search import Page, pages, search, whole_pages
from dureader.rewriting.glossary import Glossary
from dureader.rewriting.interpretations import interpretations
from dureader.text.clean import display

NO_MATCH = "No document matches the filter 'where'."


@dataclass(frozen=True)
class Request:
    """The arguments of `Reader.answer`."""

    question: str
    source: Index | Sequence[DocumentLike]
    top_k: int = 3
    length: Length = "auto"
    history: History = ()
    where: Mapping[str, Any] | None = None
    threshold: float = THRESHOLD
    glossary: Glossary = ()
    """Groups of words that mean the same."""
    one_quote: bool = False
    """Whether the answer is never put together from parts, as a data set's is not."""


@dataclass(frozen=True)
class Outcome:
    """A result, with all that led to it."""

    result: Result
    query: Query
    collection: Index | None
    """What was searched. None if a bare network read the given documents whole."""
    passages: list[Passage]
    """What the search found, best first."""
    chosen: list[Candidate]
    """Those behind `result.answers`, and perhaps a few more."""
    explanation: Explanation
    parts: Sequence[Candidate] = ()
    """Those behind `result.parts`, if the answer was assembled and is not just the first chosen."""


def run(model: Model | Extractor, requests: Iterable[Request]) -> list[Outcome]:
    """No outcome depends on the other requests."""
    if isinstance(model, Model):
        return [answer(model, request) for request in requests]
    return answer_bare(model, list(requests))


def answer(model: Model, request: Request) -> Outcome:
    """Tries each way to read the question until one is answered."""
    collection, outcomes = open_collection(request), []
    for query in parse(request, collection):
        outcomes.append(answer_query(model, query, collection, request.one_quote))
        if _found(outcomes[-1]) >= THRESHOLD:
            break
    surest = max(outcomes, key=_found)
    return _noted(outcomes[0] if surest.result.abstains else surest, request)


def answer_query(model: Model, query: Query, collection: Index, one_quote: bool) -> Outcome:
    passages = search(query, collection) if display(query.text) else []
    candidates = scored_candidates(model, query, collection, passages)
    ranked = choose(query, candidates)
    ask = partial(_ask, model, collection)
    whole = None if one_quote else assemble(query, collection, passages, ranked, ask)
    parts = whole.parts if whole else ()
    chosen = distinct([*parts[:1], *ranked], max(query.top_k, ENTITY_SOURCES))
    result = conclude(query, chosen, no_answer(candidates), model.scorer.verdicts)
    result = in_parts(result, whole) if whole else result
    explanation = explain(result, chosen, candidates, _documents(collection, passages))
    return Outcome(result, query, collection, passages, chosen, explanation, parts)


def scored_candidates(
    model: Model, query: Query, collection: Index, passages: Sequence[Passage]
) -> list[Candidate]:
    evidence = model.read(query, passages)
    candidates = propose(query, evidence)
    if model.ranker and query.length == "long":
        candidates += model.ranker.propose(query, pages(collection, passages), evidence)
    return model.scorer.score(query, passages, candidates)


def answer_bare(extractor: Extractor, requests: Sequence[Request]) -> list[Outcome]:
    """The extractor reads whole pages, several questions at a time."""
    asked = list(map(_bare_inputs, requests))
    questions = [(query.text, [one.excerpt for one in own]) for query, _, _, own in asked]
    outcomes = []
    for request, (query, collection, passages, own), extraction in zip(
        requests, asked, extractor.extract(questions), strict=True
    ):
        chosen = own_candidates(extraction, own, max(query.top_k, ENTITY_SOURCES))
        result = conclude(query, chosen, extraction.no_answer, _span_scorer().verdicts)
        documents = len(own) if collection is None else _documents(collection, passages)
        explanation = explain_bare(result, chosen, extraction, own, documents)
        outcome = Outcome(result, query, collection, passages, chosen, explanation)
        outcomes.append(_noted(outcome, request))
    return outcomes


def open_collection(request: Request) -> Index:
    """The documents that the request may see, however they arrived."""
    source = request.source
    index = source if isinstance(source, Index) else Index.of(as_documents(source))
    return index.within(request.where)


def parse(request: Request, collection: Index) -> Iterable[Query]:
    """The ways to read the question, likeliest first. There is at least one."""
    query = _as_typed(request)
    if collection.is_stored and not query.text.strip():
        raise InputError("'question' must be a string that is not empty")
    return interpretations(query, parse_history(request.history), collection, request.glossary)


def _ask(model: Model, collection: Index, query: Query) -> list[Candidate]:
    return scored_candidates(model, query, collection, search(query, collection))


def _as_typed(request: Request) -> Query:
    return parse_query(request.question, request.length, request.top_k, request.threshold)


def _bare_inputs(request: Request) -> tuple[Query, Index | None, list[Passage], list[Page]]:
    """Documents that are read whole need no search, so they are spared the indexing."""
    source = request.source
    is_plain = request.history in ((), [], None) and request.where is None and not request.glossary
    if is_plain and not isinstance(source, Index):
        query = _as_typed(request)
        if whole := whole_pages(dict(enumerate(as_documents(source)))):
            return query, None, [], whole
    collection = open_collection(request)
    query = next(iter(parse(request, collection)))
    passages = search(query, collection)
    return query, collection, passages, pages(collection, passages)


def _found(outcome: Outcome) -> float:
    return 1 - (outcome.result.no_answer or 0.0)


def _noted(outcome: Outcome, request: Request) -> Outcome:
    if not request.where or outcome.collection is None or outcome.collection.passage_count:
        return outcome
    result = replace(outcome.result, note=NO_MATCH)
    return replace(outcome, result=result, explanation=replace(outcome.explanation, result=result))


def _documents(collection: Index, passages: Sequence[Passage]) -> int:
    """How many values an answer's `document` may have."""
    if collection.is_stored:
        return max((one.number + 1 for one in passages), default=0)
    return len(collection)


@cache
def _span_scorer() -> Scorer:
    return Scorer.load(FAST / CONFIDENCE)
