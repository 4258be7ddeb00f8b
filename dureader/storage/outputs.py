"""Writing to a path that a user names, without destroying anything of theirs.

A command replaces or removes only what dureader wrote. Otherwise it refuses, before it has changed
anything. `OutputFile` and `OutputFolder` know their own files by a hidden record of them.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from dureader.errors import InputError
from dureader.storage.atomic import (
    NEXT,
    atomic_file,
    real_path,
    scratch_folder,
    set_aside,
    sync,
    sync_files,
)
from dureader.storage.manifests import manifest_of, sha256_of, write_manifest

WRITTEN = ".written.json"
"""Lists the files that dureader put in a folder. It is also the suffix of a file's receipt."""
_LIST, _RECEIPT = "dureader files", "dureader file"
_PARTIAL = ".dureader.partial"
_NO_CONTENT = {WRITTEN, _PARTIAL, NEXT, ".DS_Store", "Thumbs.db", "desktop.ini"}


def check_replaceable(path: Path, what: str, is_ours: Callable[[Path], object]) -> None:
    """Raise `InputError` if `path` exists and `is_ours` rejects it. `what` names what we expect."""
    with suppress(ValueError, LookupError, TypeError, RecursionError, IsADirectoryError):
        if not path.exists() or is_ours(path):
            return
    raise InputError(
        f"{path} is in the way, and is not {what} that dureader wrote. "
        "Nothing was changed. Move it, or write somewhere else."
    )


def check_lines_replaceable(path: Path, what: str, is_ours: Callable[[str], object]) -> None:
    """`check_replaceable` for a text file in a run's folder: `is_ours` must accept every line."""

    def has_only_ours(file: Path) -> bool:
        with file.open(encoding="utf-8-sig") as lines:
            return all(is_ours(line) for line in lines if line.strip())

    check_replaceable(path, what, has_only_ours)


