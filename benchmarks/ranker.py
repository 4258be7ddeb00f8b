"""What each part of the built-in ranker's recipe is worth to its choice among runs of sentences."""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.harness import data_option
from dureader.extractors.runs.networks import run_logits
from dureader.extractors.runs.ranker import rank_runs
from dureader.reading.saved import FAST
from dureader.reading.span.extractor import SpanExtractor
from model.fast.lessons import demo_questions, layout_lessons, model_labelled, web_lessons
from model.ranking.cases import Case, make_cases
from model.ranking.runs import RunSettings, fit_runs

_FOLDS = 5
_SETTINGS = RunSettings(members=3)


def cross_validate(train: list[Case], test: list[Case], settings: RunSettings) -> np.ndarray:
    """ROUGE-L of each test case's run: by expected overlap, and the likeliest."""
    count, scores = len(test) // 2, np.zeros((len(test), 2))
    for fold in range(_FOLDS):
        held = range(fold, count, _FOLDS)
        weights = fit_runs([case for case in train if case.lesson.group not in held], settings)
        for row, case in enumerate(test):
            if case.lesson.group in held:
                likeliest = run_logits(weights, case.candidates.runs.inputs()).mean(0).argmax()
                best = rank_runs(weights, case.candidates).order[0]
                scores[row] = case.run_qualities[[best, likeliest]]
    return 100 * scores.reshape(2, count, 2).mean(axis=1)


@click.command()
@data_option
def main(data: str) -> None:
    """Cross-validate over the demo's answered questions, as they are and as made-up manuals."""
    demo = demo_questions(Path(data))
    questions = [*demo, *model_labelled(Path(data))]
    spans = SpanExtractor.load(FAST)
    web, layouts = (
        list(make_cases(spans, (one for one in make(questions) if one.question.answers)))
        for make in (web_lessons, layout_lessons)
    )
    # Each question gives two answered lessons of each kind, and these are the first.
    test, everything = web[::2][: len(demo)] + layouts[::2][: len(demo)], web + layouts
    variants = {
        "the recipe": (everything, _SETTINGS),
        "the recipe, another seed": (everything, replace(_SETTINGS, seed=1)),
        "no model-labelled questions": (
            [case for case in everything if case.lesson.group < len(demo)],
            _SETTINGS,
        ),
        "no manuals or threads": (web, _SETTINGS),
        "no minimum-risk term": (everything, replace(_SETTINGS, risk_weight=0)),
    }
    for name, (train, settings) in variants.items():
        (search, search_likeliest), (manual, manual_likeliest) = cross_validate(
            train, test, settings
        )
        click.echo(
            f"{name}: Search {search:.1f}, manuals {manual:.1f}; "
            f"taking the likeliest run, {search_likeliest:.1f} and {manual_likeliest:.1f}"
        )


if __name__ == "__main__":
    main()
