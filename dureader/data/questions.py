"""Validates records as questions. Only raw fields are read, never the preprocessed ones."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from dureader.data.coqa import UNKNOWN, closed_answer
from dureader.data.entries import Entry, read_entries
from dureader.documents import Document, as_documents, whole_number, without_point
from dureader.errors import InputError
from dureader.records import QUESTION_TYPES, Length, Question, TextSpan

_TYPES = {name.replace("_", ""): name for name in QUESTION_TYPES}


def read_questions(path: Path) -> Iterator[Question]:
    return map(parse_question, read_entries(path))


def for_training(question: Question) -> Question:
    """Drop a CoQA turn's free-text answers, so that it trains on its offsets or on no answer."""
    unknown = [closed_answer(answer) for answer in question.answers[:1]] == [UNKNOWN]
    placed = question.turn and (question.answer_offsets or unknown)
    return replace(question, answers=()) if placed else question


def parse_question(entry: Entry) -> Question:
    fields = entry.fields()
    try:
        for name in ("question", "documents"):
            if fields.get(name) is None:
                raise InputError(f"the field '{name}' is missing")
        if not isinstance(fields["question"], str):
            raise InputError("'question' must be a string")
        # A data set's other fields, such as `is_selected`, give the answer away.
        documents = tuple(replace(one, fields={}) for one in as_documents(fields["documents"]))
        answers = parse_answers(fields.get("answers"))
        if entry.squad:
            offsets = _relocate(documents[0].text, answers, fields["answer_starts"])
        else:
            offsets = _parse_offsets(fields.get("answer_offsets") or [], documents)
        return Question(
            id=parse_id(fields.get("question_id"), entry.number),
            text=fields["question"],
            documents=documents,
            type=parse_type(fields.get("question_type")),
            answers=answers,
            answer_offsets=offsets,
            squad=entry.squad,
            length="short" if entry.squad or entry.coqa else _length(fields["documents"]),
            turn=tuple(fields["turn"]) if entry.coqa else None,
        )
    except InputError as error:
        raise entry.error(str(error)) from error


def _length(documents: list[Any]) -> Length:
    return "long" if is_dureader(documents) else "auto"


def is_dureader(documents: Any) -> bool:
    """Whether the documents are lists of `paragraphs`, as only DuReader's are."""
    listed = documents if isinstance(documents, list) else [documents]
    return all(isinstance(one, dict) and "paragraphs" in one for one in listed)


def parse_id(value: Any, default: int) -> str | int:
    """Ids are kept as given and compared as strings, so 7 and "7" are one question."""
    if value is None:
        return default
    value = without_point(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"'question_id' must be a string or an integer, not {value!r}")
    return value


def parse_type(value: Any) -> str | None:
    if value is None or value == "":
        return None
    name = _TYPES.get(re.sub(r"[\s_/-]", "", str(value)).upper())
    if name is None:
        raise InputError(f"'question_type' is {value!r}; use one of {', '.join(QUESTION_TYPES)}")
    return name


def parse_answers(value: Any) -> tuple[str, ...]:
    """A bare string is one answer, and a number is its text: CMRC 2018 has several."""
    values = [] if value is None else value if isinstance(value, list) else [value]
    if not all(type(answer) in (str, int, float) for answer in values):
        raise InputError("'answers' must be a list of strings")
    return tuple(str(answer) for answer in values)


def _parse_offsets(values: Any, documents: tuple[Document, ...]) -> tuple[TextSpan, ...]:
    spans = []
    for value in values if isinstance(values, list) else [values]:
        match list(map(whole_number, value)) if isinstance(value, list) else value:
            case [int(document), int(start), int(end)] if 0 <= document < len(
                documents
            ) and 0 <= start < end <= len(documents[document].text):
                spans.append(TextSpan(document, start, end))
            case _:
                raise InputError(
                    f"'answer_offsets' holds {value!r}, which is not [document, start, end] "
                    "inside one of the documents"
                )
    return tuple(spans)


def _relocate(context: str, answers: tuple[str, ...], starts: list[Any]) -> tuple[TextSpan, ...]:
    """Find each answer nearest to its stated start, since published offsets are often wrong."""
    spans = []
    for answer, stated in zip(answers, map(whole_number, starts), strict=True):
        hint = max(stated, 0) if isinstance(stated, int) else 0
        nearby = (context.find(answer, hint), context.rfind(answer, 0, hint + len(answer)))
        found = [(abs(start - hint), start) for start in nearby if start >= 0]
        if answer and found:
            start = min(found)[1]
            spans.append(TextSpan(0, start, start + len(answer)))
    return tuple(spans)
