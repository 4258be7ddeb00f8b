"""The encoder's ranker: which run of the pages answers, and how sure that is."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open

from dureader.errors import InputError
from dureader.extractors.heads import Head
from dureader.extractors.pages.survey import Survey
from dureader.extractors.runs.networks import Weights
from dureader.extractors.runs.ranker import weigh_runs
from dureader.extractors.runs.runs import Runs
from dureader.reading.saved import RANKER
from dureader.storage import write_arrays

PROBES = ("opens_answer", "in_answer", "closes_answer")
_RECALL_WEIGHT = 0.7  # ROUGE-L's own 1.44 gives longer answers that score no better.
_OF_THE_RUN = ("agreed_4", "marked", "passage_answerable", "passage_relevance", "passage_share")


class Choice(NamedTuple):
    chances: np.ndarray
    """Each run's chance of being the answer."""
    order: np.ndarray
    """The likeliest runs, best first."""
    values: np.ndarray
    """Their expected overlap with the answer."""
    signals: dict[str, float]


@dataclass(frozen=True)
class PageRanker:
    probes: np.ndarray
    """[3H + 1, 3]: from a unit's states, and a 1, to `PROBES`."""
    runs: Weights
    features: list[str]
    """The `feature_names` that it was fitted to."""
    answered: Head = field(default_factory=lambda: Head({"best_answerable": 1}))
    """The pages answer the question."""
    right: Head = field(default_factory=lambda: Head({"value": 4}, -2))
    """If so, the best run has a ROUGE-L of at least a half with what a person would answer."""

    def choose(self, survey: Survey) -> Choice:
        if (ours := feature_names(survey)) != self.features:
            odd = ", ".join(sorted(set(ours) ^ set(self.features))) or "their order"
            raise InputError(
                f"The model's {RANKER} was fitted to other features than this release makes "
                f"({odd}). Fit it again with `python -m model.pages`."
            )
        runs = probed(survey, self.probes)
        chances, order, values = weigh_runs(self.runs, runs, _RECALL_WEIGHT)
        units = slice(runs.first[order[0]], runs.last[order[0]] + 1)
        sizes = runs.sizes[units]
        own = {
            "value": values[0],
            "entropy": -(chances * np.log(chances + 1e-12)).sum(),
            "run_size": np.log(sizes.sum()),
            **{name: runs.columns[name][units] @ sizes / sizes.sum() for name in _OF_THE_RUN},
        }
        signals = survey.signals | {name: float(value) for name, value in own.items()}
        return Choice(chances, order, values, signals)

    def save(self, folder: Path) -> None:
        heads = {"answered": vars(self.answered), "right": vars(self.right)}
        about = {"pages": json.dumps({"features": self.features, "heads": heads})}
        write_arrays(folder / RANKER, {**self.runs, "probes": self.probes}, about)

    @classmethod
    def load(cls, folder: Path) -> "PageRanker | None":
        if not (file := folder / RANKER).exists():
            return None
        try:
            with safe_open(file, "numpy") as stored:
                about, names = json.loads(stored.metadata()["pages"]), stored.keys()
                arrays = {name: stored.get_tensor(name) for name in names}
            heads = {name: Head(**values) for name, values in about["heads"].items()}
            return cls(arrays.pop("probes"), arrays, about["features"], **heads)
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{file} is damaged: {error}") from error


def feature_names(survey: Survey) -> list[str]:
    shared = survey.runs.features.shape[1] - len(survey.names)
    return [
        *(f"unit {name}" for name in (*survey.runs.columns, *PROBES)),
        *(f"run {name}" for name in (*range(shared), *survey.names)),
        f"states {survey.states.shape[2]}",
    ]


def probe_inputs(survey: Survey) -> np.ndarray:
    """[units, 3H + 1], and zero where a unit was not read."""
    flat = survey.states.reshape(len(survey.states), -1)
    return np.column_stack([flat, survey.runs.columns["read"]]).astype(np.float32)


def probed(survey: Survey, probes: np.ndarray) -> Runs:
    """The runs, with a column for each of `PROBES`."""
    own = dict(zip(PROBES, (probe_inputs(survey) @ probes).T, strict=True))
    return replace(survey.runs, columns=survey.runs.columns | own)
