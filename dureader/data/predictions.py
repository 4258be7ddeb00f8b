"""Predictions in DuReader's submission format, or in CoQA's."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from dureader.data import coqa
from dureader.query.kinds import question_type
from dureader.records import Question, Result
from dureader.storage import OutputFile

SUBMISSION_FIELDS = ["question_id", "question_type", "answers", "yesno_answers", "entity_answers"]
PREDICTIONS = OutputFile("a file of predictions")
# Search pages reach DuReader with ASCII punctuation, while its references use the Chinese forms.
# Marks change only beside Chinese. Before it they stay if they end a formula, as in a+(b)?.
_ASCII_MARKS = re.compile(
    r"(?<=[^\x00-\x7f])[ )\]]?[,:;?!]+|"
    r"(?:(?<![!-~])|(?<=[0-9A-Za-z%])|(?=,))[,:;?!](?= ?[^\x00-\x7f])"
)
_WIDE = {ord(mark): ord(mark) + 0xFEE0 for mark in ",:;?!"}


def punctuated(display_text: str) -> str:
    """Give ASCII marks beside Chinese text their Chinese forms, as DuReader's references do."""
    return _ASCII_MARKS.sub(lambda marks: marks.group().translate(_WIDE), display_text)


def submitted_text(question: Question, display_text: str) -> str:
    return display_text if question.squad or question.turn else punctuated(display_text)


def best_text(question: Question, result: Result) -> str:
    """The answer to submit. Only CoQA's format can say yes, no or unknown in its place."""
    if question.turn and result.abstains:
        return coqa.UNKNOWN
    if question.turn and result.likeliest_verdict in ("Yes", "No"):
        return coqa.YES if result.likeliest_verdict == "Yes" else coqa.NO
    return submitted_text(question, result.answers[0].display_text) if result.answers else ""


def prediction_file(answered: Iterable[tuple[Question, Result]]) -> Iterator[str]:
    """Yield the text of a predictions file: JSON lines, or for CoQA one JSON array."""
    opened = False
    for question, result in answered:
        text = best_text(question, result)
        if question.turn:
            record = dict(zip(coqa.PREDICTION_FIELDS, (*question.turn, text), strict=True))
            yield (",\n" if opened else "[") + json.dumps(record, ensure_ascii=False)
            opened = True
        else:
            yield prediction_line(question, text, result.likeliest_verdict, result.entity_answers)
    if opened:
        yield "]\n"


def prediction_line(
    question: Question, text: str, yesno: str | None = None, entities: Sequence[str] = ()
) -> str:
    record = {
        "question_id": question.id,
        "question_type": question.type or question_type(question.text),
        "answers": [text],
        "yesno_answers": [yesno] if yesno else [],
        "entity_answers": [list(entities)],
    }
    return json.dumps(record, ensure_ascii=False) + "\n"
