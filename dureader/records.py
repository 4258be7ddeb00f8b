"""The typed records that cross module borders. Offsets are half-open, in code points."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from dureader.errors import InputError

QUESTION_TYPES = ("DESCRIPTION", "ENTITY", "YES_NO")
VERDICTS = ("Yes", "No", "Depends")


@dataclass(frozen=True)
class Document:
    text: str
    title: str | None = None
    id: str | int | None = None
    page: int | None = None


DocumentLike = str | Mapping[str, Any] | Document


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


def as_documents(values: Sequence[DocumentLike]) -> tuple[Document, ...]:
    """Validate documents as users write them: strings, or mappings with text or paragraphs."""
    if isinstance(values, str | bytes) or not isinstance(values, Sequence):
        raise InputError(f"'documents' must be a list, not {type(values).__name__}")
    return tuple(_as_document(value, f"documents[{i}]") for i, value in enumerate(values))


def without_point(value: Any) -> Any:
    """JSON has one kind of number, and some programs write 3 as 3.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def whole_number(value: Any) -> Any:
    """Read 3.0 or "3" as 3, and leave any other value as it is. Not for ids: "007" is a name."""
    if isinstance(value, str) and re.fullmatch(r"\s*-?\d{1,18}\s*", value):
        return int(value.strip())
    return without_point(value)


def _as_document(value: DocumentLike, name: str) -> Document:
    if isinstance(value, Document):
        return value
    if isinstance(value, str):
        return Document(value)
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a string or a mapping, not {type(value).__name__}")
    text, paragraphs = value.get("text"), value.get("paragraphs")
    if text is None and paragraphs is None:
        raise InputError(f"{name} needs 'text' or 'paragraphs'")
    if text is None:
        if not isinstance(paragraphs, list | tuple) or not all(
            isinstance(paragraph, str) for paragraph in paragraphs
        ):
            raise InputError(f"{name}.paragraphs must be a list of strings")
        text = "\n".join(paragraphs)
    if not isinstance(text, str):
        raise InputError(f"{name}.text must be a string")
    title, key = value.get("title"), without_point(value.get("id"))
    page = whole_number(value.get("page"))
    for field, found, kinds, wanted in (
        ("title", title, str, "a string"),
        ("id", key, str | int, "a string or an integer"),
        ("page", page, int, "an integer"),
    ):
        if found is not None and not isinstance(found, kinds):
            raise InputError(f"{name}.{field} must be {wanted}")
    return Document(text, title, key, page)
