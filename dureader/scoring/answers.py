"""Reads predictions and references, keyed by question id as a string."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from dureader.data.coqa import PREDICTION_FIELDS, turn_key
from dureader.data.entries import Entry, read_entries
from dureader.data.predictions import SUBMISSION_FIELDS
from dureader.data.questions import is_dureader, parse_answers, parse_id, parse_type
from dureader.errors import InputError
from dureader.records import VERDICTS

UNKNOWN = "unknown"
LABELS = (*VERDICTS, "No_Opinion")
"""DuReader's annotators have a fourth label, which no reader gives."""
MAX_ANSWER_CHARACTERS = 50_000
"""ROUGE-L costs the product of two answers' lengths."""
_LABELS = {label.lower(): label for label in LABELS}
_SOURCE = re.compile("(?<![a-z])(search|zhidao)(?![a-z])")


@dataclass(frozen=True, slots=True)
class AnswerSet:
    """One question's predicted or reference answers, each with its yes/no label and entities."""

    answers: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    entities: tuple[tuple[str, ...], ...] = ()
    type: str = UNKNOWN
    source: str = UNKNOWN
    squad: bool = False
    form: Literal["data", "submission", None] = field(default=None, compare=False)
    """Whether its record came with documents, or had just the fields that `predict` writes."""
    coqa: bool = False
    own_format: bool = field(default=False, compare=False)
    """Whether it came with documents in our own format, which is scored by EM and F1 too."""


def read_references(*paths: Path) -> dict[str, AnswerSet]:
    """Read the reference answers in data files, by question id.

    Args:
        paths: Files in DuReader's, SQuAD's or CoQA's format: plain, gzipped or zipped.

    Example:
        >>> references = read_references(Path("search.dev.json"), Path("zhidao.dev.json"))
    """
    references = _by_id(
        (entry, *_parse_record(entry, path)) for path in paths for entry in read_entries(path)
    )
    names = ", ".join(map(str, paths))
    if not any(any(reference.answers) for reference in references.values()):
        raise InputError(f"{names}: no question has 'answers' to score against")
    for name in ("SQuAD", "CoQA"):
        if len({getattr(reference, name.lower()) for reference in references.values()}) > 1:
            raise InputError(f"{names}: only some are in {name}'s format. Score those separately.")
    return references


def read_predictions(path: Path) -> dict[str, AnswerSet]:
    """Read predicted answers, by question id.

    Args:
        path: Records in DuReader's submission format or CoQA's, or one object from ids to answers.

    Example:
        >>> read_predictions(Path("predictions.json"))["186572"].answers
    """
    predictions = _by_id(_predictions(path))
    if not predictions:
        raise InputError(f"{path} holds no predictions")
    return predictions


def _predictions(path: Path) -> Iterator[tuple[Entry, str, AnswerSet]]:
    entries = read_entries(path)
    head = list(islice(entries, 2))
    if len(head) == 1 and not {"question_id", "answers", "turn_id"} & head[0].fields().keys():
        for key, answers in head[0].fields().items():
            entry = Entry(head[0].file, f"id {key!r}", 0, {"question_id": key, "answers": answers})
            yield entry, *_parse_record(entry)
    else:
        for entry in chain(head, entries):
            yield entry, *_parse_record(entry)


def _by_id(records: Iterable[tuple[Entry, str, AnswerSet]]) -> dict[str, AnswerSet]:
    found: dict[str, AnswerSet] = {}
    for entry, key, answers in records:
        if key in found:
            raise entry.error(
                f"question {key} appears twice. Give each question a 'question_id' of its own."
            )
        found[key] = answers
    return found


def _parse_record(entry: Entry, reference_path: Path | None = None) -> tuple[str, AnswerSet]:
    """A prediction's type and source have no effect, so only a reference's are read."""
    fields = entry.fields()
    submitted = fields.keys() in (set(SUBMISSION_FIELDS), set(PREDICTION_FIELDS))
    if fields.keys() >= set(PREDICTION_FIELDS):
        key = turn_key(fields["id"], fields["turn_id"])
        fields = {"question_id": key, "answers": fields["answer"]} | fields
    try:
        kind = source = None
        if reference_path:
            kind = parse_type(fields.get("question_type"))
            source = _keyword(fields.get("source"))
            source = source or _source_named_in(entry.file, reference_path)
        elif "answers" not in fields:
            raise InputError("the field 'answers' is missing")
        answers = parse_answers(fields.get("answers"))
        if (longest := max(map(len, answers), default=0)) > MAX_ANSWER_CHARACTERS:
            raise InputError(
                f"an answer has {longest:,} characters, over the limit of "
                f"{MAX_ANSWER_CHARACTERS:,}. Is it a whole document?"
            )
        return str(parse_id(fields.get("question_id"), entry.number)), AnswerSet(
            answers=answers,
            labels=parse_labels(fields.get("yesno_answers")),
            entities=_parse_entities(fields.get("entity_answers")),
            type=kind or UNKNOWN,
            source=source or UNKNOWN,
            squad=entry.squad,
            coqa=entry.coqa,
            form="data" if "documents" in fields else "submission" if submitted else None,
            own_format=not is_dureader(fields.get("documents", [])),
        )
    except InputError as error:
        raise entry.error(str(error)) from error


@lru_cache(maxsize=16)
def _source_named_in(file: str, path: Path) -> str | None:
    """`search` or `zhidao`, if the name of a zip's member `file`, or else of `path`, says so."""
    for name in (Path(file).name, path.name):
        if len(sources := set(_SOURCE.findall(name.lower()))) == 1:
            return sources.pop()
    return None


def parse_labels(value: Any) -> tuple[str, ...]:
    labels = value if isinstance(value, list) else [] if value is None else [value]
    if not all(label is None or isinstance(label, str) for label in labels):
        raise InputError(f"'yesno_answers' must be a list of {', '.join(VERDICTS)}")
    return tuple(_LABELS.get(label, label) for label in map(_keyword, labels))


def _keyword(value: Any) -> str:
    return unicodedata.normalize("NFKC", str(value or "")).strip().lower()


def _parse_entities(value: Any) -> tuple[tuple[str, ...], ...]:
    """A flat list is taken for the entities of one answer."""
    if not value:
        return ()
    nested = isinstance(value, list) and any(isinstance(group, list) for group in value)
    try:
        return tuple(parse_answers(group) for group in (value if nested else [value]))
    except InputError as error:
        raise InputError("'entity_answers' must be a list of lists of strings") from error
