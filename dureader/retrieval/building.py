"""Builds an index from files and folders, or brings one up to date."""

import codecs
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.folders import File, Report, find_files
from dureader.files.formats import check_encoding
from dureader.retrieval import store
from dureader.retrieval.corpus import Corpus
from dureader.retrieval.postings import Postings, check_retriever


@dataclass(frozen=True)
class Update:
    """Counts of files, then of what the index now holds."""

    read: int
    unchanged: int
    removed: int
    skipped: tuple[str, ...]
    """One line for each, with the reason."""
    documents: int
    passages: int


def build_index(
    paths: Sequence[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    retriever: str | None = None,
    encoding: str | None = None,
    report: Report | None = None,
) -> Update:
    """Make `out` the index of exactly the files under `paths`, reading only those that changed.

    `retriever` is "bm25" or "tfidf". By default an index keeps its own, and a new one is "bm25".
    `report` hears of each skipped file at once. With it, progress is shown on a terminal.
    """
    from tqdm import tqdm

    if isinstance(paths, str | os.PathLike):
        raise InputError("'paths' must be a list of files and folders")
    check_encoding(encoding)
    check_retriever(retriever or "bm25")
    folder = Path(out).resolve()
    store.check_replaceable(folder)
    skipped: list[str] = []

    def skip(line: str) -> None:
        skipped.append(line)
        if report:
            with tqdm.external_write_mode():
                report(line)

    bars: dict[str, Any] = {"disable": None if report else True, "leave": False}
    # What lies beside the index while it is written, and is no part of the collection.
    beside = [folder.with_name(f".{folder.name}.{end}") for end in ("lock", "partial", "previous")]
    files = list(find_files([Path(path) for path in paths], skip, [folder, *beside]))
    with _only_writer(beside[0], folder):
        old = _Previous(folder)
        sources: list[Document] = []
        table: dict[str, Any] = {}
        read = 0
        for file in tqdm(files, "Reading", unit=" files", **bars):
            try:
                stamp = _stamp(file, encoding)
                found = old.sources(file.name, stamp)
                if found is None:
                    found = file.read(encoding, skip)
                    read += 1
            except InputError as error:
                skip(f"Skipped {error}")
                continue
            table[file.name] = {"stamp": stamp, "first": len(sources), "count": len(found)}
            sources += found
        if not sources:
            raise InputError(f"found no text to index, so {out} is left as it was")
        corpus = Corpus.of(sources)
        retriever = retriever or old.retriever or "bm25"
        if (table, retriever) != (old.files, old.retriever):
            texts = tqdm(corpus.searchable(), "Indexing", len(corpus), unit=" passages", **bars)
            store.save(folder, corpus, Postings.of(texts, retriever), table)
    removed = len(old.files.keys() - table.keys())
    return Update(read, len(table) - read, removed, tuple(skipped), len(sources), len(corpus))


class _Previous:
    """The index that is being replaced. A missing or damaged one just has nothing to offer."""

    def __init__(self, folder: Path) -> None:
        self.files: dict[str, Any] = {}
        self.retriever: str | None = None
        try:
            self._corpus, postings = store.load(folder)
            self.retriever = postings.retriever
            self.files = store.load_files(folder)
        except (InputError, FileNotFoundError):
            pass

    def sources(self, name: str, stamp: list[Any]) -> list[Document] | None:
        entry = self.files.get(name)
        if entry is None or entry["stamp"] != stamp:
            return None
        return [self._corpus.source(entry["first"] + n) for n in range(entry["count"])]


def _stamp(file: File, encoding: str | None) -> list[Any]:
    """The change time also catches a file that was replaced with its old date kept."""
    try:
        status = file.path.stat()
    except OSError as error:
        raise file.unreadable(error) from error
    codec = encoding and codecs.lookup(encoding).name
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, codec]


@contextmanager
def _only_writer(lock: Path, folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(lock, timeout=0):
            yield
    except Timeout as error:
        raise InputError(f"another process is writing {folder}. Wait for it to end.") from error
