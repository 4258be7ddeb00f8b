"""The multiple-choice files of C3 (Sun et al. 2020): a JSON list of [paragraphs, questions, id]."""

from pathlib import Path
from typing import Any

from dureader.errors import InputError
from dureader.storage import read_json
from dureader.text.segment import Segmenter, segment
from preprocess.choice.question import ChoiceQuestion

_LAYOUT = "a multiple-choice file is a JSON list of [paragraphs, questions, id], as in C3"


def read_c3_records(path: Path) -> list[tuple[list[str], list[Any]]]:
    """Each passage's paragraphs, with its questions as yet unchecked."""
    try:
        records = read_json(path)
    except (InputError, RecursionError) as error:
        raise InputError(f"{path}: {_LAYOUT}, in UTF-8 ({error.__cause__ or error})") from error
    if not isinstance(records, list):
        raise InputError(f"{path}: {_LAYOUT}")
    found = []
    for number, record in enumerate(records, 1):
        match record:
            case [list(paragraphs), list(items), *_] if _all_text(paragraphs):
                found.append((paragraphs, items))
            case _:
                raise InputError(f"{path}, record {number}: {_LAYOUT}")
    return found


def read_c3(path: Path, segmenter: Segmenter) -> list[ChoiceQuestion]:
    questions = []
    for number, (paragraphs, items) in enumerate(read_c3_records(path), 1):
        passage = segment("\n".join(paragraphs), segmenter).words
        for position, item in enumerate(items, 1):
            try:
                questions.append(_question(passage, item, segmenter))
            except InputError as error:
                place = f"{path}, record {number}, question {position}"
                raise InputError(f"{place}: {error}") from error
    return questions


def _question(passage: list[str], item: Any, segmenter: Segmenter) -> ChoiceQuestion:
    match item:
        case {"question": str(asked), "choice": list(options), "answer": str(answer)} if _all_text(
            options
        ):
            texts = [segment(text, segmenter).words for text in (asked, answer, *options)]
        case _:
            raise InputError("expected the strings 'question' and 'answer', and a list 'choice'")
    if not (passage and all(texts)):
        raise InputError("the passage, the question, the answer or an option is empty")
    question, right, *candidates = texts
    if right not in candidates:
        raise InputError(f"the answer {answer!r} is not one of the options in 'choice'")
    return ChoiceQuestion(passage, question, candidates, right, cloze=False)


def _all_text(values: list[Any]) -> bool:
    return all(isinstance(value, str) for value in values)
