"""An experiment's file, and the runs that it stands for."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import Field, ValidationError

from dureader.errors import InputError
from dureader.extractors.baselines import BASELINES
from dureader.extractors.spans.settings import Settings
from model.experiment.subsets import Subset, make_subset
from model.networks import network_class
from model.networks.choosing import ChoiceRule
from model.training.run import resolved
from preprocess.config import Config, load_config, presets
from preprocess.sources import with_data

SHARED = ".shared"
"""The folder, inside the experiment's, of the subsets and the prepared data."""


class RunSpec(Settings):
    name: Annotated[str, Field(pattern=r"^\w[\w+.-]*$")]
    config: str | None = None
    """A preset, a file beside the experiment's, or a span baseline. By default, the name."""
    set: dict[str, Any] = Field(default_factory=dict)


class RunGroup(Settings):
    subset: Subset | None = None
    """Without one, `--data` means what it does to `dureader train`."""
    set: dict[str, Any] = Field(default_factory=dict)
    runs: Annotated[list[RunSpec], Field(min_length=1)]


class Experiment(Settings):
    about: str = ""
    """Stands at the top of the report."""
    seeds: Annotated[list[int], Field(min_length=1)] = [1]  # noqa: RUF012 (pydantic copies it)
    groups: Annotated[list[RunGroup], Field(min_length=1)]


@dataclass(frozen=True)
class Job:
    folder: Path
    config: Config


def experiments() -> dict[str, Path]:
    folder = presets()["dureader"].parent / "experiments"
    return {file.stem: file for file in sorted(folder.glob("*.yaml"))}


def find_experiment(source: str) -> Path:
    if Path(source).is_file():
        return Path(source)
    if source not in (bundled := experiments()):
        raise InputError(f"{source} is neither a file nor an experiment ({', '.join(bundled)})")
    return bundled[source]


def load_experiment(file: Path) -> Experiment:
    try:
        experiment = Experiment.model_validate(yaml.safe_load(file.read_bytes()))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"])) or "expected the key 'groups'"
        raise InputError(f"{file}: {key}: {problem['msg']}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{file}: not valid YAML in UTF-8 ({error})") from error
    names = [entry.name.casefold() for group in experiment.groups for entry in group.runs]
    for kind, values in (("run", names), ("seed", experiment.seeds)):
        [(value, count)] = Counter(values).most_common(1)
        if count > 1:
            raise InputError(f"{file}: the {kind} {value} is listed twice")
    return experiment


def plan_jobs(
    experiment: Experiment, file: Path, data: Path | None, out: Path, overrides: Sequence[str]
) -> list[Job]:
    """Every run, checked before any starts. Each system's first seed comes before any second."""
    rounds: list[list[Job]] = [[] for _ in experiment.seeds]
    for group in experiment.groups:
        files = group.subset and make_subset(group.subset, data, out / SHARED)
        for entry in group.runs:
            source = entry.config or entry.name
            own = [f"{k}={json.dumps(v, default=str)}" for k, v in (group.set | entry.set).items()]
            for jobs, seed in zip(rounds, experiment.seeds, strict=True):
                try:
                    settings = [*own, *overrides, f"train.seed={seed}"]
                    folder = out / entry.name / f"seed-{seed}"
                    config = _config(source, file.parent, settings)
                    if files:
                        config = config.replace("data", train=[files[0]], dev=[files[1]])
                    config = with_data(config, None if files else data)
                    if not config.data.dev:
                        raise InputError("there is no dev set to compare it on")
                except InputError as error:
                    raise InputError(f"{file}, run {entry.name}: {error}") from error
                config = config.replace("data", cache=config.data.cache or out.resolve() / SHARED)
                if source in BASELINES or issubclass(network_class(config), ChoiceRule):
                    jobs.append(Job(out / entry.name, config))
                    break
                jobs.append(Job(folder, config))
    return [job for jobs in rounds for job in jobs]


def _config(source: str, beside: Path, overrides: Sequence[str]) -> Config:
    """A reader that has nothing to learn takes no `model` setting that is meant for the others."""
    general = [setting for setting in overrides if not setting.strip().startswith("model.")]
    if source in BASELINES:
        return Config(data=load_config("dureader", general).data, model={"name": source})
    file = beside / source if (beside / source).is_file() else source
    if issubclass(network_class(load_config(file)), ChoiceRule):
        overrides = general
    return resolved(load_config(file, overrides))