@dataclass(frozen=True)
class OutputFile:
    """A kind of output file, such as predictions. It replaces only an empty file or its own output.

    A file's contents do not show who wrote it: references may look just like predictions. So a
    hidden receipt beside each output holds its SHA-256, and an edited file counts as the user's.
    """

    what: str
    """Its name in messages and receipts: "a file of predictions"."""

    def check(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        """Raise `InputError` if `path` is one of the command's `inputs`, or a user's file."""
        if path.is_file() and any(one.exists() and path.samefile(one) for one in inputs):
            raise InputError(f"{path} is the input file. Choose another place for the output.")
        if path.is_file() or path.is_dir():  # Writing to a device or a pipe loses nothing.
            check_replaceable(real_path(path), self.what, self._is_ours)
        check_replaceable(_receipt_path(path), "a receipt", lambda one: manifest_of(one, _RECEIPT))

    @contextmanager
    def replacing(self, path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
        """Yield a scratch path that replaces `path` if the block finishes."""
        self.check(path, inputs)
        with atomic_file(path) as scratch:
            yield scratch
            self.check(path)  # Again, as the work takes a while.
        if scratch != path:
            write_manifest(_receipt_path(path), _RECEIPT, 1, self._receipt_fields(path))

    @contextmanager
    def writing(self, path: Path, inputs: Iterable[Path] = ()) -> Iterator[TextIO]:
        """Yield a stream whose text replaces `path` if the block finishes."""
        with (
            self.replacing(path, inputs) as scratch,
            scratch.open("w", encoding="utf-8", errors="backslashreplace") as stream,
        ):
            yield stream

    def _is_ours(self, path: Path) -> bool:
        if path.is_dir():
            return False
        receipt = manifest_of(_receipt_path(path), _RECEIPT)
        return not path.stat().st_size or self._receipt_fields(path).items() <= receipt.items()

    def _receipt_fields(self, path: Path) -> dict[str, str]:
        return {"holds": self.what, "sha256": sha256_of(path)}


@dataclass(frozen=True)
class OutputFolder:
    """A kind of output folder, such as an index. Our files are replaced together; a user's stay."""

    what: str
    """Its name in messages and in its list of files: "an index"."""
    unlisted: Callable[[Path], Iterable[str]] = lambda _: ()
    """Finds our files in a folder of this kind that has no list of them."""

    def check(self, path: Path, names: Iterable[str] = ()) -> None:
        """Refuse a folder that is neither empty nor ours, or has a user's file among `names`."""
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, and {self.what} needs a new or empty folder")
        check_replaceable(path / WRITTEN, "a list of files", lambda file: manifest_of(file, _LIST))
        ours = self._our_files(path)
        if path.exists() and not ours and {p.name for p in path.iterdir()} - _NO_CONTENT:
            raise InputError(
                f"{path} is not empty and is not {self.what}, so it is left alone. "
                "Choose a new or empty folder."
            )
        for name in set(names) - ours:
            check_replaceable(path / name, "a file", lambda _: False)

    @contextmanager
    def writing(self, path: Path, mode: int = 0o777) -> Iterator[Path]:
        """Yield a scratch folder whose files replace ours in `path` if the block finishes.

        One writer at a time. Readers pass the path through `settled`. A folder that exists stays
        where it is, so it may be a mount point, a checkout or the current folder. No file gets a
        permission that `mode` lacks, or that the file which it replaces lacked.
        """
        path = real_path(path)
        if not path.exists() and set_aside(path).exists():
            set_aside(path).rename(path)
        self.check(path)
        self._install(path)  # What a writer that was killed has left undone.
        scratch = path / _PARTIAL if path.exists() else path.with_name(f".{path.name}.partial")
        with scratch_folder(scratch, path):
            usual = scratch.stat().st_mode
            _narrow(scratch, 0o700)
            yield scratch
            names = _files(scratch)
            self._write_list(scratch, names)
            for name in (*names, WRITTEN):
                _narrow(scratch / name, mode & mode_of(path / name))
            with suppress(OSError):  # Not every file system has modes.
                scratch.chmod(usual & ~(0o077 & ~mode))
            sync_files(scratch)
            self.check(path, names)  # Again, as the work takes a while.
            if path.exists():
                self._write_list(path, names | self._our_files(path))
                _narrow(path / WRITTEN, mode)
                scratch.rename(path / NEXT)
                self._install(path)
            else:
                scratch.rename(path)

    def _install(self, path: Path) -> None:
        """Move the files in `NEXT` into place. If interrupted, this can be run again."""
        if not (path / NEXT).is_dir():
            return
        names, old = _files(path / NEXT), self._our_files(path)
        for name in old:  # All go first, so that no reader finds old and new files together.
            (path / name).unlink(missing_ok=True)
        for folder in sorted({p for name in old for p in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (path / folder).rmdir()
        for name in names:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(path / NEXT / name, path / name)
            except OSError:  # Not every file system has hard links.
                shutil.copy(path / NEXT / name, path / name)
                sync(path / name)
        self._write_list(path, names)
        shutil.rmtree((path / NEXT).rename(path / _PARTIAL), ignore_errors=True)

    def _write_list(self, folder: Path, names: set[str]) -> None:
        write_manifest(folder / WRITTEN, _LIST, 1, {"holds": self.what, "files": sorted(names)})

    def _our_files(self, path: Path) -> set[str]:
        if listed := manifest_of(path / WRITTEN, _LIST):
            names = listed.get("files", ()) if listed.get("holds") == self.what else ()
        else:
            names = self.unlisted(path)
        real = path.resolve()
        return {
            name
            for name in names
            if (path / name).parent.resolve().is_relative_to(real) and not (path / name).is_dir()
        }


def mode_of(path: Path) -> int:
    """The permissions of a file, or all permissions if there is none."""
    return path.stat().st_mode & 0o777 if path.is_file() else 0o777


def _files(folder: Path) -> set[str]:
    found = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix() for file in found} - {WRITTEN}


def _narrow(path: Path, mode: int) -> None:
    """Take from the group and from others the permissions that `mode` lacks."""
    now = path.stat().st_mode
    if excess := now & 0o077 & ~mode:
        with suppress(OSError):  # Not every file system has modes.
            path.chmod(now & ~excess)


def _receipt_path(path: Path) -> Path:
    real = real_path(path)
    return real.with_name(f".{real.name}{WRITTEN}")
