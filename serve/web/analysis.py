"""Error analysis: each question's score, with its prediction and references."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from rapidfuzz.distance import LCSseq
from werkzeug.datastructures import FileStorage

from dureader.data.entries import read_entries
from dureader.data.questions import parse_id
from dureader.errors import InputError
from dureader.scoring import AnswerSet, Scorer, read_predictions, read_references, rouge_l
from dureader.scoring.answers import UNKNOWN

_Value = TypeVar("_Value")
_Answers = dict[str, AnswerSet]

_TOTALS = {"rouge_l": "ROUGE-L", "bleu_4": "BLEU-4", "em": "EM", "f1": "F1"}
# Comparing two texts takes time in the product of their lengths.
_COMPARED_PAIRS = 20_000_000_000
_MARKED_PAIRS = 25_000_000


def analyse(predictions: FileStorage, references: FileStorage, scorer: str) -> dict[str, Any]:
    predicted = _read(predictions, read_predictions)
    wanted, questions = _read(references, lambda path: (read_references(path), _questions(path)))
    if not predicted.keys() & wanted.keys():
        raise InputError(f"{predictions.filename}: no 'question_id' is among the references'")
    _check_work(predicted, wanted)
    tally = Scorer(scorer).tally(predicted, wanted)
    figures = tally.figures()
    return {
        "totals": [(label, figures[name]) for name, label in _TOTALS.items() if name in figures],
        "unpredicted": sum(key not in predicted for key in tally.ids),
        "unscored": len(predicted.keys() - set(tally.ids)),
        "rows": [
            {"id": key, "question": questions[key], "rouge_l": 100 * score}
            | _comparison(_prediction(predicted, key), wanted[key])
            for key, score in zip(tally.ids, tally.counts["rouge_l"].tolist(), strict=True)
        ],
    }


def _read(upload: FileStorage, reader: Callable[[Path], _Value]) -> _Value:
    """The file is saved under a name of ours, and so is never taken for a path or an archive."""
    name = upload.filename or ""
    if name.lower().endswith((".gz", ".zip")):
        raise InputError(f"{name}: unpack the archive first")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload.json")
        upload.save(path)
        try:
            return reader(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from error


def _questions(path: Path) -> dict[str, str]:
    records = ((entry.number, entry.fields()) for entry in read_entries(path))
    return {
        str(parse_id(fields.get("question_id"), number)): str(fields.get("question") or "")
        for number, fields in records
    }


def _prediction(predicted: _Answers, key: str) -> str:
    return next(iter(predicted.get(key, AnswerSet()).answers), "")


def _check_work(predicted: _Answers, wanted: _Answers) -> None:
    pairs = sum(
        len(_prediction(predicted, key)) * sum(map(len, reference.answers))
        for key, reference in wanted.items()
    )
    if pairs > _COMPARED_PAIRS:
        raise InputError("these answers are too long to compare here. Use 'dureader evaluate'.")


def _comparison(prediction: str, reference: AnswerSet) -> dict[str, Any]:
    """The nearest reference comes first. `shared` lists (start, its start there, length)."""
    references = sorted(reference.answers, key=lambda text: -rouge_l(prediction, [text]))
    blocks = []
    if len(prediction) * len(references[0]) <= _MARKED_PAIRS:
        blocks = LCSseq.editops(prediction, references[0]).as_matching_blocks()
    return {
        "type": None if reference.type == UNKNOWN else reference.type,
        "prediction": prediction,
        "references": references,
        "shared": [tuple(block) for block in blocks if block.size],
    }
