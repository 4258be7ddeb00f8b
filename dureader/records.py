"""The typed records that cross module borders. Offsets are half-open, in code points."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from dureader.documents import Document

QUESTION_TYPES = ("DESCRIPTION", "ENTITY", "YES_NO")
VERDICTS = ("Yes", "No", "Depends")

Length = Literal["auto", "short", "long"]
History = Sequence[str | Mapping[str, str | None]]
"""Earlier turns, oldest first: each a question, or `{question, answer}`."""
THRESHOLD = 0.5
"""By default a reader abstains if the chance that it has found the answer is lower."""


class TextSpan(NamedTuple):
    """A slice of one of a question's documents, as the user gave it."""

    document: int
    char_start: int
    char_end: int


@dataclass(frozen=True)
class Question:
    """A record of a data file. Only `text` and `documents` may reach prediction."""

    id: str | int
    text: str
    documents: tuple[Document, ...]
    type: str | None = None
    answers: tuple[str, ...] = ()
    answer_offsets: tuple[TextSpan, ...] = ()
    """Where the answers stand, if the file says so. They then need no locating."""
    squad: bool = False
    """From a SQuAD-format file, whose references are exact slices."""
    length: Length = "auto"
    """How long the answers of its file's format are."""
    turn: tuple[str | int, int] | None = None
    """In CoQA's format, its story's id and its number there. `text` holds earlier turns too."""


@dataclass(frozen=True)
class Answer:
    """`text` is always `documents[document][start:end]`; `display_text` drops its markup."""

    text: str
    score: float
    """From a built-in model, the chance that this answer is right."""
    document: int
    start: int
    end: int
    context: str
    display_text: str
    id: str | int | None = None
    title: str | None = None
    page: int | None = None
    section: tuple[str, ...] = ()
    """The headings above it, outermost first; for a cell, then its row's and column's labels."""
    context_start: int = 0
    url: str | None = None
    """The address of its original."""


@dataclass(frozen=True)
class Generated:
    """What a language model wrote. Each quote was found in the passages that it was given."""

    text: str
    quotes: list[Answer]


@dataclass(frozen=True)
class Computed:
    """What code worked out from a result's parts, such as the `text` "480" by a "product"."""

    operation: str
    text: str


@dataclass(frozen=True)
class Result:
    """What a reader makes of a question. Show `parts` unless it `abstains`."""

    answers: list[Answer]
    """Alternatives, best first. They are given even when it abstains."""
    yesno: str | None = None
    no_answer: float | None = None
    """The chance that it has not found the answer, or None from a model that cannot tell."""
    entity_answers: tuple[str, ...] = ()
    yesno_score: float | None = None
    generated: Generated | None = None
    generation_error: str | None = None
    """Why `generated` is None, if a written answer was asked for."""
    question: str = ""
    """As it was read: after its history, typos and the glossary."""
    parts: list[Answer] = field(default_factory=list)
    """The quotes that make up the answer between them. Empty when it abstains."""
    computed: Computed | None = None
    note: str | None = None
    """Why nothing was read, if the cause lies in the request."""
    threshold: float = field(default=THRESHOLD, repr=False)
    likeliest_verdict: str | None = field(default=None, repr=False)
    """For predictions, which must give one however unsure the model is. It is not public."""

    @property
    def abstains(self) -> bool:
        """Whether people should be told that the documents do not answer the question."""
        return not self.answers or 1 - (self.no_answer or 0.0) < self.threshold

    def public_fields(self) -> dict[str, Any]:
        """As every command and route prints it."""
        fields = asdict(self) | {"abstains": self.abstains}
        del fields["threshold"], fields["likeliest_verdict"]
        return fields


class Answerer(Protocol):
    """`Reader`, for the modules that it imports."""

    def answer(
        self,
        question: str,
        documents: Any,
        top_k: int,
        *,
        length: Length,
        history: History,
        where: Mapping[str, Any] | None,
        threshold: float,
    ) -> Result: ...


@dataclass(frozen=True)
class PassageTrace:
    """What the network computed over one passage. Each list has one item a word."""

    document: int
    offsets: list[tuple[int, int]]
    start_probabilities: list[float]
    end_probabilities: list[float]
    attention: list[list[float]]
    """Each passage word's weights over the question's words."""


@dataclass(frozen=True)
class Considered:
    """A passage that the answer might have come from."""

    document: int
    start: int
    end: int
    section: tuple[str, ...]
    score: float
    """Its share of the model's belief, among those considered."""


@dataclass(frozen=True)
class Explanation:
    """A result, with what the model read and how it spread its belief."""

    result: Result
    question_words: list[str]
    document_shares: list[float]
    """Each document's share of the probability that the model spreads over answers."""
    passages: list[PassageTrace]
    considered: list[Considered] = field(default_factory=list)
    """Best first. The first answer comes from the first."""
    method: str | None = None
    """What the first answer is: a span, sentences, steps, a cell, a row, an article or an entry."""
