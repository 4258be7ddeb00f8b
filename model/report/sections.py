"""What the report says of the systems that share a dev set, as tables and figures."""

import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

from dureader.console import aligned
from dureader.scoring import Difference, Tally, compare
from model.report import figures
from model.report.figures import Score
from model.report.systems import Comparison, System, steps
from model.report.tallies import SeedMean
from model.training.loop import best_epoch

_METRICS = {
    "accuracy": "Accuracy",
    "f1": "F1",
    "em": "EM",
    "rouge_l": "ROUGE-L",
    "bleu_4": "BLEU-4",
}
_FIELDS = {"source": "source", "type": "question type"}
_GROUPS = {
    "search": ("Search", "百度搜索"),
    "zhidao": ("Zhidao", "百度知道"),
    "DESCRIPTION": ("Description", "描述"),
    "ENTITY": ("Entity", "实体"),
    "YES_NO": ("Yes/no", "是非"),
}

Parts = Mapping[str, Mapping[System, SeedMean]]
"""Each system's tally on each group of questions, by the group's label."""


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]
    """A newline in a cell sets an interval apart from its figure."""

    def lines(self) -> list[str]:
        """For a terminal, with each interval in brackets."""
        table = [self.header, *self.rows]
        return aligned([[re.sub(r"\n(.*)", r" [\1]", cell) for cell in row] for row in table])


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    figure: Figure


