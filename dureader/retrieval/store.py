"""An index's folder: a manifest, two JSON lists and seven arrays. Nothing is pickled."""

import json
import os
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dureader.errors import InputError
from dureader.retrieval.corpus import Corpus
from dureader.retrieval.postings import Postings, check_retriever
from dureader.storage import (
    atomic_folder,
    read_json,
    read_manifest,
    settled,
    write_manifest,
    write_text,
)

_KIND, _VERSION = "dureader index", 1
_MANIFEST, _SOURCES, _FILES = "index.json", "sources.json", "files.json"
_CORPUS_ARRAYS = ("text", "cuts", "firsts")
_POSTINGS_ARRAYS = ("terms", "spans", "passages", "weights")
_NAMES = {_MANIFEST, _SOURCES, _FILES, *(f"{a}.npy" for a in _CORPUS_ARRAYS + _POSTINGS_ARRAYS)}
_DESKTOP_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_ATTEMPTS = 4


def save(path: Path, corpus: Corpus, postings: Postings, files: Mapping[str, Any]) -> None:
    """`files` tells the next update what was read."""
    with atomic_folder(path) as folder:
        for owner, names in ((corpus, _CORPUS_ARRAYS), (postings, _POSTINGS_ARRAYS)):
            for name in names:
                np.save(folder / f"{name}.npy", getattr(owner, name), allow_pickle=False)
        for name, value in ((_SOURCES, corpus.records), (_FILES, files)):
            write_text(folder / name, json.dumps(value, ensure_ascii=False))
        fields = {"retriever": postings.retriever, "build": uuid.uuid4().hex}
        write_manifest(folder / _MANIFEST, _KIND, _VERSION, fields)
        check_replaceable(path)  # Again, as indexing takes a while.


def load(path: Path) -> tuple[Corpus, Postings]:
    """One whole version of the index, even if another process swaps in a new one meanwhile."""
    problem = InputError(f"{path} keeps changing while it is read. Try again.")
    for _ in range(_ATTEMPTS):
        try:
            folder = settled(path)
            manifest = _manifest(folder)
            loaded = _load(folder, manifest)
            if _manifest(folder) == manifest:
                return loaded
        except InputError as error:
            problem = error
    raise problem


def load_files(path: Path) -> dict[str, Any]:
    return read_json(settled(path) / _FILES)


def check_replaceable(path: Path) -> None:
    """Refuse a path where writing an index would destroy anything but an index."""
    if not path.exists():
        return
    if not path.is_dir():
        raise InputError(f"{path} is a file. An index needs a new or empty folder.")
    names = {child.name for child in path.iterdir()} - _DESKTOP_LITTER
    if names and _MANIFEST not in names:
        raise InputError(f"{path} is not an index, so it is left alone. Use a new or empty folder.")
    if names:
        _manifest(path)
    if foreign := sorted(names - _NAMES):
        raise InputError(f"{path} holds {foreign[0]}, which is no part of an index. Move it out.")


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        return read_manifest(folder / _MANIFEST, _KIND, _VERSION)
    except FileNotFoundError as error:
        raise InputError(f"{folder} holds no index") from error


def _load(folder: Path, manifest: dict[str, Any]) -> tuple[Corpus, Postings]:
    def arrays(names: tuple[str, ...]) -> list[np.ndarray]:
        # A mapped file outlives its name, except on Windows, where it would block the swap.
        mode: Any = None if os.name == "nt" else "r"
        return [np.asarray(np.load(folder / f"{n}.npy", mode, allow_pickle=False)) for n in names]

    try:
        check_retriever(manifest["retriever"])
        corpus = Corpus(read_json(folder / _SOURCES), *arrays(_CORPUS_ARRAYS))
        postings = Postings(manifest["retriever"], *arrays(_POSTINGS_ARRAYS))
        if (
            len(corpus.records) != len(corpus.firsts) - 1
            or (corpus.firsts[-1], corpus.cuts[-1]) != (len(corpus), len(corpus.text))
            or len(postings.terms) != len(postings.spans)
            or len(postings.passages) != len(postings.weights)
        ):
            raise ValueError("its files do not fit together")
    except (FileNotFoundError, EOFError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"the index {folder} is damaged ({error}). Build it again.") from error
    return corpus, postings
