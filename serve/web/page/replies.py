"""What the page shows of an outcome. It gets slices of the documents, never a whole one."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import Any

import numpy as np

from dureader.answering.candidates import Candidate
from dureader.documents import Document
from dureader.pipeline import Outcome
from dureader.records import Answer, Considered, PassageTrace, Result
from dureader.retrieval.passages import Passage
from dureader.text.clean import display
from serve.web.page.tables import table_around

_MARGIN, _PREVIEW = 1500, 650  # Characters. A preview holds the longest passage.
_PASSAGES, _QUESTION_WORDS = 6, 40


def shown(outcome: Outcome) -> dict[str, Any]:
    """What to add to the result's fields, and to those of each of its answers and parts."""
    result, explanation, collection = outcome.result, outcome.explanation, outcome.collection
    is_given = collection is None or not collection.is_stored
    chosen, matches = outcome.chosen[: len(result.answers)], [] if is_given else outcome.passages
    quoted: list[Passage | Candidate] = [*outcome.passages, *outcome.chosen, *outcome.parts]
    documents = {one.number: one.document for one in quoted}
    origins = [_origin(one, explanation.considered) for one in chosen]
    considered = list(dict.fromkeys(explanation.considered[:_PASSAGES] + origins))

    def in_source(answer: Answer) -> dict[str, Any]:
        document = documents.get(answer.document)
        if document is None:
            return _in_context(answer, is_given)
        table = table_around(answer, document, outcome.passages)
        return _place(answer, document.text, 0, is_given) | {"name": document.name, "table": table}

    return {
        "asks_verdict": outcome.query.kind == "yesno",
        "looked_up": bool(chosen) and explanation.method in ("article", "entry"),
        "question_words": explanation.question_words[:_QUESTION_WORDS],
        "answers": [
            in_source(answer) | {"method": one.method, "passage": considered.index(origin)}
            for answer, one, origin in zip(result.answers, chosen, origins, strict=True)
        ],
        "parts": list(map(in_source, result.parts)),
        "considered": [
            _passage(documents[one.document], one.start, one.end, one.section)
            | {"number": one.document if is_given else None, "score": one.score}
            | {"trace": _trace(documents[one.document].text, one, explanation.passages)}
            for one in considered
        ],
        "retrieved": [
            _passage(one.document, one.start, one.end, one.section)
            for one in matches[:_PASSAGES]
            if one.score > 0
        ],
    }


def shown_correction(result: Result) -> dict[str, Any]:
    """As `shown`. No passage was weighed for it."""
    places = [_in_context(one, False) for one in result.answers]
    return {"answers": places, "parts": places, "retrieved": []}


def written(result: Result, is_given: bool) -> dict[str, Any]:
    if result.generated is None:
        error = result.generation_error or "sure"
        status = re.match(r"refused: .*?status (\d+)", error)
        return {"cause": error.partition(":")[0], "status": status and int(status[1])}
    quotes = result.generated.quotes
    return {
        "text": result.generated.text,
        "quotes": [asdict(one) | _in_context(one, is_given) for one in quotes],
    }


def _in_context(answer: Answer, is_given: bool) -> dict[str, Any]:
    return _place(answer, answer.context, answer.context_start, is_given)


def _place(answer: Answer, text: str, offset: int, is_given: bool) -> dict[str, Any]:
    """The text around an answer. `text` starts at `offset` of its document."""
    start, end = answer.start - offset, answer.end - offset
    first, last = max(start - _MARGIN, 0), end + _MARGIN
    cut = [first + offset > 0, last < len(text)]
    around = {"before": text[first:start], "after": text[end:last], "cut": cut}
    return {"number": answer.document if is_given else None, "around": around}


def _passage(document: Document, start: int, end: int, section: Sequence[str]) -> dict[str, Any]:
    names = {key: getattr(document, key) for key in ("name", "id", "title")}
    text = display(document.text[start:end])[:_PREVIEW]
    return names | {
        "number": None,
        "page": document.page_at(start),
        "section": section,
        "text": text,
    }


def _origin(answer: Candidate, considered: Sequence[Considered]) -> Considered:
    """The passage that gave an answer. Steps and articles may reach far beyond it."""

    def fit(one: Considered) -> tuple[bool, ...]:
        return (
            one.document == answer.number,
            (one.start, one.end) == answer.context,
            one.start < answer.end and one.end > answer.start,
            one.start < answer.context[1] and one.end > answer.context[0],
        )

    return max(considered, key=fit)


def _trace(text: str, passage: Considered, traces: Sequence[PassageTrace]) -> dict[str, Any] | None:
    """The words read in a passage. A network's own windows may give several readings, or none."""
    inside = [
        {
            span: (trace.start_probabilities[i], trace.end_probabilities[i], trace.attention[i])
            for i, span in enumerate(trace.offsets)
            if passage.start <= span[0] < passage.end
        }
        for trace in traces
        if trace.document == passage.document
    ]
    # Where two readings share a word, the one that covers more of the passage counts.
    words = {span: own for one in sorted(inside, key=len) for span, own in one.items()}
    if not (offsets := sorted(words)):
        return None
    starts, ends, attention = (
        np.array(part) for part in zip(*map(words.get, offsets), strict=True)
    )
    return {
        "offsets": offsets,
        "words": [text[start:end] for start, end in offsets],
        "gaps": ["", *(_gap(text[one[1] : other[0]]) for one, other in pairwise(offsets))],
        # The page shows tenths of a percent at the finest.
        "starts": starts.round(5).tolist(),
        "ends": ends.round(5).tolist(),
        "attention": attention[:, :_QUESTION_WORDS].round(4).tolist(),
    }


def _gap(text: str) -> str:
    """Between two words may lie spaces, markup, or text that the model skipped."""
    return text if len(text) <= _PREVIEW else " … "
