"""Files and folders that appear whole or not at all, and their versioned manifests."""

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


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block finishes."""
    if path.exists() and not path.is_file():  # A device or a pipe, such as /dev/stdout.
        yield path
        return
    path = path.resolve()  # A link stays a link.
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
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
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        for file in scratch.rglob("*"):
            if file.is_file():
                _sync(file)
        if path.exists():
            shutil.rmtree(previous, ignore_errors=True)
            path.rename(previous)
        scratch.rename(path)
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def settled(path: Path) -> Path:
    """The last whole version of a folder that `atomic_folder` writes."""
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
    except ValueError as error:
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


def _previous(path: Path) -> Path:
    return path.with_name(f".{path.name}.previous")


def _sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
