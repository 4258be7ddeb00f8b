"""The one way from a question to its result. Every command, route and method comes through here.

`query` reads the question, `retrieval` finds passages, an extractor proposes candidates, and
`answering` concludes.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dureader.answering.result import conclude
from dureader.answering.written.client import LanguageModel
from dureader.answering.written.sources import sources
from dureader.answering.written.writing import Brief, write
from dureader.conversation.resolve import fitted_heads, searcher, standalone
from dureader.documents import Document, DocumentLike, as_documents
from dureader.errors import InputError, check_top_k
from dureader.extractors.candidates import Candidate, Extractor, Findings
from dureader.extractors.models import Structured
from dureader.query.history import History, parse_history
from dureader.query.parse import parse_query
from dureader.records import Considered, Explanation, Length, Result
from dureader.retrieval.codes import with_codes
from dureader.retrieval.found import Found
from dureader.retrieval.index import CANDIDATES, Index
from dureader.retrieval.passages import Passage


@dataclass(frozen=True)
class Request:
    question: str
    source: Index | Sequence[DocumentLike]
    top_k: int = 3
    length: Length = "auto"
    history: History = ()
    where: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Outcome:
    """A result, with all that led to it."""

    result: Result
    found: Found
    findings: Findings
    chosen: list[Candidate]

    def brief(self) -> Brief:
        """What a language model would write from."""
        return Brief(self.result, self.found.query.text, sources(self.chosen, self.found.passages))

    def explanation(self) -> Explanation:
        trace, found = self.findings.trace(), self.found
        count = len(found.given) if found.given is not None else len(found.excerpts)
        shares = [0.0] * count
        for one in trace.passages:
            shares[one.document] += (sum(one.start_probabilities) + sum(one.end_probabilities)) / 2
        considered = self._considered(trace.considered)
        if not trace.passages:
            for place in considered:
                shares[place.document] += place.score
        method = self.chosen[0].method if self.chosen else None
        words = trace.question_words
        return Explanation(self.result, words, shares, trace.passages, considered, method)

    def _considered(self, passages: list[Considered]) -> list[Considered]:
        """An extractor that weighs no passages has weighed its candidates."""
        if not self.chosen:
            return passages
        if passages:
            best = self.chosen[0]
            own = [
                p
                for p in passages
                if p.document == best.number
                and p.start < best.context[1]
                and p.end > best.context[0]
            ]
            return own[:1] + [one for one in passages if one not in own[:1]]
        total = sum(one.score for one in self.chosen) or 1.0
        return [Considered(c.number, *c.context, c.section(), c.score / total) for c in self.chosen]


def run(extractor: Extractor, requests: Iterable[Request]) -> list[Outcome]:
    """Requests may share a network's batches, and no outcome depends on the others."""
    asked = list(requests)
    searched = list(map(search, asked))
    outcomes = []
    for request, found, findings in zip(asked, searched, extractor.extract(searched), strict=True):
        result, chosen = conclude(found.query, findings, request.top_k)
        outcomes.append(Outcome(result, found, findings, chosen))
    return outcomes


def written(model: LanguageModel | None, outcome: Outcome) -> Result:
    """The last stage, if there is a language model: the result with its answer, or the reason."""
    return write(model, [outcome.brief()])[0] if model else outcome.result


def passages(extractor: Extractor, request: Request) -> list[Passage]:
    """Reranked passages score their share of the model's belief, and any past those 0."""
    found = search(request)
    matches = found.best(max(request.top_k, CANDIDATES))
    if isinstance(extractor, Structured):
        rest = [replace(one, score=0.0) for one in matches[CANDIDATES:]]
        matches = extractor.evidence.rerank(found.query, matches[:CANDIDATES]) + rest
    return matches[: request.top_k]


def document_shares(
    extractor: Extractor, question: str, documents: Sequence[Document]
) -> list[float]:
    """Each document's share of the belief. One passage of each is read, matching or not."""
    index, query = Index.of(documents), parse_query(question)
    matches = index.find(query, index.passage_count)
    best = {one.number: one for one in reversed([*matches, *index.passages()])}
    others = [one for one in matches[:CANDIDATES] if one is not best[one.number]]
    read = with_codes(query, sorted([*best.values(), *others], key=lambda one: -one.score))
    if isinstance(extractor, Structured) and read:
        read = extractor.evidence.rerank(query, read)
    shares, total = [0.0] * len(documents), sum(one.score for one in read) or 1.0
    for one in read:
        shares[one.number] += one.score / total
    return shares


def search(request: Request) -> Found:
    check_top_k(request.top_k)
    query, history = parse_query(request.question, request.length), parse_history(request.history)
    source = request.source if isinstance(request.source, Index) else as_documents(request.source)
    if isinstance(source, Index) and not query.text.strip():
        raise InputError("'question' must be a string that is not empty")
    found = Found(query, source, request.where)
    if not history:
        return found
    question = standalone(query.text, history, searcher(found), fitted_heads())
    return found.asking(parse_query(question, request.length))
