"""Groups runs into systems, which differ by more than the seed, and those by their dev set."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from dureader.console import notice
from dureader.data.entries import read_entries
from dureader.errors import InputError
from dureader.extractors.baselines import BASELINES
from dureader.reading.saved import BUILT_IN
from model.report.assessment import Assessment, Outcome, assess, assess_reader
from model.report.tallies import SeedMean, tally_of
from model.training.folder import CONFIG, METRICS
from preprocess.cache import digest
from preprocess.config import Config, load_config

# The ablation's stages by `fragment` and `summary`.
STAGES = ((False, False), (True, False), (True, True))
_INCIDENTAL = {
    "data": {"dev", "cache"},
    "train": {"seed", "device", "processes", "threads", "words_per_pass", "checkpoint_minutes"},
}
_SEED_SUFFIX = re.compile(r"[-_. ]*(?:seed|s(?<![a-z]s))?[-_=]?\d*$", re.IGNORECASE)


@dataclass(frozen=True)
class Run:
    folder: Path
    config: Config
    history: list[dict[str, Any]]
    assessment: Assessment

    def settings(self, *but: str) -> str:
        """A digest of the settings that decide the result, apart from the seed."""
        ignored = _INCIDENTAL | {"model": set(but)}
        return digest(self.config.model_dump(mode="json", exclude=ignored))


@dataclass(frozen=True, eq=False)
class System:
    name: str
    runs: list[Run]

    @cached_property
    def tally(self) -> SeedMean:
        return SeedMean.of(self.name, [tally_of(run.assessment) for run in self.runs])

    @property
    def stage(self) -> tuple[Any, Any]:
        settings = self.runs[0].config.model
        return settings.get("fragment"), settings.get("summary")


@dataclass(frozen=True)
class Comparison:
    """Systems that were scored on the same questions."""

    systems: list[System]

    @property
    def task(self) -> str:
        return self.systems[0].runs[0].assessment.task

    @cached_property
    def questions(self) -> list[Outcome]:
        first = self.systems[0]
        return [first.runs[0].assessment.outcomes[int(key)] for key in first.tally.ids]

    @cached_property
    def metrics(self) -> list[str]:
        """The first is the one that picked each run's best epoch."""
        known = self.systems[0].tally.figures()
        preferred = ["accuracy", "f1", "em", "rouge_l", "bleu_4"]
        return [name for name in preferred if name in known][:2]

    @cached_property
    def reference(self) -> System:
        """What the heat maps subtract: the paper's whole model, or else the best system."""
        whole = [
            system
            for system in self.systems
            if system.stage == STAGES[-1] and system.runs[0].config.model["name"] == "hierarchical"
        ]
        return max(whole or self.systems, key=self.score)

    @cached_property
    def baseline(self) -> System | None:
        """The best of the systems that do not train."""
        untrained = [system for system in self.systems if not system.runs[0].assessment.parameters]
        return max(untrained, key=self.score, default=None)

    def score(self, system: System) -> float:
        return system.tally.figures()[self.metrics[0]]

    def parts(self, field: str) -> dict[str, dict[System, SeedMean]]:
        """Each system's tally on each `source` or `type`, or nothing if there is only one."""
        groups = [getattr(question, field) for question in self.questions]
        return {
            name: {one: one.tally.select([own == name for own in groups]) for one in self.systems}
            for name in (sorted(set(groups)) if len(set(groups)) > 1 else [])
        }

    def ablations(self) -> Iterator[list[System]]:
        """Systems that differ only in the fragment and summary layers, from fewest to most."""
        families: dict[str, dict[int, System]] = {}
        for system in self.systems:
            if system.stage in STAGES:
                family = families.setdefault(system.runs[0].settings("fragment", "summary"), {})
                family.setdefault(STAGES.index(system.stage), system)
        for family in families.values():
            if len(family) > 1:
                yield [family[stage] for stage in sorted(family)]


def steps(stages: Sequence[System]) -> list[tuple[System, System]]:
    """Each stage of an ablation with the next, and then the first with the last."""
    return list(dict.fromkeys([*pairwise(stages), (stages[0], stages[-1])]))


def compare_runs(paths: Sequence[Path]) -> list[Comparison]:
    """A path may also name a built-in model or a baseline, which then answers each dev set."""
    names = [str(p) for p in paths if str(p) in (*BUILT_IN, *BASELINES) and not p.exists()]
    own = (path for path in paths if str(path) not in names)
    folders = dict.fromkeys(folder.resolve() for path in own for folder in _run_folders(path))
    grouped: dict[tuple[str, str, int], list[Run]] = {}
    repeats: Counter[tuple[str, str, int]] = Counter()
    for run in map(_load, folders):
        dev = digest([(one.question, one.references) for one in run.assessment.outcomes])
        # The same seed again is no further evidence, so it stands apart.
        repeats[same := (dev, run.settings(), run.config.train.seed)] += 1
        grouped.setdefault((dev, run.settings(), repeats[same]), []).append(run)
    systems: dict[str, list[System]] = {}
    for (dev, _, _), runs in grouped.items():
        systems.setdefault(dev, []).append(System(_name(runs), runs))
    spans = [group for group in systems.values() if group[0].runs[0].assessment.task == "span"]
    if names and not spans:
        raise InputError(f"{names[0]} needs a dev set: also give the run of a span reader")
    for group in spans:
        group += [_ready_made(name, group[0].runs[0].config) for name in dict.fromkeys(names)]
    return [Comparison(_told_apart(group)) for group in systems.values()]


def _ready_made(name: str, beside: Config) -> System:
    caution = " Its row means nothing if it learned from those questions." * (name in BUILT_IN)
    notice(f"Measuring {name} on {', '.join(file.name for file in beside.data.dev)}.{caution}")
    config = Config(data=beside.data, model={"name": name})
    return System(name, [Run(Path.cwd() / name, config, [], assess_reader(name, beside.data.dev))])


def _run_folders(path: Path) -> list[Path]:
    if (path / CONFIG).is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path}: no such run")
    inside = sorted(
        file.parent for depth in ("*", "*/*") for file in path.glob(f"{depth}/{CONFIG}")
    )
    if not inside:
        raise InputError(f"{path} is neither a run nor a folder of runs: it has no {CONFIG}")
    return inside


def _load(folder: Path) -> Run:
    assessment, metrics = assess(folder), folder / METRICS
    history = [entry.fields() for entry in read_entries(metrics)] if metrics.exists() else []
    return Run(folder, load_config(folder / CONFIG), history, assessment)


def _name(runs: Sequence[Run]) -> str:
    """NAME for NAME/seed-1, and for NAME-seed1 with NAME-seed2; else the first folder's name."""
    first = runs[0].folder
    if re.fullmatch(r"seed-?\d+", first.name):
        return _printable(first.parent.name)
    stems = {_SEED_SUFFIX.sub("", run.folder.name) for run in runs}
    return _printable((len(runs) > 1 and len(stems) == 1 and stems.pop()) or first.name)


def _told_apart(systems: list[System]) -> list[System]:
    """Systems with one name go by their paths, from where those part."""
    names = Counter(system.name for system in systems)
    root = os.path.commonpath([system.runs[0].folder.parent for system in systems])
    return [
        replace(one, name=_printable(one.runs[0].folder.relative_to(root).as_posix()))
        if names[one.name] > 1
        else one
        for one in systems
    ]


def _printable(name: str) -> str:
    text = os.fsencode(name).decode(errors="backslashreplace")
    return "".join(character if character.isprintable() else " " for character in text)
