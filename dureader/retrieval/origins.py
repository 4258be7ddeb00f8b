"""Where an index's files lay, to tell one that was deleted from one that is only out of reach."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from dureader.errors import InputError
from dureader.files.folders import File, longer_name

Entry = dict[str, Any]
"""What an index knows of a file: its `stamp`, its documents (`first` and `count`), its `path` and
whether that is `mounted`, and the widest `mode` for its text. `scans` marks pages that need OCR."""


class Origins:
    def __init__(self, roots: Sequence[Path], entries: Mapping[str, Entry]) -> None:
        self.entries = entries
        self._roots = {_absolute(root): root for root in roots}
        self._listing, self._device = cache(_listing), cache(_device)

    def present_roots(self) -> list[Path]:
        """A missing one that gave the index no file is a typing mistake."""
        absent = (place for place in self._roots if self._device(place) is None)
        missing = {place for place in absent if not _is_forbidden(Path(place))}
        paths = (entry["path"] for entry in self.entries.values() if missing and entry["path"])
        if unknown := missing - self._roots_of(paths):
            raise InputError(f"{self._roots[min(unknown)]}: no such file or folder")
        return [root for place, root in self._roots.items() if place not in missing]

    def place(self, file: File, device: int) -> Entry:
        """Its path, and whether a file system is mounted between its root and it."""
        path = _absolute(file.path)
        root = self._root_of(path)
        return {"path": path, "mounted": device != self._device(root or path)}

    def unavailable(self, found: Sequence[File]) -> dict[str, str]:
        """The indexed files that were not found and may well come back, each with the cause."""
        paths, names = {_absolute(file.path) for file in found}, {file.name for file in found}
        bare = sorted(self._roots.keys() - self._roots_of(paths))
        empty = next(filter(None, (self._cause(place, place, False) for place in bare)), None)
        causes = {}
        for name, entry in self.entries.items():
            if entry["path"] is None:  # It may have come from any of the roots.
                causes[name] = None if name in names else empty
            elif entry["path"] not in paths and (root := self._root_of(entry["path"])):
                causes[name] = self._cause(entry["path"], root, entry["mounted"])
        return {name: cause for name, cause in causes.items() if cause}

    def renamed(self, found: Sequence[File], away: Mapping[str, str]) -> list[File]:
        """While files are `away`, no other takes their names, and the rest keep their own."""
        if not away:
            return list(found)
        relative = (name for name in self.entries if not Path(name).is_absolute())
        known = {self.entries[name]["path"]: name for name in relative}
        earlier = [known.get(_absolute(file.path)) for file in found]
        files, taken = [], {*away, *earlier}
        for file, name in zip(found, earlier, strict=True):
            name = name or (longer_name(file, taken) if file.name in taken else file.name)
            files.append(File(file.path, name))
            taken.add(name)
        return files

    def unnamed(self) -> list[str]:
        """The paths of the indexed files that lie under none of the roots."""
        paths = (entry["path"] for entry in self.entries.values())
        return [path for path in paths if path and not self._root_of(path)]

    def _root_of(self, path: str) -> str | None:
        """The innermost."""
        return next(filter(self._roots.__contains__, _upwards(path)), None)

    def _roots_of(self, paths: Iterable[str]) -> set[str]:
        return {place for path in paths for place in _upwards(path) if place in self._roots}

    def _cause(self, path: str, root: str, mounted: bool) -> str | None:
        """Follows the path down from its root, to the first step that cannot be taken."""
        at, steps = Path(root), list(Path(path).relative_to(root).parts)
        while self._device(at) is not None:
            if not (steps or at.is_dir()):
                return None
            names = self._listing(at)
            if names is None:
                return f"{at} cannot be read" if at.is_dir() and not _is_forbidden(at) else None
            if not names and at == Path(root):
                return f"{at} is empty"
            if not steps or steps[0] not in names:
                unmounted = mounted and not names and self._device(at) == self._device(root)
                return f"{at} is not mounted" if unmounted else None
            at /= steps.pop(0)
        return None if _is_forbidden(at) else f"{at} is missing"  # A root, or a link's target.


def _absolute(path: Path) -> str:
    """Links are left as they are, since what they lead to may be away."""
    return os.path.abspath(path)  # noqa: PTH100


def _upwards(path: str) -> Iterator[str]:
    """An absolute path and the folders that hold it. `Path.parents` takes many times as long."""
    name = path
    while name:
        yield path
        path, name = os.path.split(path)


def _listing(folder: Path) -> set[str] | None:
    """Without hidden names, which desktops leave in mount points."""
    try:
        return {child.name for child in folder.iterdir() if not child.name.startswith(".")}
    except OSError:
        return None


def _is_forbidden(path: Path) -> bool:
    """Whether someone has withdrawn the permission to read it, which is no failure of storage."""
    try:
        if path.is_dir():
            next(path.iterdir(), None)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _device(path: str | Path) -> int | None:
    try:
        return Path(path).stat().st_dev
    except OSError:
        return None
