"""A candidate answer, and how candidates become distinct answers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from dureader.answering.evidence import Evidence
from dureader.documents import Document
from dureader.records import Answer
from dureader.retrieval.passages import Range
from dureader.text.clean import display, excerpt, fold

Method = Literal["span", "sentences", "steps", "cell", "row", "article", "entry"]


@dataclass(frozen=True)
class Candidate:
    """A slice of a document that may be the answer."""

    document: Document
    number: int
    """What its answer gives as `document`."""
    start: int
    end: int
    method: Method
    context: Range
    section: tuple[str, ...]
    score: float = 0.0
    evidence: Evidence | None = field(default=None, compare=False, repr=False)
    """The passage that it was proposed from. None from a bare network or a baseline."""
    features: dict[str, float] = field(default_factory=dict, compare=False, repr=False)
    """What its proposer knows of it; once it is scored, all that the scorer saw."""
    is_run: bool = False
    """Whether the ranker of long answers proposed it."""

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]

    @property
    def is_short(self) -> bool:
        return self.method in ("span", "cell")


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
    url = document.fields.get("url")
    return Answer(
        text=candidate.text,
        score=float(candidate.score),
        document=candidate.number,
        start=candidate.start,
        end=candidate.end,
        context=document.text[first:last],
        display_text=excerpt(document.text, candidate.start, candidate.end),
        id=document.id,
        title=document.title,
        page=document.page_at(candidate.start),
        section=candidate.section,
        context_start=first,
        url=url if isinstance(url, str) and url.strip() else None,
    )


def _mostly_overlap(one: Candidate, other: Candidate) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    shortest = min(one.end - one.start, other.end - other.start)
    return one.number == other.number and 2 * shared >= shortest
