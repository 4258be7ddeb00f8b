"""Files and folders that appear whole or not at all, and their versioned manifests.

The rule for writing: a command replaces or removes only what the product wrote, and otherwise
refuses before it has changed anything. `check_replaceable` applies it to one path, and `OutputFile`
and `OutputFolder` to whatever a user names. The bare `atomic_*` and `write_*` functions are for
places that are known to be ours.
"""

import errno
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from dureader.errors import InputError

if TYPE_CHECKING:
    import numpy as np

WRITTEN = ".written.json"
"""Lists the files that the product put in its folder."""
_LIST, _RECEIPT = "dureader files", "dureader file"
_PARTIAL, _NEXT = ".dureader.partial", ".dureader.next"
_NO_CONTENT = {WRITTEN, _PARTIAL, _NEXT, ".DS_Store", "Thumbs.db", "desktop.ini"}


def check_replaceable(path: Path, what: str, is_ours: Callable[[Path], object]) -> None:
    """Refuse unless `path` is free, or `is_ours` knows it as `what`."""
    with suppress(ValueError, LookupError, TypeError, RecursionError, IsADirectoryError):
        if not path.exists() or is_ours(path):
            return
    raise InputError(
        f"{path} is in the way, and is not {what} that dureader wrote. "
        "Nothing was changed. Move it, or write somewhere else."
    )


def check_lines_replaceable(path: Path, what: str, is_ours: Callable[[str], object]) -> None:
    """As `check_replaceable`, for a text file with a fixed name in one of our folders."""

    def has_only_ours(file: Path) -> bool:
        with file.open(encoding="utf-8-sig") as lines:
            return all(is_ours(line) for line in lines if line.strip())

    check_replaceable(path, what, has_only_ours)


@dataclass(frozen=True)
class OutputFile:
    """A kind of file that the user names. It replaces only an empty file, or its own last output.

    A file's contents do not show who wrote it: references may look just like predictions. So a
    hidden receipt beside each output holds its SHA-256, and an edited file counts as the user's.
    """

    what: str

    def check(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        if path.is_file() and any(one.exists() and path.samefile(one) for one in inputs):
            raise InputError(f"{path} is the input file. Choose another place for the output.")
        if path.is_file() or path.is_dir():  # Writing to a device or a pipe loses nothing.
            check_replaceable(real_path(path), self.what, self._is_ours)

    @contextmanager
    def replacing(self, path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
        """Yield a scratch path that replaces `path` if the block finishes."""
        self.check(path, inputs)
        with atomic_file(path) as scratch:
            yield scratch
            self.check(path)  # Again, as the work takes a while.
        if scratch != path:
            write_manifest(_receipt(path), _RECEIPT, 1, self._described(path))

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
        receipt = manifest_of(_receipt(path), _RECEIPT)
        return not path.stat().st_size or self._described(path).items() <= receipt.items()

    def _described(self, path: Path) -> dict[str, str]:
        return {"holds": self.what, "sha256": sha256_of(path)}


@dataclass(frozen=True)
class OutputFolder:
    """A kind of folder. Its files are replaced as one, and what a user adds is never touched."""

    what: str
    unlisted: Callable[[Path], Iterable[str]] = lambda _: ()
    """Finds our files in a folder of this kind that has no list of them."""

    def check(self, path: Path, names: Iterable[str] = ()) -> None:
        """Refuse a folder that is neither empty nor ours, or where one of `names` is foreign."""
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, and {self.what} needs a new or empty folder")
        check_replaceable(path / WRITTEN, "a list of files", lambda file: manifest_of(file, _LIST))
        ours = self._ours(path)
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
        if not path.exists() and _previous(path).exists():
            _previous(path).rename(path)
        self.check(path)
        self._install(path)  # What a writer that was killed has left undone.
        scratch = path / _PARTIAL if path.exists() else path.with_name(f".{path.name}.partial")
        with _scratch_folder(scratch, path):
            usual = scratch.stat().st_mode
            _narrow(scratch, 0o700)
            yield scratch
            names = _files(scratch)
            self._list(scratch, names)
            for name in (*names, WRITTEN):
                _narrow(scratch / name, mode & mode_of(path / name))
            with suppress(OSError):  # Not every file system has modes.
                scratch.chmod(usual & ~(0o077 & ~mode))
            _sync_all(scratch)
            self.check(path, names)  # Again, as the work takes a while.
            if path.exists():
                self._list(path, names | self._ours(path))
                _narrow(path / WRITTEN, mode)
                scratch.rename(path / _NEXT)
                self._install(path)
            else:
                scratch.rename(path)

    def _install(self, path: Path) -> None:
        """Until this ends, the whole version is the one in `_NEXT`. It can be begun again."""
        if not (path / _NEXT).is_dir():
            return
        names, old = _files(path / _NEXT), self._ours(path)
        for name in old:  # All go first, so that no reader finds old and new files together.
            (path / name).unlink(missing_ok=True)
        for folder in sorted({p for name in old for p in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (path / folder).rmdir()
        for name in names:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(path / _NEXT / name, path / name)
            except OSError:  # Not every file system has hard links.
                _sync(shutil.copy(path / _NEXT / name, path / name))
        self._list(path, names)
        shutil.rmtree((path / _NEXT).rename(path / _PARTIAL), ignore_errors=True)

    def _list(self, folder: Path, names: set[str]) -> None:
        write_manifest(folder / WRITTEN, _LIST, 1, {"holds": self.what, "files": sorted(names)})

    def _ours(self, path: Path) -> set[str]:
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


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block finishes."""
    if path.exists() and not path.is_file():  # A device or a pipe, such as /dev/stdout.
        yield path
        return
    path = real_path(path)  # A link stays a link.
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with _room_for(path):
            if path.exists():
                scratch.touch(0o600)  # It may be private, and gets its own mode at the end.
            yield scratch
            _sync(scratch)
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder that replaces `path` if the block finishes. One writer at a time.

    A folder cannot be renamed over another, so the old one steps aside first. Readers pass
    the path through `settled`, which finds it if the process died between the two renames.
    """
    scratch, previous = path.with_name(f".{path.name}.partial"), _previous(path)
    with _scratch_folder(scratch, path):
        yield scratch
        _sync_all(scratch)
        if path.exists():
            shutil.rmtree(previous, ignore_errors=True)
            path.rename(previous)
        scratch.rename(path)
        shutil.rmtree(previous, ignore_errors=True)


def real_path(path: str | os.PathLike[str]) -> Path:
    """The absolute path, with links followed. It need not exist."""
    real = Path(os.path.realpath(path))
    if any(place.is_symlink() for place in (real, *real.parents)):
        raise InputError(f"{path} leads into a loop of symbolic links")
    return real


def mode_of(path: Path) -> int:
    """The permissions of a file, or all permissions if there is none."""
    return path.stat().st_mode & 0o777 if path.is_file() else 0o777


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def settled(path: Path) -> Path:
    """The last whole version of a folder that `OutputFolder` or `atomic_folder` writes."""
    if (path / _NEXT).is_dir():
        return path / _NEXT
    return _previous(path) if not path.exists() and _previous(path).exists() else path


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=1) + "\n")


def write_arrays(
    path: Path, arrays: Mapping[str, "np.ndarray"], metadata: dict[str, str] | None = None
) -> None:
    """As safetensors. Its own `save_file` makes a file that only its owner can read."""
    from safetensors.numpy import save

    # It stores an array's memory as it lies, which would scramble a transposed one.
    ordered = {name: a.astype(a.dtype, order="C", copy=False) for name, a in arrays.items()}
    with atomic_file(path) as scratch:
        scratch.write_bytes(save(ordered, metadata))


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError) as error:
        raise InputError(f"{path} is missing") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}") from error


