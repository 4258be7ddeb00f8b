"""A step of the recipe, and the record of what its files were fitted on."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from dureader.storage import read_json, write_json
from model.recipes.sources import DATA


@dataclass(frozen=True)
class Job:
    """What a step is given."""

    data: Path
    """Holds the step's `sources`."""
    models: Path
    """Laid out as dureader/models. A step reads earlier steps' files here, and writes its own."""
    work: Path
    """The step's own folder, for whatever lets it go on after a stop."""
    tiny: bool = False
    """Whether to use so little data that the step takes seconds, and its files are useless."""


@dataclass(frozen=True)
class Step:
    name: str
    build: Callable[[Job], None]
    writes: tuple[str, ...]
    """The fitted files, relative to `Job.models`."""
    needs: tuple[str, ...] = ()
    """Those files of earlier steps that it is fitted on."""
    own_data: tuple[str, ...] = ()
    """The files and folders of model/recipes/data that it reads."""
    sources: tuple[str, ...] = ()
    """The downloads that it reads, by their names in `sources.SOURCES`. All are pinned."""

    def inputs(self, models: Path) -> dict[str, str]:
        """The hash of each thing that the step depends on, as it is now."""
        own = {f"model/recipes/data/{name}": _hash(DATA / name) for name in self.own_data}
        return _hashes(models, self.needs) | own

    def record(self, models: Path) -> None:
        """Note in models/fitted/NAME.json that the step's files were made from today's inputs."""
        fields = {"files": _hashes(models, self.writes), "fitted_on": self.inputs(models)}
        write_json(self._record(models), fields)

    def stale(self, models: Path) -> list[str]:
        """The names of the step's files and inputs that have changed since it was recorded."""
        if not self._record(models).is_file():
            return list(self.writes)
        recorded = read_json(self._record(models))
        then = recorded["files"] | recorded["fitted_on"]
        now = _hashes(models, self.writes) | self.inputs(models)
        return sorted(name for name in then | now if then.get(name) != now.get(name))

    def _record(self, models: Path) -> Path:
        return models / "fitted" / f"{self.name}.json"


def _hashes(folder: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: _hash(folder / name) for name in names}


def _hash(path: Path) -> str:
    """Of a file, or of the names and contents of a folder's files."""
    files = {file.relative_to(path).as_posix(): file for file in (path, *path.rglob("[!.]*"))}
    digest = hashlib.sha256()
    for name in sorted(name for name, file in files.items() if file.is_file()):
        digest.update(name.encode() + hashlib.sha256(files[name].read_bytes()).digest())
    return digest.hexdigest()[:16]
