"""An index's folder: a manifest, a list of files and ten arrays. Nothing is pickled."""

import math
import mmap
import uuid
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.structure import structured
from dureader.retrieval.corpus import Corpus, Writer
from dureader.retrieval.postings import Postings
from dureader.retrieval.ranking import check_retriever
from dureader.storage import (
    OutputFolder,
    manifest_of,
    read_json,
    read_manifest,
    settled,
    write_manifest,
)

_KIND, VERSION = "dureader index", 2
_MANIFEST, _FILES = "index.json", "files.json"
_CORPUS = ("text", "records", "blocks", "cuts", "firsts")
_POSTINGS = ("terms", "bounds", "passages", "shapes", "lengths")
_FIRST_ARRAYS = ("text", "cuts", "firsts", "terms", "spans", "passages", "weights")
_ATTEMPTS = 4


@dataclass(frozen=True)
class Stored:
    corpus: Corpus
    postings: Postings
    retriever: str
    files: bytes
    """As JSON, what the next update needs to know of each file."""
    build: str
    version: int = VERSION


def _unlisted(folder: Path) -> list[str]:
    """Our files in a folder without their list. A cut-off manifest is known by its arrays."""
    first = ["sources.json", *(f"{name}.npy" for name in _FIRST_ARRAYS)]
    second = [f"{name}.npy" for name in _CORPUS + _POSTINGS]
    version = manifest_of(folder / _MANIFEST, _KIND).get("version")
    for number, names in enumerate((first, second), 1):
        if version == number or all((folder / name).is_file() for name in [_FILES, *names]):
            return [_MANIFEST, _FILES, *names]
    return []


_FOLDER = OutputFolder("an index", _unlisted)


def check_replaceable(path: Path) -> None:
    """Refuse a path where writing would destroy anything but an index that we can read."""
    if manifest_of(path / _MANIFEST, _KIND):
        read_manifest(path / _MANIFEST, _KIND, VERSION)
    _FOLDER.check(path, [_MANIFEST, _FILES, *(f"{name}.npy" for name in _CORPUS + _POSTINGS)])


def save(path: Path, corpus: Corpus, postings: Postings, retriever: str, files: bytes) -> None:
    with _FOLDER.writing(path) as folder:
        (folder / _FILES).write_bytes(files)
        checks = {_FILES: zlib.crc32(files)}
        for owner, names in ((corpus, _CORPUS), (postings, _POSTINGS)):
            for name in names:
                array = np.ascontiguousarray(getattr(owner, name))
                np.save(folder / f"{name}.npy", array, allow_pickle=False)
                checks[f"{name}.npy"] = _checksum(array)
        fields = {"retriever": retriever, "build": uuid.uuid4().hex, "crc32": checks}
        write_manifest(folder / _MANIFEST, _KIND, VERSION, fields)


def load(path: Path) -> Stored:
    """One whole version of the index, even if another process swaps in a new one meanwhile."""
    problem = InputError(f"{path} keeps changing while it is read. Try again.")
    for _ in range(_ATTEMPTS):
        folder, build = settled(path), current_build(path)
        try:
            loaded = _load(folder)
            if current_build(path) == build == loaded.build:
                return loaded
        except InputError as error:
            problem = error
    raise problem


def current_build(path: Path) -> str | None:
    """The id of the build that `load` would give, or None if its manifest cannot be read."""
    return manifest_of(settled(path) / _MANIFEST, _KIND).get("build")


def _load(folder: Path) -> Stored:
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
            writer = Writer()
            postings = Postings.of(writer.add(_first_format(folder)))
            corpus = writer.corpus()
        else:
            checks = manifest["crc32"]
            if zlib.crc32(files) != checks[_FILES]:
                raise ValueError(f"{_FILES} has changed")
            corpus = Corpus(*(_read(folder / f"{name}.npy", checks) for name in _CORPUS))
            postings = Postings(*(_read(folder / f"{name}.npy", checks) for name in _POSTINGS))
        retriever, build = manifest["retriever"], str(manifest["build"])
        return Stored(corpus, postings, retriever, files, build, manifest["version"])
    except (FileNotFoundError, EOFError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"the index {folder} is damaged ({error}). Build it again with `dureader index`."
        ) from error


def _read(path: Path, checks: Mapping[str, int]) -> np.ndarray:
    """A copy, since a mapped file that is overwritten would change answers or kill the process.

    It lies in pages of its own, which go back to the system as soon as it is dropped.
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


def _first_format(folder: Path) -> Iterator[Document]:
    """The documents of a format 1 index, which kept their text and not their structure."""
    text, cuts, firsts = (np.load(folder / f"{name}.npy") for name in _FIRST_ARRAYS[:3])
    records, bounds = read_json(folder / "sources.json"), cuts[firsts].tolist()
    names: dict[int, str] = {}
    for name, entry in dict(read_json(folder / _FILES)).items():
        names |= dict.fromkeys(range(entry["first"], entry["first"] + entry["count"]), name)
    if bounds[-1] != len(text):
        raise ValueError("its files do not fit together")
    for number, (record, (start, end)) in enumerate(zip(records, pairwise(bounds), strict=True)):
        fields: dict[str, Any] = dict(record)
        yield structured(
            Document(
                text[start:end].tobytes().decode("utf-32-le", "surrogatepass"),
                fields.get("title"),
                fields.get("id"),
                pages=tuple((at, page) for at, page in fields.get("pages", ())),
                name=names[number],
                scanned_pages=tuple(fields.get("scanned_pages", ())),
            )
        )
