"""The answers of a bare network or a baseline. Nothing rescores them, so they are its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dureader.answering.candidates import Candidate, Method, distinct
from dureader.answering.explain import explanation
from dureader.answering.places import section_at, with_context
from dureader.extractors.spans.extractor import Extraction
from dureader.records import Considered, Explanation, PassageTrace, Result
from dureader.retrieval.search import Page


def own_candidates(extraction: Extraction, pages: Sequence[Page], count: int) -> list[Candidate]:
    """The first `count` distinct spans."""
    method: Method = "span" if extraction.distribution else "sentences"
    documents = extraction.material.documents
    placed = (
        replace(with_context(pages[d], documents[d], start, end, method), score=min(score, 1.0))
        for d, start, end, score in extraction.spans
    )
    return [replace(c, section=section_at(c.document, c.start)) for c in distinct(placed, count)]


def explain_bare(
    result: Result,
    chosen: Sequence[Candidate],
    extraction: Extraction,
    pages: Sequence[Page],
    documents: int,
) -> Explanation:
    """It weighs no passages, so its candidates are listed instead."""
    total = sum(one.score for one in chosen) or 1.0
    considered = [Considered(c.number, *c.context, c.section, c.score / total) for c in chosen]
    if (found := extraction.distribution) is None:
        return explanation(result, chosen, considered, [], [], documents)
    traces = []
    for (d, first, stop), starts, ends, logits in zip(
        found.passages, found.starts, found.ends, extraction.logits, strict=True
    ):
        words, page = extraction.material.documents[d], pages[d]
        ranges = np.column_stack([words.starts, words.ends])[first:stop] + page.start
        offsets = [(start, end) for start, end in ranges.tolist()]
        chances = starts.tolist(), ends.tolist(), logits.attention.tolist()
        traces.append(PassageTrace(page.number, offsets, *chances))
    return explanation(result, chosen, considered, extraction.material.question, traces, documents)
