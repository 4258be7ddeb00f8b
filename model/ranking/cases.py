"""Questions as the ranker learns from them: every candidate with its ROUGE-L."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dureader.data.predictions import submitted_text
from dureader.extractors.runs.ranker import Candidates, find_candidates
from dureader.extractors.runs.runs import Runs
from dureader.reading.span.extractor import SpanExtractor
from dureader.reading.span.material import Material
from dureader.records import Question
from dureader.scoring.rouge import plain_rouge_l, squeeze
from dureader.text.clean import display


class Lesson(NamedTuple):
    question: Question
    """Without answers, it teaches only that there is none."""
    group: int
    """Lessons made from one question share a group, and so stay on one side of any split."""
    run_weight: float = 1.0
    head_weight: float = 1.0


@dataclass(frozen=True)
class Graded:
    lesson: Lesson
    runs: Runs
    run_qualities: np.ndarray

    @property
    def answered(self) -> bool:
        return bool(self.lesson.question.answers)


@dataclass(frozen=True)
class Case(Graded):
    candidates: Candidates
    span_quality: float


def make_cases(spans: SpanExtractor, lessons: Iterable[Lesson]) -> Iterator[Case]:
    """The network must not have trained on these questions, or it would look too sure."""
    for lesson in lessons:
        question = lesson.question
        [reading] = spans.read([(question.text, question.documents)])
        if reading.distribution is None:
            continue
        found = find_candidates(
            question.text, reading.material, reading.distribution, spans.settings.max_answer_words
        )
        [span] = _grades(question, [_text(question, reading.material, *found.span[:3])])
        qualities = grade_runs(question, reading.material, found.runs)
        yield Case(lesson, found.runs, qualities, found, float(span))


def grade_runs(question: Question, material: Material, runs: Runs) -> np.ndarray:
    """Each run's ROUGE-L, or nothing if the question has no answers."""
    if not question.answers:
        return np.zeros(0, np.float32)
    units = [_text(question, material, *span) for span in runs.spans.tolist()]
    bounds = zip(runs.first.tolist(), runs.last.tolist(), strict=True)
    return _grades(question, ["".join(units[a : b + 1]) for a, b in bounds])


def _grades(question: Question, texts: list[str]) -> np.ndarray:
    references = list(map(squeeze, question.answers))
    return np.array([plain_rouge_l(text, references) for text in texts], np.float32)


def _text(question: Question, material: Material, document: int, first: int, last: int) -> str:
    start, end = material.documents[document].char_span(first, last)
    return squeeze(submitted_text(question, display(question.documents[document].text[start:end])))
