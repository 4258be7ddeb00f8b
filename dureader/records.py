"""The typed records that cross module borders. Offsets are half-open, in code points."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from dureader.documents import Document

QUESTION_TYPES = ("DESCRIPTION", "ENTITY", "YES_NO")
VERDICTS = ("Yes", "No", "Depends")

Length = Literal["auto", "short", "long"]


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


@dataclass(frozen=True)
class Generated:
    """What a language model wrote. Each quote was found in the passages that it was given."""

    text: str
    quotes: list[Answer]


@dataclass(frozen=True)
class Result:
    answers: list[Answer]
    yesno: str | None = None
    no_answer: float | None = None
    entity_answers: tuple[str, ...] = ()
    yesno_score: float | None = None
    generated: Generated | None = None
    generation_error: str | None = None
    """Why `generated` is None, if a written answer was asked for."""
    likeliest_verdict: str | None = field(default=None, repr=False)
    """For predictions, which must give one however unsure the model is. It is not public."""

    @property
    def abstains(self) -> bool:
        """Whether people should be told that the documents do not answer the question."""
        return not self.answers or (self.no_answer is not None and self.no_answer > 0.5)

    def public_fields(self) -> dict[str, Any]:
        """As every command and route prints it."""
        fields = asdict(self) | {"abstains": self.abstains}
        del fields["likeliest_verdict"]
        return fields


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
    result: Result
    question_words: list[str]
    document_shares: list[float]
    """Each document's share of the probability that the model spreads over answers."""
    passages: list[PassageTrace]
    considered: list[Considered] = field(default_factory=list)
    """Best first. The first answer comes from the first."""
    method: str | None = None
    """What the first answer is: a span, sentences, steps, a cell, a row, an article or an entry."""
