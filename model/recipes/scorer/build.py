"""The steps that give a built-in network its ranker and its scorer, and print their figures."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import click
from tqdm import tqdm

from dureader.answering.runs.ranker import RunRanker
from dureader.answering.scorer import Scorer
from dureader.loading import Model, load_model
from dureader.reading.saved import CONFIDENCE, RANKER
from dureader.records import Question
from model.ranking.fit import fit_rankers
from model.ranking.runs import RunSettings
from model.recipes.ranker.pages import FOLDS, demo_questions, model_labelled, page_examples
from model.recipes.scorer import sets
from model.recipes.scorer.absent import absent_trials
from model.recipes.scorer.figures import cross_validate, describe, rouge
from model.recipes.scorer.fit import Marked, fit_scorer, mark
from model.recipes.scorer.memory import Remembering
from model.recipes.scorer.trials import Trial
from model.recipes.step import Job

UNSEEN_BY_FAST = (
    *("acwiki", "hfut", "littleskin", "lxmusic", "ntnu"),
    *("privacytw", "radxa", "shanghaihome", "surface", "zenmux"),
)
"""The library's collections whose questions are kept out of the training of `fast`."""
_TINY_SHARE = 0.008


def build_meaning_scorer(job: Job) -> None:
    fit_parts(job, "meaning", None)


def build_fast_scorer(job: Job) -> None:
    fit_parts(job, "fast", UNSEEN_BY_FAST)


def fit_parts(job: Job, name: str, library: Collection[str] | None) -> None:
    """Writes a model's ranker and scorer, and prints their cross-validated figures.

    `library` names the collections that its network never trained on. None means all.
    """
    folder, data, work = job.models / name, job.data, job.work
    share, library = (_TINY_SHARE, ["ntnu"]) if job.tiny else (1.0, library)
    model, demo = _loaded(folder), demo_questions(data)
    web = _every([*demo, *model_labelled(data)], share)
    ranker, *held_out = fit_page_rankers(remembering(model, work, True), web, share)
    trials = [one for one in all_trials(data, library) if _is_drawn(one, share)]
    marked = mark_all(model, work, [*sets.web_trials(web), *trials], ranker, held_out)
    ranker.save(folder / RANKER)
    # The logits of `fast` do not tell yes from no, and bare networks borrow its verdict heads.
    wording_alone = name == "fast"
    fit_scorer(marked, wording_alone).save(folder / CONFIDENCE)
    results = cross_validate(marked, wording_alone)
    for line in describe(results):
        click.echo(line)
    answers = {one.answers for one in demo}
    own = [one for one in results if one.marked.trial.references in answers]
    click.echo(f"DuReader Search, {FOLDS} folds: {rouge(own)}")


def fit_page_rankers(model: Model, questions: Sequence[Question], share: float) -> list[RunRanker]:
    """The ranker, and then for each fold one that never saw it."""
    examples = list(
        tqdm(page_examples(model, questions), "Reading pages", leave=False, disable=None)
    )
    settings = RunSettings(epochs=max(round(RunSettings.epochs * share), 1))
    return fit_rankers(examples, settings, [set(), *({fold} for fold in range(FOLDS))])


def all_trials(data: Path, library: Collection[str] | None) -> Iterator[Trial]:
    yield from sets.written_trials(data)
    yield from sets.wikipedia_trials(data)
    for one in chain(
        sets.library_trials(data, library), sets.small_trials(), sets.table_trials(data)
    ):
        yield one
        yield from absent_trials(one)


def mark_all(
    model: Model,
    work: Path,
    trials: Sequence[Trial],
    ranker: RunRanker,
    held_out: Sequence[RunRanker],
) -> list[Marked]:
    """A question of the demo gets its runs from the ranker that never saw it."""
    marked = []
    for trial in tqdm(trials, "Reading", leave=False, disable=None):
        own = held_out[int(trial.group) % FOLDS] if trial.source.startswith("web") else ranker
        reader = replace(remembering(model, work, trial.length == "long"), ranker=own)
        marked.append(mark(reader, trial))
    return marked


def remembering(model: Model, work: Path, states: bool) -> Model:
    return replace(model, network=Remembering(model.network, work, states), scorer=Scorer())


def _loaded(folder: Path) -> Model:
    _, model = load_model(folder, None, None)
    assert isinstance(model, Model)
    return model


def _every(questions: list[Question], share: float) -> list[Question]:
    return questions[: max(round(len(questions) * share), 2 * FOLDS)]


def _is_drawn(trial: Trial, share: float) -> bool:
    return zlib.crc32(trial.asked.question.encode()) % 1000 < 1000 * share
