"""The plain scorer's sub-tasks: which answers meet which references, and entity counts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from dureader.errors import InputError
from dureader.scoring.answers import LABELS, AnswerSet

TASKS = ("main", "all", "description", "entity", "yesno")
_TYPE_OF_TASK = {"description": "DESCRIPTION", "entity": "ENTITY", "yesno": "YES_NO"}


def task_items(
    task: str, key: str, prediction: AnswerSet, reference: AnswerSet
) -> Iterator[tuple[AnswerSet, AnswerSet]]:
    """The (prediction, reference) pairs that one question gives in a task."""
    if _TYPE_OF_TASK.get(task, reference.type) != reference.type:
        return
    if task not in ("yesno", "all") or reference.type != "YES_NO":
        yield prediction, reference
        return
    for label in (*prediction.labels, *reference.labels):
        if label and label not in LABELS:
            raise InputError(
                f"question {key} has the label {label!r}; "
                f"the task '{task}' knows only {', '.join(LABELS)}"
            )
    for label in LABELS:
        yield with_label(prediction, label), with_label(reference, label)


def with_label(answer_set: AnswerSet, label: str) -> AnswerSet:
    """Only the answers that carry `label`."""
    pairs = zip(answer_set.answers, answer_set.labels, strict=False)
    answers = tuple(answer for answer, own in pairs if own == label)
    return replace(answer_set, answers=answers, labels=(label,) * len(answers))


def entity_counts(prediction: AnswerSet, reference: AnswerSet) -> tuple[int, int, int]:
    """Distinct entities that are right, predicted and wanted, by the best-matching reference."""
    predicted = prediction.entities[0] if prediction.entities else ()
    wanted = max(reference.entities, key=lambda group: _f1(predicted, group), default=())
    if not _f1(predicted, wanted):
        wanted = min(reference.entities, key=len, default=())
    return len(set(predicted) & set(wanted)), len(set(predicted)), len(set(wanted))


def _f1(predicted: Sequence[str], wanted: Sequence[str]) -> float:
    right = (Counter(predicted) & Counter(wanted)).total()
    if not right:
        return 0.0
    # Through precision and recall, so that rounding breaks ties as it does in the official code.
    precision, recall = right / len(predicted), right / len(wanted)
    return 2 * precision * recall / (precision + recall)
