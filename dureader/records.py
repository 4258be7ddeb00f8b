"""The typed records that cross module borders. Offsets are half-open, in code points."""

from dataclasses import dataclass
from typing import NamedTuple

from dureader.documents import Document

QUESTION_TYPES = ("DESCRIPTION", "ENTITY", "YES_NO")
VERDICTS = ("Yes", "No", "Depends")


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


@dataclass(frozen=True)
class Result:
    answers: list[Answer]
    yesno: str | None = None
    no_answer: float | None = None
    entity_answers: tuple[str, ...] = ()

    @property
    def abstains(self) -> bool:
        """Whether people should be told that the documents do not answer the question."""
        return not self.answers or (self.no_answer is not None and self.no_answer > 0.5)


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
class Explanation:
    result: Result
    question_words: list[str]
    document_shares: list[float]
    """Each document's share of the probability that the model spreads over answers."""
    passages: list[PassageTrace]
