"""Fits a whole ranker, or tunes one to a user's questions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dureader.answering.runs.ranker import RunRanker, probed
from model.ranking.examples import RunExample
from model.ranking.probes import Probes, targets
from model.ranking.runs import RunSettings, fit_runs

_LESSER_WEIGHTS = (0.7, 0.5)
_TUNING = RunSettings(epochs=6, rate=0.002, penalty=0.05)


def fit_rankers(
    examples: Sequence[RunExample], settings: RunSettings, held: Sequence[set[int]]
) -> list[RunRanker]:
    """For each set of `held` folds, a ranker that owes nothing to them."""
    folds = {one.fold for one in examples}
    probes = None
    if examples[0].states.shape[1] > 1:
        whole = [one for one in examples if one.weight == 1]
        probes = Probes({fold: _probe_data(whole, fold) for fold in {one.fold for one in whole}})
    rankers = []
    for own in held:
        # A probe looks too sure of the questions that it was fitted on.
        unseen = {fold: probes.without({fold, *own}) if probes else None for fold in folds - own}
        train = [_probed(one, unseen[one.fold]) for one in examples if one.fold in unseen]
        train += [lesser for one in train if one.weight == 1 for lesser in _lesser_pages(one)]
        names = list(train[0].runs.columns), list(train[0].runs.features)
        weights = fit_runs(train, names, settings)
        rankers.append(RunRanker(weights, *names, probes.without(own) if probes else None))
    return rankers


def tune_ranker(ranker: RunRanker, examples: Sequence[RunExample], seed: int) -> RunRanker:
    """A few small steps that stay close to the ranker as it is."""
    if not examples:
        return ranker
    train = [_probed(one, ranker.probes) for one in examples]
    names = ranker.unit_names, ranker.run_names
    weights = fit_runs(train, names, replace(_TUNING, seed=seed), ranker.weights)
    return replace(ranker, weights=weights)


def _probed(example: RunExample, probes: np.ndarray | None) -> RunExample:
    return replace(example, runs=probed(example.runs, example.states, probes))


def _probe_data(examples: Sequence[RunExample], fold: int) -> tuple[np.ndarray, np.ndarray]:
    own = [one for one in examples if one.fold == fold]
    inputs = np.vstack([one.states for one in own])
    return inputs, np.vstack([targets(one.runs, one.qualities) for one in own])


def _lesser_pages(example: RunExample) -> Iterator[RunExample]:
    """It without the runs of its best page, then of its best two. The rest hold answers too."""
    for weight in _LESSER_WEIGHTS:
        runs, qualities = example.runs, example.qualities
        owners = runs.spans[runs.first, 0]
        if not (kept := owners != owners[qualities.argmax()]).any():
            return
        features = {name: values[kept] for name, values in runs.features.items()}
        runs = replace(runs, first=runs.first[kept], last=runs.last[kept], features=features)
        yield (example := replace(example, runs=runs, qualities=qualities[kept], weight=weight))
