"""Error analysis: each question's counts, with its prediction and references."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rapidfuzz.distance import LCSseq
from werkzeug.datastructures import FileStorage

from dureader.data.coqa import NO, YES, closed_answer
from dureader.data.entries import ONE_VALUE, read_entries
from dureader.data.questions import parse_id
from dureader.errors import InputError
from dureader.files.limits import TooLong
from dureader.scoring import AnswerSet, Scorer, read_predictions, read_references, rouge_l
from dureader.scoring.answers import UNKNOWN
from serve.web import limits

_Answers = dict[str, AnswerSet]

QUESTIONS, CHARACTERS = 50_000, 8_000_000
"""For the predictions, and again for the references. DuReader's dev set has 10,000 questions."""
PIECE_BYTES = 12 * limits.MIB

_ADVICE = "Use 'dureader evaluate'."
# Comparing two texts takes time in the product of their lengths.
_COMPARED_PAIRS, _MARKED_PAIRS = 20_000_000_000, 25_000_000
_SCORED_TOGETHER = 200_000  # Characters. Counting n-grams takes some 50 bytes for each.


class Upload(NamedTuple):
    name: str
    path: Path

    @classmethod
    def save(cls, file: FileStorage, folder: Path, number: int) -> "Upload":
        """Only the words of its name are kept, which may say Search or Zhidao."""
        name = file.filename or ""
        if name.lower().endswith((".gz", ".zip")):
            raise InputError(f"{name}: unpack the archive first")
        words = "-".join(re.findall("[a-z]+", name.lower()))[-100:]
        file.save(path := folder / f"{number}-{words}.json")
        return cls(name, path)


def analyse(predictions: Upload, references: Sequence[Upload], scorer: str) -> dict[str, Any]:
    try:
        return _report(predictions, references, Scorer(scorer))
    except InputError as error:
        message = str(error)
        for name, path in (predictions, *references):
            message = message.replace(str(path), name)
        raise type(error)(message) from error


def _report(predictions: Upload, references: Sequence[Upload], scorer: Scorer) -> dict[str, Any]:
    _survey([predictions])
    questions = _survey(references)
    predicted = read_predictions(predictions.path)
    wanted = read_references(*(one.path for one in references))
    if [{one.form for one in side.values()} for side in (predicted, wanted)] == [
        {"data"},
        {"submission"},
    ]:
        raise InputError("the predictions and the references are the wrong way round")
    if not predicted.keys() & wanted.keys():
        raise InputError(f"{predictions.name}: no 'question_id' is among the references'")
    rows = []
    for part in _parts(predicted, wanted):
        tally = scorer.tally(predicted, part)
        counts = {name: values.tolist() for name, values in tally.counts.items()}
        for at, key in enumerate(tally.ids):
            question, file = questions[key]
            source = file if part[key].source == UNKNOWN and references[1:] else part[key].source
            rows.append(
                {"id": key, "question": question, "source": None if source == UNKNOWN else source}
                | {"counts": {name: values[at] for name, values in counts.items()}}
                | _comparison(predicted.get(key, AnswerSet()), part[key])
            )
    scored = {row["id"] for row in rows}
    return {
        "rows": rows,
        "smoothed": tally.smoothed,
        "unpredicted": len(scored - predicted.keys()),
        "unscored": len(predicted.keys() - scored),
    }


def _survey(files: Sequence[Upload]) -> dict[str, tuple[str, str]]:
    """Each question's text and file. It refuses too much before any of it is kept."""
    questions: dict[str, tuple[str, str]] = {}
    records = characters = 0
    for name, path in files:
        _check_pieces(path)
        for entry in read_entries(path):
            fields = entry.fields()
            question = str(fields.get("question") or "")[: limits.QUESTION_CHARACTERS]
            # One object may hold all the predictions, each under its id.
            is_record = bool({"question_id", "answers", "turn_id"} & fields.keys())
            kept = [
                fields.get(key)
                for key in ("question_id", "answers", "answer", "yesno_answers", "entity_answers")
            ]
            records += 1 if is_record else len(fields) or 1
            characters += len(question) + len(str(kept if is_record else fields))
            if records > QUESTIONS or characters > CHARACTERS:
                raise TooLong(
                    f"{name}: over the limit of {QUESTIONS:,} questions or "
                    f"{CHARACTERS:,} characters of answers. {_ADVICE}"
                )
            try:
                questions[str(parse_id(fields.get("question_id"), entry.number))] = question, name
            except InputError as error:
                raise entry.error(str(error)) from error
    return questions


def _check_pieces(path: Path) -> None:
    """A line, or a file that is one JSON value, is parsed whole, in up to 30 times its size."""
    limit = PIECE_BYTES
    if path.stat().st_size <= limit:
        return
    with path.open("rb") as file:
        head = file.read(1 << 16).decode("utf-8-sig", errors="replace").lstrip()
        file.seek(0)
        lines = iter(partial(file.readline, limit + 1), b"")
        if ONE_VALUE.match(head.partition("\n")[0] or "[") or any(
            len(line) > limit or number > 2 * QUESTIONS for number, line in enumerate(lines)
        ):
            raise TooLong(
                f"{path}: a file over {limit // limits.MIB} MiB must be JSON lines, each under "
                f"that size, of at most {QUESTIONS:,} questions. {_ADVICE}"
            )


def _parts(predicted: _Answers, wanted: _Answers) -> Iterator[_Answers]:
    """The references, a few at a time. As SQuAD's, so that EM and F1 are counted for all."""
    sizes = {key: sum(map(len, one.answers)) + len(one.answers) for key, one in wanted.items()}
    own = {key: len(_first(predicted.get(key, AnswerSet()))) for key in wanted}
    pairs = sum(own[key] * size for key, size in sizes.items())
    if pairs > _COMPARED_PAIRS or max(sizes.values()) > _SCORED_TOGETHER:
        raise TooLong(f"these answers are too long to compare here. {_ADVICE}")
    part: _Answers = {}
    size = 0
    for key, reference in wanted.items():
        if size > _SCORED_TOGETHER:
            yield part
            part, size = {}, 0
        part[key] = replace(reference, squad=True)
        size += sizes[key] + own[key]
    yield part


def _first(prediction: AnswerSet) -> str:
    return next(iter(prediction.answers), "")


def _comparison(prediction: AnswerSet, reference: AnswerSet) -> dict[str, Any]:
    """The nearest reference comes first. `shared` lists (start, its start there, length)."""
    text = _first(prediction)
    references = sorted(reference.answers, key=lambda other: -rouge_l(text, [other]))
    verdict, blocks = next(iter(prediction.labels), None), []
    if reference.coqa and (closed := closed_answer(text)) in (YES, NO):
        verdict = closed.capitalize()  # In CoQA's format, the answer is the verdict.
    if len(text) * len(references[0]) <= _MARKED_PAIRS:
        blocks = LCSseq.editops(text, references[0]).as_matching_blocks()
    return {
        "type": None if reference.type == UNKNOWN else reference.type,
        "prediction": text,
        "verdict": verdict,
        "references": references,
        "verdicts": list(dict.fromkeys(filter(None, reference.labels))),
        "shared": [tuple(block) for block in blocks if block.size],
    }
