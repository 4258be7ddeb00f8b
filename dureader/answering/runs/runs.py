"""Runs of neighbouring units: the candidates for a long answer, with their features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dureader.answering.runs.network import RunInputs
from dureader.extractors.spans.material import Material
from dureader.extractors.spans.units import Units, document_features, find_units
from dureader.extractors.spans.windows import best_windows
from dureader.query.kinds import KINDS, expected_kind

_REGIONS, _REGION_WORDS = 7, 700
_MAX_UNITS, _MAX_CHARACTERS = 28, 700
_LENGTH_STEPS = np.log([10, 25, 60, 150, 350])


@dataclass(frozen=True)
class Runs:
    """Run `r` is units `first[r]` to `last[r]`, both included."""

    first: np.ndarray
    last: np.ndarray
    features: dict[str, np.ndarray]
    """The runs' own features."""
    spans: np.ndarray
    """[units, 3]: document, token start and token end."""
    sizes: np.ndarray
    """[units]: characters."""
    joined: np.ndarray
    """[units]: whether a unit goes on from the one before it."""
    columns: dict[str, np.ndarray]
    """The units' features."""

    def inputs(self, unit_names: Sequence[str], run_names: Sequence[str]) -> RunInputs:
        own = np.column_stack([self.columns[name] for name in unit_names]).astype(np.float32)
        runs = np.column_stack([self.features[name] for name in run_names]).astype(np.float32)
        before = np.roll(own, 1, axis=0) * self.joined[:, None]
        after = np.roll(own * self.joined[:, None], -1, axis=0)
        sizes = self.sizes[:, None].astype(np.float32)
        units = np.hstack([own, before, after])
        return RunInputs(units, sizes, self.first, self.last, runs)

    def total(self, values: np.ndarray) -> np.ndarray:
        """A value for each unit, summed over each run."""
        return _total(values, self.first, self.last)


def promising_units(material: Material) -> Units:
    return find_units(material, best_windows(material, _REGIONS, _REGION_WORDS))


def join_units(question: str, material: Material, units: Units) -> Runs:
    """Every run of the units, which must have the columns `network` and `network_sure`.

    Stored rankers know these features by their positions, so new ones go at the end.
    """
    count = len(units.texts)
    first = np.repeat(np.arange(count), _MAX_UNITS)
    last = first + np.tile(np.arange(_MAX_UNITS), count)
    first, last = first[last < count], last[last < count]
    joined = np.append(False, (units.spans[1:, :2] == units.spans[:-1, ::2]).all(axis=1))
    stretch = np.cumsum(~joined)
    size = _total(units.sizes, first, last)
    kept = (stretch[first] == stretch[last]) & ((size <= _MAX_CHARACTERS) | (first == last))
    first, last, size = first[kept], last[kept], size[kept]

    documents = units.spans[first, 0]
    covered = _total(units.hits, first, last) > 0
    in_title = np.array([[term in title for term in material.terms] for title in material.titles])
    length = np.log(size)
    steps = np.tanh(length[:, None] - _LENGTH_STEPS)
    kind = np.array(KINDS) == expected_kind(question)
    columns = units.columns
    features = [
        steps,
        np.log(last - first + 1),
        covered @ material.term_weights,
        (covered | in_title[documents].astype(bool)) @ material.term_weights,
        size / np.bincount(units.spans[:, 0], units.sizes)[documents],
        np.log1p(_total(columns["closes_paragraph"], first, last - 1)),
        np.minimum(_total(columns["heading"], first + 1, last), 2),
        *(
            np.log1p(_total(columns[name], first, last))
            for name in ("item", "first_item", "asks", "furniture", "network", "network_sure")
        ),
        np.log1p(_total(columns["agreement_2"] * units.sizes, first, last)),
        np.outer(length - 4.3, kind),
        np.broadcast_to(kind, (len(first), len(kind))),
        document_features(material, units)[documents],
    ]
    table = {f"run {n}": values for n, values in enumerate(np.column_stack(features).T)}
    return Runs(first, last, table, units.spans, units.sizes, joined, columns)


def _total(values: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    sums = np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, axis=0)])
    return sums[last + 1] - sums[first]