class Section:
    def __init__(self, comparison: Comparison, chinese: bool) -> None:
        self._comparison, self._systems, self._chinese = comparison, comparison.systems, chinese
        self._metrics = {key: _METRICS[key] for key in comparison.metrics}
        self._names = [system.name for system in self._systems]
        self._whole = {"All": {system: system.tally for system in self._systems}}
        self._parts: dict[str, Parts] = {
            field: {self._label(name, part): part for name, part in parts.items()}
            for field in _FIELDS
            if (parts := comparison.parts(field))
        }

    def blocks(self) -> Iterator[Table | Plot]:
        yield self._overview()
        yield from self._curves()
        for field, parts in self._parts.items():
            caption = f"Scores by {_FIELDS[field]}."
            yield self._breakdown(caption, parts)
            yield Plot(f"by-{field}", caption, self._bars(parts, self._systems))
        for number, stages in enumerate(self._comparison.ablations(), 1):
            yield from self._ablation(stages, "ablation" + (f"-{number}" if number > 1 else ""))
        if len(self._systems) > 1:
            yield from self._differences()

    def _overview(self) -> Table:
        baseline, (main, label) = self._comparison.baseline, next(iter(self._metrics.items()))
        header = ["System", *self._metrics.values(), f"{label} by seed"]
        header += [f"{label} over {baseline.name}"] if baseline else []
        header += ["Trained parameters", "Best epoch", "Training, questions/s", "Latency, ms"]
        rows = []
        for system in sorted(self._systems, key=self._comparison.score, reverse=True):
            tally, runs = system.tally, system.runs
            row = [system.name, *(_shown(_score(tally, key)) for key in self._metrics)]
            row.append(", ".join(f"{seed.figures()[main]:.1f}" for seed in tally.seeds))
            if baseline:
                row.append(
                    "–" if system is baseline else _gain(compare(baseline.tally, tally)[main])
                )
            speeds = [line["questions_per_second"] for run in runs for line in run.history]
            row += [
                f"{runs[0].assessment.parameters:,}",
                ", ".join(_counted_epoch(run.history) for run in runs) if speeds else "–",
                f"{statistics.harmonic_mean(speeds):.1f}" if speeds else "–",
                f"{statistics.median(run.assessment.latency_ms for run in runs):.1f}",
            ]
            rows.append(row)
        return Table(
            "Every system, best first. Each seed is scored at its best epoch.", header, rows
        )

    def _curves(self) -> Iterator[Plot]:
        histories = {
            system.name: [run.history for run in system.runs]
            for system in self._systems
            if system.runs[0].history
        }
        losses = {"train_loss": "Training loss", "dev_loss": "Dev loss"}
        for name, what, panels in (("loss", "Loss", losses), ("dev", "Dev scores", self._metrics)):
            if histories:
                figure = figures.curves(histories, panels, self._names)
                yield Plot(name, f"{what} after each epoch, one line a seed.", figure)

    def _breakdown(self, caption: str, parts: Parts) -> Table:
        columns = [(group, key) for group in parts for key in self._metrics]
        rows = [
            [system.name, *(_shown(_score(parts[group][system], key)) for group, key in columns)]
            for system in self._systems
        ]
        header = [f"{self._metrics[key]}\n{group}" for group, key in columns]
        return Table(caption, ["System", *header], rows)

    def _bars(self, parts: Parts, systems: Sequence[System]) -> Figure:
        panels = {
            label: {
                group: {system.name: _score(part[system], key) for system in systems}
                for group, part in parts.items()
            }
            for key, label in self._metrics.items()
        }
        return figures.bars(panels, self._names)

    def _ablation(self, stages: list[System], name: str) -> Iterator[Table | Plot]:
        groups = self._whole | {g: p for parts in self._parts.values() for g, p in parts.items()}
        rows = [
            [f"{after.name} − {before.name}", label]
            + [_gain(compare(part[before], part[after])[key]) for part in groups.values()]
            for before, after in steps(stages)
            for key, label in self._metrics.items()
        ]
        caption = "The ablation: what the fragment and summary layers add to the detail features."
        yield Table(caption, ["Difference", "Metric", *groups], rows)
        for field, parts in self._parts.items():
            figure = self._bars({**self._whole, **parts}, stages)
            yield Plot(f"{name}-by-{field}", f"The ablation by {_FIELDS[field]}.", figure)
        if not self._parts:
            yield Plot(name, "The ablation.", self._bars(self._whole, stages))

    def _differences(self) -> Iterator[Plot]:
        reference = self._comparison.reference
        for field, parts in self._parts.items():
            gains = {
                system.name: {
                    group: compare(part[reference], part[system])
                    for group, part in {**self._whole, **parts}.items()
                }
                for system in self._systems
                if system is not reference
            }
            panels = {
                label: {name: {g: row[g][key] for g in row} for name, row in gains.items()}
                for key, label in self._metrics.items()
            }
            caption = f"Each system less {reference.name}, by {_FIELDS[field]}."
            figure = figures.heat_maps(panels, reference.name)
            yield Plot(f"differences-by-{field}", caption, figure)
        main, label = next(iter(self._metrics.items()))
        ranked = sorted(self._systems, key=self._comparison.score, reverse=True)
        pairs = {
            row.name: {
                column.name: compare(column.tally, row.tally)[main] if j > i else None
                for j, column in enumerate(ranked[1:], 1)
            }
            for i, row in enumerate(ranked[:-1])
        }
        figure = figures.heat_maps({label: pairs})
        yield Plot("differences", "The system of each row less that of each column.", figure)

    def _label(self, group: str, part: Mapping[System, SeedMean]) -> str:
        names = _GROUPS.get(group, (group,))[: 2 if self._chinese else 1]
        return "\n".join([*names, f"n = {part[self._systems[0]].count:,}"])


def _counted_epoch(history: list[dict[str, Any]]) -> str:
    return f"{best_epoch(history)['epoch']} of {len(history)}" if history else "–"


def _score(tally: Tally, key: str) -> Score:
    return Score(tally.figures()[key], *tally.intervals()[key])


def _shown(score: Score) -> str:
    return f"{score.value:.1f}\n{score.low:.1f} to {score.high:.1f}"


def _gain(difference: Difference) -> str:
    clear = " *" if difference.low > 0 or difference.high < 0 else ""
    return f"{difference.gain:+z.1f}{clear}\n{difference.low:+z.1f} to {difference.high:+z.1f}"