def write_manifest(path: Path, kind: str, version: int, fields: Mapping[str, Any]) -> None:
    write_json(path, {"format": kind, "version": version, **fields})


def read_manifest(path: Path, kind: str, version: int) -> dict[str, Any]:
    """Read the manifest of a stored `kind`, refusing formats newer than `version`."""
    if not path.is_file():
        raise InputError(f"{path.parent} holds no {kind}: {path.name} is missing")
    manifest = read_json(path)
    if not isinstance(manifest, dict) or manifest.get("format") != kind:
        raise InputError(f"{path} does not describe a {kind}")
    if manifest.get("version") not in range(1, version + 1):
        raise InputError(
            f"{path} has format version {manifest.get('version')}, and this release reads "
            f"up to {version}. Upgrade dureader."
        )
    return manifest


def manifest_of(path: Path, kind: str) -> dict[str, Any]:
    """The manifest of a stored `kind` in any version, or nothing if `path` is anything else."""
    with suppress(InputError):
        if isinstance(manifest := read_json(path), dict) and manifest.get("format") == kind:
            return manifest
    return {}


@contextmanager
def _scratch_folder(scratch: Path, path: Path) -> Iterator[None]:
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        with _room_for(path):
            yield
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _room_for(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # NumPy reports a short write with no error number.
        if error.errno in (errno.ENOSPC, errno.EDQUOT) or " requested and " in str(error):
            message = f"The disk is full, so {path} was not written. Make room and try again."
            raise OSError(errno.ENOSPC, message) from error
        raise


def _files(folder: Path) -> set[str]:
    found = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix() for file in found} - {WRITTEN}


def _sync_all(folder: Path) -> None:
    for name in _files(folder):
        _sync(folder / name)


def _narrow(path: Path, mode: int) -> None:
    """Take from the group and from others the permissions that `mode` lacks."""
    now = path.stat().st_mode
    if excess := now & 0o077 & ~mode:
        with suppress(OSError):  # Not every file system has modes.
            path.chmod(now & ~excess)


def _receipt(path: Path) -> Path:
    real = real_path(path)
    return real.with_name(f".{real.name}{WRITTEN}")


def _previous(path: Path) -> Path:
    return path.with_name(f".{path.name}.previous")


def _sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
