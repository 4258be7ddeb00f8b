"""Marks a reader's answers from an index against a user's own questions."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from dureader.data.entries import read_entries
from dureader.data.questions import parse_answers
from dureader.errors import InputError
from dureader.pipeline import Outcome, Request
from dureader.reader import Reader
from dureader.records import THRESHOLD, VERDICTS, Answer
from dureader.retrieval.index import Index
from dureader.rewriting.glossary import Glossary
from dureader.text.clean import display
from dureader.written.client import LanguageModel
from dureader.written.writing import written

THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.9)
"""The trade between answering and refusing is shown at these."""
Miss = Literal["not retrieved", "wrong place", "refused", "not refused"]


class Quote(NamedTuple):
    """Text that is marked, as people see it, with the id and the file name of its document."""

    text: str
    id: str | int | None
    name: str | None


class Check(BaseModel):
    """A line of a questions file. Other fields are the user's own."""

    question: str = Field(pattern=r"\S")
    answers: tuple[str, ...]
    """A right answer holds one of these. With none, and no `all_of`, there is no answer."""
    all_of: tuple[str, ...] = ()
    """A right answer's parts hold all of these between them."""
    files: tuple[str, ...] = ()
    history: tuple[Any, ...] = ()
    verdict: str | None = None
    kind: str | None = None
    max_length: int = Field(250, gt=0)

    @model_validator(mode="before")
    @classmethod
    def _all_of_needs_no_answers(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {"answers": []} | fields if fields.get("all_of") else fields

    @field_validator("answers", "all_of", "files", mode="before")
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

    @property
    def is_answerable(self) -> bool:
        return bool(self.answers or self.all_of)

    def is_met(self, quotes: Sequence[Quote]) -> bool:
        """Whether the quotes hold a right answer between them, however long they are."""
        own = [squeezed(one.text) for one in quotes if self._allows(one)]

        def is_held(wanted: str) -> bool:
            return any(squeezed(wanted) in text for text in own)

        has_one = any(map(is_held, self.answers)) or not self.answers
        return self.is_answerable and has_one and all(map(is_held, self.all_of))

    def accepts(self, quotes: Sequence[Quote]) -> bool:
        return self.is_met([one for one in quotes if len(squeezed(one.text)) <= self.max_length])

    def _allows(self, quote: Quote) -> bool:
        return not self.files or not self.named_files.isdisjoint((str(quote.id), quote.name))


@dataclass(frozen=True)
class Mark:
    check: Check
    miss: Miss | None
    shown: bool
    holds: bool
    """Whether the answer would be right if it were shown."""
    found: float | None
    """The reader's chance that it has found the answer, or None if it has no candidate."""
    first: Answer | None
    verdict: str | None
    writing: str | None = None
    """Either "written" or the code of a language model's failure. None if none was asked."""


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


def run_checks(
    reader: Reader,
    index: Index,
    checks: Iterable[Check],
    threshold: float = THRESHOLD,
    llm: LanguageModel | None = None,
    glossary: Glossary = (),
) -> Iterator[Mark]:
    for check in checks:
        request = Request(
            check.question, index, 1, history=check.history, threshold=threshold, glossary=glossary
        )
        (outcome,) = reader.run([request])
        result = written(llm, outcome)
        if result.generated:
            yield mark_written(check, outcome, result.generated.quotes, index)
        else:
            code = result.generation_error and result.generation_error.partition(":")[0]
            yield replace(mark(check, outcome), writing=code)


def mark(check: Check, outcome: Outcome) -> Mark:
    """A question with `all_of` is marked by the parts, and any other by the first answer."""
    result, shown = outcome.result, not outcome.result.abstains
    names = {one.document.id: one.document.name for one in (*outcome.chosen, *outcome.parts)}
    answers = result.parts if check.all_of and shown else result.answers[:1]
    holds = check.accepts([Quote(one.display_text, one.id, names.get(one.id)) for one in answers])
    is_right = shown and holds if check.is_answerable else not shown
    miss = None if is_right else _miss(check, outcome)
    if not result.answers:
        return Mark(check, miss, shown, holds, None, None, None)
    found = 1 - (result.no_answer or 0.0)
    return Mark(check, miss, shown, holds, found, result.answers[0], result.yesno)


def mark_written(check: Check, outcome: Outcome, quotes: Sequence[Answer], index: Index) -> Mark:
    """A written answer is marked by its quotes together, and is shown at any threshold."""
    names = {one.get("id"): one.get("name") for one in index.labels().values() if check.files}
    holds = check.accepts([Quote(one.display_text, one.id, names.get(one.id)) for one in quotes])
    miss: Miss = "wrong place" if check.is_answerable else "not refused"
    return Mark(
        check, None if holds else miss, True, holds, 1.0, quotes[0], outcome.result.yesno, "written"
    )


def _miss(check: Check, outcome: Outcome) -> Miss:
    if not check.is_answerable:
        return "not refused"
    texts = [(one.document, one.searchable) for one in outcome.passages]
    texts += [(one.document, one.text) for one in outcome.chosen]
    if not check.is_met([Quote(display(text), one.id, one.name) for one, text in texts]):
        return "not retrieved"
    return "refused" if outcome.result.abstains else "wrong place"


def tally(marks: Sequence[Mark]) -> dict[str, int]:
    polar = [one for one in marks if one.check.verdict]
    return _counts(marks, [one.shown for one in marks]) | {
        "verdicts": len(polar),
        "verdicts_given": sum(one.verdict is not None for one in polar),
        "verdicts_right": sum(one.verdict == one.check.verdict for one in polar),
    }


def tally_written(marks: Sequence[Mark]) -> dict[str, Any]:
    """How many questions a language model was asked, and what came of them."""
    codes = Counter(one.writing for one in marks if one.writing)
    return {
        "asked": codes.total(),
        "written": codes.pop("written", 0),
        "right": sum(one.holds for one in marks if one.writing == "written"),
        "not_written": dict(codes.most_common()),
    }


def tally_at(marks: Sequence[Mark], threshold: float) -> dict[str, int]:
    """The counts if the reader abstained at another threshold."""
    return _counts(marks, [one.found is not None and one.found >= threshold for one in marks])


def _counts(marks: Sequence[Mark], shown: Sequence[bool]) -> dict[str, int]:
    pairs = list(zip(marks, shown, strict=True))
    answerable = sum(one.check.is_answerable for one in marks)
    return {
        "answerable": answerable,
        "right": sum(one.holds and is_shown for one, is_shown in pairs),
        "shown": sum(shown),
        "unanswerable": len(marks) - answerable,
        "refused": sum(not (one.check.is_answerable or is_shown) for one, is_shown in pairs),
    }


def calibration_error(scores: Sequence[float], right: Sequence[bool]) -> float:
    """The gap between score and share right in ten equal ranges of score, weighed by count."""
    bins = np.minimum(np.array(scores) * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, np.array(scores) - np.array(right))).sum() / len(scores))
