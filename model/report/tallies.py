"""Tallies for what the scorers do not count: accuracy, and the mean over seeds."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dureader.scoring import AnswerSet, Scorer, Tally
from dureader.scoring.bleu import ratio
from model.report.assessment import Assessment


class Accuracy(Tally):
    def weighted(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        right, asked = (weights @ self.counts[name] for name in ("right", "items"))
        return {"accuracy": 100 * ratio(right, asked)}


@dataclass(frozen=True)
class SeedMean(Tally):
    """The mean of a system's runs. A bootstrap draws the questions, and then the seeds.

    Two systems get the same draws of questions, and by their names different draws of seeds.
    """

    name: str
    seeds: Sequence[Tally]
    _drawn: dict[tuple[int, int], dict[str, np.ndarray]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, name: str, seeds: Sequence[Tally]) -> "SeedMean":
        return cls(seeds[0].ids, seeds[0].counts, seeds[0].smoothed, name, seeds)

    def select(self, wanted: Sequence[bool] | np.ndarray) -> "SeedMean":
        return self.of(self.name, [tally.select(wanted) for tally in self.seeds])

    def weighted(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        each = [tally.weighted(weights) for tally in self.seeds]
        return {name: np.mean([one[name] for one in each], axis=0) for name in each[0]}

    def resampled(self, resamples: int, seed: int) -> dict[str, np.ndarray]:
        if (resamples, seed) not in self._drawn:
            each = [tally.resampled(resamples, seed) for tally in self.seeds]
            generator = np.random.default_rng([seed, zlib.crc32(ascii(self.name).encode())])
            picks = generator.integers(len(each), size=(len(each), resamples))
            self._drawn[resamples, seed] = {
                name: np.take_along_axis(np.array([one[name] for one in each]), picks, 0).mean(0)
                for name in each[0]
            }
        return self._drawn[resamples, seed]


def tally_of(assessment: Assessment) -> Tally:
    """A question's id is its position among the outcomes. One without references is left out."""
    outcomes = {str(i): outcome for i, outcome in enumerate(assessment.outcomes)}
    if assessment.task != "span":
        right = np.array([one.prediction in one.references for one in outcomes.values()], float)
        return Accuracy(tuple(outcomes), {"right": right, "items": np.ones(len(right))}, False)
    squad = all(one.squad for one in outcomes.values())
    coqa = all(one.coqa for one in outcomes.values())
    return Scorer().tally(
        {key: AnswerSet((one.prediction,)) for key, one in outcomes.items()},
        {
            key: AnswerSet(tuple(one.references), squad=squad, coqa=coqa)
            for key, one in outcomes.items()
        },
    )
