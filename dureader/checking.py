"""Marks a reader's answers from an index against a user's own questions."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from dureader.data.entries import read_entries
from dureader.data.questions import parse_answers
from dureader.documents import Document
from dureader.errors import InputError
from dureader.pipeline import Outcome, Request
from dureader.reader import Reader
from dureader.records import VERDICTS
from dureader.retrieval.index import Index
from dureader.text.clean import display

Miss = Literal["not retrieved", "wrong place", "refused", "not refused"]


class Check(BaseModel):
    """A line of a questions file. Other fields are the user's own."""

    question: str = Field(pattern=r"\S")
    answers: tuple[str, ...]
    files: tuple[str, ...] = ()
    history: tuple[Any, ...] = ()
    verdict: str | None = None
    kind: str | None = None
    max_length: int = Field(250, gt=0)

    @field_validator("answers", "files", mode="before")
    @classmethod
    def _strings(cls, value: Any) -> tuple[str, ...]:
        return tuple(text for text in parse_answers(value) if text.strip())

    @field_validator("verdict")
    @classmethod
    def _verdict(cls, value: str | None) -> str | None:
        if value and value.strip().capitalize() not in VERDICTS:
            raise ValueError(f"use one of {', '.join(VERDICTS)}")
        return value.strip().capitalize() if value else None

    @property
    def named_files(self) -> set[str]:
        return {name.strip().replace("\\", "/").removeprefix("./") for name in self.files}

    def is_in(self, document: Document, text: str) -> bool:
        """Whether this text of this document holds an answer."""
        if self.files and self.named_files.isdisjoint((str(document.id), document.name)):
            return False
        shown = squeezed(display(text))
        return any(squeezed(answer) in shown for answer in self.answers)

    def accepts(self, document: Document, text: str) -> bool:
        return self.is_in(document, text) and len(squeezed(display(text))) <= self.max_length


@dataclass(frozen=True)
class Mark:
    check: Check
    miss: Miss | None
    shown: bool
    holds: bool
    """Whether the first answer would be right if it were shown."""
    answer: str | None
    source: str | int | None
    score: float | None
    verdict: str | None


def squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def read_checks(path: Path) -> list[Check]:
    checks = []
    for entry in read_entries(path):
        try:
            checks.append(Check(**{k: v for k, v in entry.fields().items() if v is not None}))
        except ValidationError as error:
            first = error.errors()[0]
            raise entry.error(f"'{first['loc'][0]}': {first['msg']}") from error
    if not checks:
        raise InputError(f"{path}: no questions")
    return checks


def run_checks(reader: Reader, index: Index, checks: Iterable[Check]) -> Iterator[Mark]:
    for check in checks:
        [outcome] = reader.run([Request(check.question, index, 1, history=check.history)])
        yield mark(check, outcome)


def mark(check: Check, outcome: Outcome) -> Mark:
    result, shown = outcome.result, not outcome.result.abstains
    holds = any(check.accepts(one.document, one.text) for one in outcome.chosen[:1])
    miss = None if (shown and holds if check.answers else not shown) else _miss(check, outcome)
    if not result.answers:
        return Mark(check, miss, shown, holds, None, None, None, None)
    best = result.answers[0]
    return Mark(check, miss, shown, holds, best.display_text, best.id, best.score, result.yesno)


def _miss(check: Check, outcome: Outcome) -> Miss:
    if not check.answers:
        return "not refused"
    read = [(one.document, one.searchable) for one in outcome.found.matches]
    if not any(check.is_in(*one) for one in read + [(c.document, c.text) for c in outcome.chosen]):
        return "not retrieved"
    return "refused" if outcome.result.abstains else "wrong place"


def tally(marks: Sequence[Mark]) -> dict[str, int]:
    answerable = [one for one in marks if one.check.answers]
    unanswerable = [one for one in marks if not one.check.answers]
    polar = [one for one in marks if one.check.verdict]
    return {
        "answerable": len(answerable),
        "right": sum(one.miss is None for one in answerable),
        "shown": sum(one.shown for one in marks),
        "unanswerable": len(unanswerable),
        "refused": sum(one.miss is None for one in unanswerable),
        "verdicts": len(polar),
        "verdicts_given": sum(one.verdict is not None for one in polar),
        "verdicts_right": sum(one.verdict == one.check.verdict for one in polar),
    }
