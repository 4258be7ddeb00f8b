"""Turns candidates into distinct answers that slice the user's own text."""

from collections.abc import Iterable

from dureader.extractors.candidates import Candidate
from dureader.records import Answer
from dureader.text.clean import display, fold


def distinct(candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    """The first `count` that neither repeat nor mostly overlap an earlier one."""
    kept: dict[str, Candidate] = {}
    for one in candidates:
        if not any(_mostly_overlap(one, other) for other in kept.values()):
            if wording := "".join(fold(display(one.text)).split()):
                kept.setdefault(wording, one)
            if len(kept) == count:
                break
    return list(kept.values())


def as_answer(candidate: Candidate) -> Answer:
    document, (first, last) = candidate.document, candidate.context
    return Answer(
        text=candidate.text,
        score=float(candidate.score),
        document=candidate.number,
        start=candidate.start,
        end=candidate.end,
        context=document.text[first:last],
        display_text=display(candidate.text),
        id=document.id,
        title=document.title,
        page=document.page_at(candidate.start),
        section=candidate.section(),
        context_start=first,
    )


def _mostly_overlap(one: Candidate, other: Candidate) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    shortest = min(one.end - one.start, other.end - other.start)
    return one.document is other.document and one.number == other.number and 2 * shared >= shortest
