"""Orders passages and documents by a model's belief that they answer."""

from collections.abc import Sequence
from dataclasses import replace

from dureader.answering.evidence import read
from dureader.answering.explain import shares_of
from dureader.answering.propose import propose
from dureader.documents import Document
from dureader.extractors.spans.extractor import Extractor
from dureader.loading import Model
from dureader.pipeline import Request, open_collection, parse
from dureader.query.parse import Query, parse_query
from dureader.retrieval.codes import with_codes
from dureader.retrieval.index import CANDIDATES, Index
from dureader.retrieval.passages import Passage
from dureader.retrieval.rows import with_likeliest_rows


def best_passages(model: Model | Extractor, request: Request) -> list[Passage]:
    """Reranked passages score their share of the model's belief, and any past those 0."""
    collection = open_collection(request)
    query = next(iter(parse(request, collection)))
    matches = with_codes(query, collection.find(query, max(query.top_k, CANDIDATES)))
    if isinstance(model, Model):
        rest = [replace(one, score=0.0) for one in matches[CANDIDATES:]]
        matches = _reranked(model, query, matches[:CANDIDATES]) + rest
    return matches[: query.top_k]


def document_shares(
    model: Model | Extractor, question: str, documents: Sequence[Document]
) -> list[float]:
    """Each document's share of the belief. One passage of each is read, matching or not."""
    index, query = Index.of(documents), parse_query(question)
    matches = index.find(query, index.passage_count)
    best = {one.number: one for one in reversed([*matches, *index.passages()])}
    others = [one for one in matches[:CANDIDATES] if one is not best[one.number]]
    passages = with_codes(query, sorted([*best.values(), *others], key=lambda one: -one.score))
    if isinstance(model, Model):
        passages = _reranked(model, query, passages)
    shares, total = [0.0] * len(documents), sum(one.score for one in passages) or 1.0
    for one in passages:
        shares[one.number] += one.score / total
    return shares


def _reranked(model: Model, query: Query, passages: Sequence[Passage]) -> list[Passage]:
    passages = with_likeliest_rows(query, passages)
    candidates = propose(query, read(model.network, query, passages, len(passages)))
    shares = shares_of(model.scorer.score(query, passages, candidates))
    return [replace(evidence.passage, score=share) for evidence, share in shares.items()]
