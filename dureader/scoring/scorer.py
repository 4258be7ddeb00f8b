"""DuReader's three official scorers, which turn predictions into per-question counts."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dureader.errors import InputError
from dureader.scoring.answers import AnswerSet
from dureader.scoring.bleu import ORDERS, clipped_matches, closest_length
from dureader.scoring.coqa import coqa_em, coqa_f1
from dureader.scoring.rouge import bonus_rouge_l, plain_rouge_l, squeeze
from dureader.scoring.squad import squad_em, squad_f1
from dureader.scoring.tally import Tally
from dureader.scoring.tasks import TASKS, entity_counts, task_items

SCORERS = ("plain", "2018", "2019")
# The official table leaves out the closing quotation mark.
_FOLDED_IN_2019 = tuple(zip("，。！？；（）【】“", ',.!?;()[]"', strict=True))
_UNANSWERED = AnswerSet()

_Metric = Callable[[str, Sequence[str]], float]


class _Bonus(NamedTuple):
    """One answer's bonus: `weight` and `texts` are for BLEU, and the other two for ROUGE-L."""

    weight: float
    texts: list[str]
    label_weights: list[float]
    entity_length: float


@dataclass(frozen=True)
class Scorer:
    """One of DuReader's official scorers. Their figures cannot be compared with each other.

    Args:
        name: "plain", or the competition's year, "2018" or "2019".
        task: The plain scorer's sub-task: "main", "all", "description", "entity" or "yesno".
        alpha: The weight of the competitions' bonus for a right yes/no label.
        beta: The weight of their bonus for entities.

    Example:
        >>> Scorer("2019").tally(predictions, references).figures()["rouge_l"]
    """

    name: str = "plain"
    task: str = "main"
    alpha: float = 1.0
    beta: float = 1.0

    def __post_init__(self) -> None:
        if self.name not in SCORERS:
            raise InputError(f"the scorer is {self.name!r}; use one of {', '.join(SCORERS)}")
        if self.task not in TASKS:
            raise InputError(f"the task is {self.task!r}; use one of {', '.join(TASKS)}")
        if not all(0 <= weight < math.inf for weight in (self.alpha, self.beta)):
            raise InputError("alpha and beta must be finite numbers, 0 or more")
        if self.name != "plain" and self.task != "main":
            raise InputError(f"only the plain scorer has the task '{self.task}'")
        if self.name == "plain" and (self.alpha, self.beta) != (1, 1):
            raise InputError("the plain scorer gives no bonus; alpha and beta need 2018 or 2019")

    def tally(
        self, predictions: Mapping[str, AnswerSet], references: Mapping[str, AnswerSet]
    ) -> Tally:
        """The counts of each question that has a reference. A missing prediction is empty."""
        left_out = ((), ("",)) if self.name == "plain" else ((),)
        pairs = [(predictions.get(key, _UNANSWERED), references[key]) for key in references]
        rows, items = [], []
        for row, (key, pair) in enumerate(zip(references, pairs, strict=True)):
            for prediction, reference in task_items(self.task, key, *pair):
                if reference.answers not in left_out:
                    rows.append(row)
                    items.append((prediction, reference))

        counts = {}
        for name, values in self._count(items, _token_metrics(references.values())).items():
            counts[name] = np.zeros((len(pairs), *values.shape[1:]))
            np.add.at(counts[name], rows, values)
        tally = Tally(tuple(references), counts, smoothed=self.name == "plain")
        if self.task == "entity":  # Officially, entities are counted in questions of every type.
            counts["entities"] = np.reshape([entity_counts(*pair) for pair in pairs], (-1, 3))
            return tally.select(counts["items"] + counts["entities"].sum(axis=1) > 0)
        return tally.select(counts["items"] > 0)

    def _count(
        self, items: Sequence[tuple[AnswerSet, AnswerSet]], metrics: Mapping[str, _Metric]
    ) -> dict[str, np.ndarray]:
        answers = [prediction.answers[0] if prediction.answers else "" for prediction, _ in items]
        texts = [self._normalise(answer) for answer in answers]
        wanted = [[self._normalise(text) for text in reference.answers] for _, reference in items]
        length = np.array([len(text) for text in texts], dtype=float)
        counts = {
            "items": np.ones(len(items)),
            "matches": clipped_matches(texts, wanted),
            "ngrams": np.maximum(0, length[:, None] - ORDERS + 1),
            "length": length,
            "reference_length": np.array(list(map(closest_length, texts, wanted))),
        }
        if self.name == "plain":
            counts["rouge_l"] = np.array(list(map(plain_rouge_l, texts, wanted)))
        else:
            bonuses = list(map(self._bonus, items, texts, wanted))
            counts["rouge_l"] = np.array(
                [
                    bonus_rouge_l(text, group, bonus.label_weights, bonus.entity_length)
                    for text, group, bonus in zip(texts, wanted, bonuses, strict=True)
                ]
            )
            extra = clipped_matches(texts, [bonus.texts for bonus in bonuses])
            extra *= np.array([bonus.weight for bonus in bonuses])[:, None]
            counts["matches"] += extra
            counts["ngrams"] += extra
        originals = [reference.answers for _, reference in items]
        for name, metric in metrics.items():
            counts[name] = np.array(list(map(metric, answers, originals)))
        return counts

    def _bonus(self, item: tuple[AnswerSet, AnswerSet], text: str, wanted: list[str]) -> _Bonus:
        prediction, reference = item
        weights = [0.0] * len(wanted)
        if reference.type == "ENTITY":
            entities = {self._normalise(name) for group in reference.entities for name in group}
            found = sum(len(entity) for entity in entities if entity in text)
            return _Bonus(self.beta, list(entities), weights, self.beta * found)
        agreeing = []
        if reference.type == "YES_NO" and any(prediction.labels[:1]):
            for index, label in enumerate(reference.labels[: len(wanted)]):
                if label == prediction.labels[0]:
                    weights[index] = self.alpha
                    agreeing.append(wanted[index])
        return _Bonus(self.alpha, agreeing, weights, 0.0)

    def _normalise(self, text: str) -> str:
        if self.name == "2019":
            for wide, narrow in _FOLDED_IN_2019:  # Several times faster than str.translate.
                text = text.replace(wide, narrow)
        return squeeze(text)


def _token_metrics(references: Collection[AnswerSet]) -> dict[str, _Metric]:
    """The EM and F1 of the references' format: CoQA's, CMRC's, or none for DuReader's."""
    if any(one.coqa for one in references):
        return {"em": coqa_em, "f1": coqa_f1}
    applies = any(one.squad or one.own_format for one in references)
    return {"em": squad_em, "f1": squad_f1} if applies else {}
