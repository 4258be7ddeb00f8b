"""Tells a deleted file from one whose storage is only unavailable, such as an unmounted disk.

A root is one of the files or folders that the user gave to be indexed.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from dureader.errors import InputError
from dureader.files.folders import File, longer_name

FileEntry = dict[str, Any]
"""What an index keeps about one file, in files.json:

- `stamp`: the parsers' version, and the file's size, times and encoding when it was read;
- `first` and `count`: its documents in the index;
- `path`: its absolute path, or None in an index that did not record it;
- `root`: the device and inode of its root; `mounted`: whether it lay on another device than that;
- `mode`: the widest permissions that its text may be given;
- `scans`, if present: some of its pages have not been read, for lack of OCR.
"""


class Origins:
    """Compares the `roots` of this update with the `entries` that the last one left, by name."""

    def __init__(self, roots: Sequence[Path], entries: Mapping[str, FileEntry]) -> None:
        self.entries = entries
        self._roots = {_absolute(root): root for root in roots}
        self._listing, self._identity = cache(_listing), cache(_identity)

    def present_roots(self) -> list[Path]:
        """The roots that exist. Raises if a missing one is new, since it was probably mistyped."""
        absent = (root for root in self._roots if self._identity(root) is None)
        missing = {root for root in absent if not _is_forbidden(Path(root))}
        paths = (entry["path"] for entry in self.entries.values() if missing and entry["path"])
        if unknown := missing - self._roots_above(paths):
            raise InputError(f"{self._roots[min(unknown)]}: no such file or folder")
        return [given for root, given in self._roots.items() if root not in missing]

    def location(self, file: File, device: int) -> FileEntry:
        """The `path`, `root` and `mounted` of the entry for a file that lies on `device`."""
        path = _absolute(file.path)
        root = self._innermost_root(path) or path
        return {"path": path, "root": self._identity(root), "mounted": device != self._device(root)}

    def unavailable(self, found: Sequence[File]) -> dict[str, str]:
        """The names of the indexed files that were not `found` but may return, with the reasons."""
        paths, names = {_absolute(file.path) for file in found}, {file.name for file in found}
        without_files = sorted(self._roots.keys() - self._roots_above(paths))
        failures = (self._why_unavailable(root, root, {}) for root in without_files)
        any_failure = next(filter(None, failures), None)
        reasons = {}
        for name, entry in self.entries.items():
            if entry["path"] is None:  # It may have come from any of the roots.
                reasons[name] = None if name in names else any_failure
            elif entry["path"] not in paths and (root := self._innermost_root(entry["path"])):
                reasons[name] = self._why_unavailable(entry["path"], root, entry)
        return {name: reason for name, reason in reasons.items() if reason}

    def with_stable_names(self, found: Sequence[File], reserved: Iterable[str]) -> list[File]:
        """Rename the files so that none takes a `reserved` name, and each keeps its earlier one."""
        if not (taken := set(reserved)):
            return list(found)
        relative = (name for name in self.entries if not Path(name).is_absolute())
        known = {self.entries[name]["path"]: name for name in relative}
        earlier = [known.get(_absolute(file.path)) for file in found]
        taken.update(filter(None, earlier))
        files = []
        for file, name in zip(found, earlier, strict=True):
            name = name or (longer_name(file, taken) if file.name in taken else file.name)
            files.append(File(file.path, name))
            taken.add(name)
        return files

    def outside_roots(self) -> list[str]:
        """The paths of the indexed files that lie under none of the roots."""
        paths = (entry["path"] for entry in self.entries.values())
        return [path for path in paths if path and not self._innermost_root(path)]

    def _innermost_root(self, path: str) -> str | None:
        return next(filter(self._roots.__contains__, _upwards(path)), None)

    def _roots_above(self, paths: Iterable[str]) -> set[str]:
        return {place for path in paths for place in _upwards(path) if place in self._roots}

    def _device(self, path: str | Path) -> int | None:
        identity = self._identity(path)
        return identity[0] if identity else None

    def _why_unavailable(self, path: str, root: str, entry: FileEntry) -> str | None:
        """Walk down from the root to the first step that fails. None if the file was removed."""
        at, steps = Path(root), list(Path(path).relative_to(root).parts)
        while self._identity(at) is not None:
            if not (steps or at.is_dir()):
                return None
            names = self._listing(at)
            if names is None:
                return f"{at} cannot be read" if at.is_dir() and not _is_forbidden(at) else None
            # Unmounting a disk uncovers another folder. Deleting the files leaves the same one.
            if not names and at == Path(root) and self._identity(root) != entry.get("root"):
                return f"{at} is empty"
            if not steps or steps[0] not in names:
                on_roots_device = self._device(at) == self._device(root)
                unmounted = entry.get("mounted") and not names and on_roots_device
                return f"{at} is not mounted" if unmounted else None
            at /= steps.pop(0)
        return None if _is_forbidden(at) else f"{at} is missing"  # A root, or a link's target.


def _absolute(path: Path) -> str:
    """An absolute path in which links are not followed, since their targets may be unavailable."""
    return os.path.abspath(path)  # noqa: PTH100


def _upwards(path: str) -> Iterator[str]:
    """An absolute path and the folders that hold it. `Path.parents` takes many times as long."""
    name = path
    while name:
        yield path
        path, name = os.path.split(path)


def _listing(folder: Path) -> set[str] | None:
    """The names in a folder, without the hidden ones that desktops leave in mount points."""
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


def _identity(path: str | Path) -> list[int] | None:
    """The device and the inode, or None if the path cannot be reached."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return [status.st_dev, status.st_ino]
