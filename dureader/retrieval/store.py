"""An index's folder: a manifest, a list of files and ten arrays. Nothing is pickled."""

import json
import math
import mmap
import uuid
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dureader import migrations
from dureader.errors import InputError
from dureader.files.structure import structured
from dureader.retrieval.corpus import Corpus, CorpusWriter
from dureader.retrieval.postings import Postings
from dureader.retrieval.ranking import check_retriever
from dureader.storage import (
    OutputFolder,
    manifest_of,
    mode_of,
    read_manifest,
    settled,
    write_manifest,
)

_KIND, VERSION = "dureader index", 2
_MANIFEST, _FILES = "index.json", "files.json"
_CORPUS = ("text", "records", "blocks", "cuts", "firsts")
_POSTINGS = ("terms", "bounds", "passages", "shapes", "lengths")
_NAMES = [_MANIFEST, _FILES, *(f"{name}.npy" for name in _CORPUS + _POSTINGS)]
_ATTEMPTS = 4


@dataclass(frozen=True)
class StoredIndex:
    """The contents of an index's folder."""

    corpus: Corpus
    postings: Postings
    retriever: str
    files: bytes
    """JSON that maps each file's name to its `FileEntry`. Only an update parses it."""
    build: str
    """A random id, new each time that the index is written."""
    version: int = VERSION


def _unlisted(folder: Path) -> list[str]:
    """Our files in a copy of an index that has lost its hidden list of them."""
    is_current = manifest_of(folder / _MANIFEST, _KIND).get("version") == VERSION
    if is_current or all((folder / name).is_file() for name in _NAMES[1:]):
        return _NAMES
    return migrations.unlisted_index(folder)


_FOLDER = OutputFolder("an index", _unlisted)


def check_replaceable(path: Path) -> None:
    """Refuse a path where writing would destroy anything but an index that we can read."""
    if manifest_of(path / _MANIFEST, _KIND):
        read_manifest(path / _MANIFEST, _KIND, VERSION)
    _FOLDER.check(path, _NAMES)


def save(
    path: Path, corpus: Corpus, postings: Postings, retriever: str, files: bytes, mode: int
) -> None:
    """Write an index, with no permission that `mode` lacks or that any of the old files lacked."""
    for name in _NAMES:
        mode &= mode_of(path / name)
    mode |= (mode & 0o044) >> 2  # Those who may read the files may enter their folder.
    with _FOLDER.writing(path, mode) as folder:
        (folder / _FILES).write_bytes(files)
        checks = {_FILES: zlib.crc32(files)}
        for owner, names in ((corpus, _CORPUS), (postings, _POSTINGS)):
            for name in names:
                array = np.ascontiguousarray(getattr(owner, name))
                np.save(folder / f"{name}.npy", array, allow_pickle=False)
                checks[f"{name}.npy"] = _checksum(array)
        fields = {"retriever": retriever, "build": uuid.uuid4().hex, "crc32": checks}
        write_manifest(folder / _MANIFEST, _KIND, VERSION, fields)


def load(path: Path) -> StoredIndex:
    """Load one whole build of the index, even if another process swaps in a new one meanwhile."""
    # Only the message is kept. An exception would refer back to this frame, and that cycle would
    # hold the index in memory until the next garbage collection.
    problem = f"{path} keeps changing while it is read. Try again."
    for _ in range(_ATTEMPTS):
        folder, build = settled(path), current_build(path)
        try:
            loaded = _load(folder)
            if current_build(path) == build == loaded.build:
                return loaded
        except InputError as error:
            problem = str(error)
    raise InputError(problem)


def exists(path: Path) -> bool:
    """Whether there is an index at `path`, even a damaged one."""
    return any((settled(path) / name).exists() for name in _NAMES)


def salvaged_files(path: Path) -> bytes | None:
    """A damaged index's files.json, or None if that is damaged too."""
    folder = settled(path)
    with suppress(OSError, ValueError):
        files = (folder / _FILES).read_bytes()
        checks = manifest_of(folder / _MANIFEST, _KIND).get("crc32", {})
        if checks.get(_FILES, zlib.crc32(files)) == zlib.crc32(files):
            json.loads(files)
            return files
    return None


def current_build(path: Path) -> str | None:
    """The id of the build that `load` would give, or None if its manifest cannot be read."""
    return manifest_of(settled(path) / _MANIFEST, _KIND).get("build")


def _load(folder: Path) -> StoredIndex:
    if not (folder / _MANIFEST).exists():
        raise InputError(f"{folder} holds no {_KIND}. Make one with `dureader index`.")
    if manifest := manifest_of(folder / _MANIFEST, _KIND):
        read_manifest(folder / _MANIFEST, _KIND, VERSION)
    try:
        if not manifest:
            raise ValueError(f"{_MANIFEST} is cut off, or is not an index's")
        check_retriever(manifest["retriever"])
        files = (folder / _FILES).read_bytes()
        if manifest["version"] == 1:
            writer = CorpusWriter()
            postings = Postings.of(
                writer.add(map(structured, migrations.index_v1_documents(folder)))
            )
            corpus = writer.corpus()
        else:
            checks = manifest["crc32"]
            if zlib.crc32(files) != checks[_FILES]:
                raise ValueError(f"{_FILES} has changed")
            corpus = Corpus(*(_read(folder / f"{name}.npy", checks) for name in _CORPUS))
            postings = Postings(*(_read(folder / f"{name}.npy", checks) for name in _POSTINGS))
        retriever, build = manifest["retriever"], str(manifest["build"])
        return StoredIndex(corpus, postings, retriever, files, build, manifest["version"])
    except (FileNotFoundError, EOFError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"the index {folder} is damaged ({error}). Build it again with `dureader index`."
        ) from error


def _read(path: Path, checks: Mapping[str, int]) -> np.ndarray:
    """Read an array into anonymous memory, which returns to the system as soon as it is dropped.

    The file is not mapped: overwriting it would then change answers, or kill the process.
    """
    with path.open("rb") as file:
        try:
            np.lib.format.read_magic(file)
            shape, transposed, dtype = np.lib.format.read_array_header_1_0(file)
        except Exception as error:  # NumPy hands the header to Python's parser.
            raise ValueError(f"{path.name} is not an array") from error
        count, size = math.prod(shape), path.stat().st_size - file.tell()
        if count * dtype.itemsize != size or transposed:
            raise ValueError(f"{path.name} is cut off")
        pages = mmap.mmap(-1, size + 1, access=mmap.ACCESS_COPY)
        file.readinto(pages)
    array = np.frombuffer(pages, dtype, count).reshape(shape)
    if _checksum(array) != checks[path.name]:
        raise ValueError(f"{path.name} has changed")
    array.flags.writeable = False
    return array


def _checksum(array: np.ndarray) -> int:
    return zlib.crc32(array.ravel().data, zlib.crc32(f"{array.dtype.str}{array.shape}".encode()))
