"""Files and folders that appear whole or not at all, even if the process is killed.

These functions replace whatever is there. For a path that a user names, see `outputs`.
"""

import errno
import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dureader.errors import InputError

if TYPE_CHECKING:
    import numpy as np

NEXT = ".dureader.next"
"""The subfolder in which an `OutputFolder`'s new version waits until it has been moved in."""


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
        with _naming_a_full_disk(path):
            if path.exists():
                scratch.touch(0o600)  # It may be private, and gets its own mode at the end.
            yield scratch
            sync(scratch)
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
    scratch, previous = path.with_name(f".{path.name}.partial"), set_aside(path)
    with scratch_folder(scratch, path):
        yield scratch
        sync_files(scratch)
        if path.exists():
            shutil.rmtree(previous, ignore_errors=True)
            path.rename(previous)
        scratch.rename(path)
        shutil.rmtree(previous, ignore_errors=True)


def settled(path: Path) -> Path:
    """Where to read a folder from, if `OutputFolder` or `atomic_folder` may be replacing it."""
    if (path / NEXT).is_dir():
        return path / NEXT
    return set_aside(path) if not path.exists() and set_aside(path).exists() else path


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=1) + "\n")


def write_arrays(
    path: Path, arrays: Mapping[str, "np.ndarray"], metadata: dict[str, str] | None = None
) -> None:
    """Write safetensors. That library's `save_file` makes a file that only its owner can read."""
    from safetensors.numpy import save

    # It stores an array's memory as it lies, which would scramble a transposed one.
    ordered = {name: a.astype(a.dtype, order="C", copy=False) for name, a in arrays.items()}
    with atomic_file(path) as scratch:
        scratch.write_bytes(save(ordered, metadata))


def real_path(path: str | os.PathLike[str]) -> Path:
    """The absolute path, with links followed. It need not exist."""
    real = Path(os.path.realpath(path))
    if any(place.is_symlink() for place in (real, *real.parents)):
        raise InputError(f"{path} leads into a loop of symbolic links")
    return real


def set_aside(path: Path) -> Path:
    """Where `atomic_folder` keeps the old folder while it moves the new one in."""
    return path.with_name(f".{path.name}.previous")


@contextmanager
def scratch_folder(scratch: Path, path: Path) -> Iterator[None]:
    """Make the empty folder `scratch`, in which to build `path`, and remove it after the block."""
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        with _naming_a_full_disk(path):
            yield
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def sync_files(folder: Path) -> None:
    for file in filter(Path.is_file, folder.rglob("*")):
        sync(file)


def sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def _naming_a_full_disk(path: Path) -> Iterator[None]:
    """Give the error of a full disk a message that names `path`."""
    try:
        yield
    except OSError as error:
        # NumPy reports a short write with no error number.
        if error.errno in (errno.ENOSPC, errno.EDQUOT) or " requested and " in str(error):
            message = f"The disk is full, so {path} was not written. Make room and try again."
            raise OSError(errno.ENOSPC, message) from error
        raise
