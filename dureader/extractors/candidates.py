"""What every extractor gives: candidate answers, and a trace of how it came to them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from dureader.documents import Document
from dureader.records import Considered, PassageTrace
from dureader.retrieval.found import Found
from dureader.retrieval.passages import Range

Method = Literal["span", "sentences", "steps", "cell", "row", "article", "entry"]


class Verdict(NamedTuple):
    side: str
    """One of `VERDICTS`."""
    score: float
    """The probability that it is right."""


@dataclass(frozen=True)
class Candidate:
    document: Document
    number: int
    """What its answer gives as `document`."""
    start: int
    end: int
    score: float
    method: Method
    context: Range
    section: Callable[[], tuple[str, ...]]
    """Most candidates are never shown, so this is worked out on demand."""
    verdict: Callable[[Verdict], Verdict] | None = None
    """From a model with a head for it, given the verdict of the wording alone."""

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]


@dataclass(frozen=True)
class Trace:
    considered: list[Considered] = field(default_factory=list)
    question_words: list[str] = field(default_factory=list)
    passages: list[PassageTrace] = field(default_factory=list)


@dataclass(frozen=True)
class Findings:
    candidates: Iterable[Candidate] = ()
    """Best first. They may repeat one another."""
    no_answer: float | None = None
    trace: Callable[[], Trace] = Trace


class Extractor(Protocol):
    def extract(self, questions: Sequence[Found]) -> list[Findings]:
        """No question's findings depend on the others."""
