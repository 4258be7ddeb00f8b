"""Fits a `PageRanker`. Each of its stages learns from outputs on questions new to the last."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dureader.reading.encoder.model import Encoder
from dureader.extractors.models import encoder_extractor
from dureader.extractors.pages.extractor import survey_pages
from dureader.extractors.pages.ranker import PageRanker, feature_names, probe_inputs, probed
from dureader.extractors.pages.survey import Survey
from dureader.query.parse import parse_query
from dureader.retrieval.found import Found
from model.confidence.fit import fit_chance
from model.pages.probes import Probes, targets
from model.ranking.cases import Graded, Lesson, grade_runs
from model.ranking.runs import RunSettings, fit_runs

FOLDS = 5
RIGHT = 0.5
"""The ROUGE-L from which an answer counts as right."""
SETTINGS = RunSettings(members=6, epochs=9)
_LESSER_WEIGHTS = (0.7, 0.5)


@dataclass(frozen=True)
class PageCase(Graded):
    survey: Survey

    @property
    def fold(self) -> int:
        return self.lesson.group % FOLDS


def page_cases(encoder: Encoder, lessons: Iterable[Lesson]) -> Iterator[PageCase]:
    """The encoder must not have trained on these questions, or it would look too sure."""
    evidence = encoder_extractor(encoder).evidence
    for lesson in lessons:
        question = lesson.question
        found = Found(parse_query(question.text, "long"), question.documents)
        rounds = list(evidence.rounds_of(found)) if len(question.documents) > 1 else []
        if rounds and (pages := survey_pages(encoder, found, rounds[-1])):
            qualities = grade_runs(question, pages.material, pages.runs)
            yield PageCase(lesson, pages.runs, qualities, pages)


def fit_page_rankers(
    cases: Sequence[PageCase], settings: RunSettings
) -> tuple[PageRanker, list[PageRanker]]:
    """The ranker, and for each fold one whose choice of runs owes nothing to that fold."""
    probes = Probes(_probe_data(cases, fold) for fold in range(FOLDS))
    held_out = [_fit_choice(cases, probes, {fold}, settings) for fold in range(FOLDS)]
    chosen = []
    for case in cases:
        choice = held_out[case.fold].choose(case.survey)
        is_right = case.answered and case.run_qualities[choice.order[0]] >= RIGHT
        chosen.append((case, choice.signals, bool(is_right)))

    def with_heads(ranker: PageRanker, held: int | None) -> PageRanker:
        own, signals, right = zip(*(one for one in chosen if one[0].fold != held), strict=True)
        can = [case.answered for case in own]
        answered = fit_chance(signals, can, 1.0, units=3)
        rows = np.flatnonzero(can)
        quality = fit_chance([signals[i] for i in rows], [right[i] for i in rows], 5.0)
        return replace(ranker, answered=answered, right=quality)

    whole = with_heads(_fit_choice(cases, probes, set(), settings), None)
    return whole, [with_heads(ranker, fold) for fold, ranker in enumerate(held_out)]


def _probe_data(cases: Sequence[PageCase], fold: int) -> tuple[np.ndarray, np.ndarray]:
    own = [case for case in cases if case.fold == fold and case.lesson.run_weight == 1]
    inputs = np.vstack([probe_inputs(case.survey) for case in own])
    return inputs, np.vstack([targets(case.runs, case.run_qualities) for case in own])


def _fit_choice(
    cases: Sequence[PageCase], probes: Probes, held: set[int], settings: RunSettings
) -> PageRanker:
    unseen = {fold: probes.without({fold, *held}) for fold in set(range(FOLDS)) - held}
    own = [replace(c, runs=probed(c.survey, unseen[c.fold])) for c in cases if c.fold in unseen]
    lesser = [one for case in own if case.lesson.run_weight == 1 for one in _lesser_pages(case)]
    runs = fit_runs([*own, *lesser], settings)
    return PageRanker(probes.without(held), runs, feature_names(cases[0].survey))


def _lesser_pages(case: Graded) -> Iterator[Graded]:
    """The case without the runs of its best page, then of its best two. They hold answers too."""
    for weight in _LESSER_WEIGHTS:
        runs, qualities = case.runs, case.run_qualities
        owners = runs.spans[runs.first, 0]
        if not (kept := owners != owners[qualities.argmax()]).any():
            return
        first, last, features = runs.first[kept], runs.last[kept], runs.features[kept]
        runs = replace(runs, first=first, last=last, features=features)
        yield (case := Graded(case.lesson._replace(run_weight=weight), runs, qualities[kept]))
