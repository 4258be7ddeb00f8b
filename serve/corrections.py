"""Corrections beside the documents: which one each draws on, and if it still holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from dureader.answering.candidates import Candidate, as_answer
from dureader.errors import InputError
from dureader.query.parse import parse_query
from dureader.query.terms import content_words
from dureader.reader import Reader
from dureader.records import THRESHOLD, Answer, Result
from dureader.retrieval import Index
from dureader.retrieval.passages import Passage
from dureader.text.clean import display, fold
from serve.rewordings import Asked, best_match
from serve.state import Correction

_SENTENCE_END = re.compile("[。\n]")
_SEARCHED = 5
_DRAWN_SHARE = 0.5
"""An answer draws on a passage that holds this share of its pairs of characters."""


@dataclass(frozen=True)
class Entry:
    """A correction, as it stands against one build of the index."""

    correction: Correction
    document: int | None
    """The position of the document that it draws on, if the index still has that."""
    answer: Answer | None
    """None if its passage has changed or its document has gone. It then answers nothing."""
    asked: Asked


def placed(stored: Sequence[Correction], index: Index) -> list[Entry]:
    labels = index.labels() if any(one.source is not None for one in stored) else {}
    numbers = {(one.get("name"), one.get("id")): n for n, one in labels.items()}
    return [_placed(one, numbers.get((one.file, one.source)), index) for one in stored]


def drawn_from(index: Index, correction: Correction, source: str | int | None) -> Correction:
    """Tie a correction to the document `source`, or else to the one that it repeats or amends."""
    within, answer = index if source is None else index.within({"id": source}), correction.answer
    found = within.find(parse_query(f"{correction.question}\n{answer}"), _SEARCHED)
    best = _concerned(correction, found)
    if source is not None and not (best := best or next(chain(found, within.passages()), None)):
        raise InputError(f"source: the collection has no document with the id {source!r}")
    if best is None:
        return correction
    document, passage = best.document, None
    start = document.text.find(answer, max(0, best.start - len(answer) + 1), best.end + len(answer))
    if start < 0 and source is not None:
        start = document.text.find(answer)
    if start >= 0:
        around = _overlapping(index, best.number, start, start + len(answer))
        first = min([start, *(one.start for one in around)])
        passage = document.text[first : max([start + len(answer), *(one.end for one in around)])]
    return replace(correction, file=document.name, source=document.id, passage=passage)


def _concerned(correction: Correction, found: Sequence[Passage]) -> Passage | None:
    """The passage that a correction quotes, or the best match if it repeats that or is about it.

    A new figure for a restricted document repeats none of it, and is just as restricted.
    """
    words = content_words(correction.question)
    held = [[word in fold(one.searchable) for word in words] for one in found]
    for passage, own in zip(found, held, strict=True):
        if correction.answer in passage.text and any(own):
            return passage
    if found and ((words and all(held[0])) or _repeats(correction.answer, found[0].searchable)):
        return found[0]
    return None


def _repeats(answer: str, text: str) -> bool:
    own, text = "".join(fold(display(answer)).split()), "".join(fold(display(text)).split())
    pairs = [a + b for a, b in pairwise(own)] or [own]
    return sum(pair in text for pair in pairs) >= _DRAWN_SHARE * len(pairs)


def _overlapping(index: Index, number: int, start: int, end: int) -> list[Passage]:
    return [one for one in index.passages_of(number) if one.start < end and start < one.end]


def _placed(correction: Correction, number: int | None, index: Index) -> Entry:
    text, passage, asked = correction.answer, correction.passage, Asked(correction.question)
    first = None if number is None else next(index.passages_of(number), None)
    if correction.source is not None and first is None:
        return Entry(correction, None, None, asked)
    if not (passage and first):
        written = Answer(text, 1.0, 0, 0, len(text), text, text, title=correction.question)
        return Entry(correction, number, written, asked)
    if (at := first.document.text.find(passage)) < 0:
        return Entry(correction, number, None, asked)
    start = at + passage.index(text)
    around = _overlapping(index, first.number, start, start + len(text)) or [first]
    place = first.document, 0, start, start + len(text)
    quote = Candidate(*place, "sentences", (at, at + len(passage)), around[0].section, 1.0)
    return Entry(correction, number, as_answer(quote), asked)


def matching(
    reader: Reader, entries: Sequence[Entry], typed: str, read: str, threshold: float = THRESHOLD
) -> tuple[Correction, Result] | None:
    """The correction for a question, as it was `typed` or as it was `read`, with its result."""
    usable = {one.asked: (one.correction, one.answer) for one in entries if one.answer}
    texts = {asked: _in_its_sentences(answer) for asked, (_, answer) in usable.items()}
    asked, chance = best_match(reader, texts, typed, read)
    if asked is None or chance < max(threshold, THRESHOLD):
        return None
    correction, answer = usable[asked]
    answers = [replace(answer, score=chance)]
    return correction, Result(answers, no_answer=1 - chance, question=read, parts=answers)


def _in_its_sentences(answer: Answer) -> str:
    text, start = answer.context, answer.start - answer.context_start
    end = _SENTENCE_END.search(text, start + len(answer.text) - 1)
    return text[max(text.rfind(mark, 0, start) for mark in "。\n") + 1 : end and end.end()]
