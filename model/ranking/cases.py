"""Questions as the ranker learns from them: every candidate with its ROUGE-L."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dureader.data.predictions import submitted_text
from dureader.extractors.runs.ranker import Candidates, find_candidates
from dureader.extractors.spans.extractor import Pass, SpanExtractor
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
class Case:
    lesson: Lesson
    candidates: Candidates
    span_quality: float
    run_qualities: np.ndarray

    @property
    def answered(self) -> bool:
        return bool(self.lesson.question.answers)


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
        runs = found.runs
        texts = [_text(question, reading, *found.span[:3])]
        if question.answers:
            units = [_text(question, reading, *span) for span in runs.spans.tolist()]
            texts += ["".join(units[a : b + 1]) for a, b in zip(runs.first, runs.last, strict=True)]
        references = list(map(squeeze, question.answers))
        qualities = np.array([plain_rouge_l(text, references) for text in texts], np.float32)
        yield Case(lesson, found, float(qualities[0]), qualities[1:])


def _text(question: Question, reading: Pass, document: int, first: int, last: int) -> str:
    start, end = reading.material.documents[document].char_span(first, last)
    return squeeze(submitted_text(question, display(question.documents[document].text[start:end])))
