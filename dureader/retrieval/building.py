"""Builds an index from files and folders, or brings one up to date."""

import codecs
import json
import os
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from operator import and_
from pathlib import Path

import numpy as np

from dureader import migrations
from dureader.documents import Document
from dureader.errors import InputError
from dureader.files import folders
from dureader.files.folders import File, Report, Unavailable, find_files
from dureader.files.formats import PICTURES, check_encoding
from dureader.files.ocr import check_ocr, has_ocr
from dureader.files.structure import structured
from dureader.retrieval import store
from dureader.retrieval.corpus import Corpus, CorpusWriter
from dureader.retrieval.origins import FileEntry, Origins
from dureader.retrieval.permissions import Permissions
from dureader.retrieval.postings import Postings
from dureader.retrieval.ranking import check_retriever
from dureader.storage import real_path, sha256_of

_HAS_CHANGE_TIME = os.name != "nt"  # On Windows, st_ctime is the time of creation.


@dataclass(frozen=True)
class Update:
    """What `build_index` did, in files, and how many documents and passages the index now holds."""

    read: int
    unchanged: int
    removed: int
    skipped: tuple[str, ...]
    """One line for each file or part of a file that was left out, with the reason."""
    documents: int
    passages: int
    kept: tuple[str, ...] = ()
    """The files that are unavailable, whose documents stay as they were last read."""


def build_index(
    paths: Sequence[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    retriever: str | None = None,
    encoding: str | None = None,
    report: Report | None = None,
    *,
    prune: bool = False,
    ocr: bool = False,
    unfinished: Container[Path] | None = None,
) -> Update:
    """Make `out` the index of the files under `paths`, reading only those that changed.

    The index is no more readable than the most private of its files.

    Args:
        paths: Files and folders. Whatever the index holds from other paths is removed.
        out: A new or empty folder, or an index.
        retriever: "bm25" or "tfidf". By default an index keeps its own, and a new one is "bm25".
        encoding: That of the text files. By default it is detected for each.
        report: Called with a line for each file that is skipped, kept or lost. With it, progress
            is shown on a terminal.
        prune: Also remove the documents of files whose storage is unavailable.
        ocr: Also read pictures and scanned pages, even in files that have not changed.
        unfinished: From one who follows the folders: the files that are still being written,
            which stay as they were last read. The index may then be empty.

    Example:
        >>> update = build_index(["notes", "manual.pdf"], "my-index", report=print)
        >>> Index.load("my-index").search("保修期")
    """
    from tqdm import tqdm

    if isinstance(paths, str | os.PathLike):
        raise InputError("'paths' must be a list of files and folders")
    check_encoding(encoding)
    check_ocr(ocr)
    check_retriever(retriever or "bm25")
    folder = real_path(out)
    store.check_replaceable(folder)
    roots = [Path(path) for path in paths]
    if not store.exists(folder):
        Origins(roots, {}).present_roots()  # A typing mistake leaves no lock file behind.

    def tell(line: str) -> None:
        if report:
            with tqdm.external_write_mode():
                report(line)

    # What lies beside the index while it is written, and is no part of the collection.
    beside = [folder.with_name(f".{folder.name}.{end}") for end in ("lock", "partial", "previous")]
    with _only_writer(beside[0], folder):
        old, entries = _existing_index(folder, tell)
        origins = Origins(roots, entries)
        plan = _Plan(origins, Permissions(folder), encoding, prune, ocr, bool(old), tell)
        files = plan.find([folder, *beside])
        bar = tqdm(files, "Indexing", unit=" files", disable=None if report else True, leave=False)
        writer = CorpusWriter()
        read = (plan.visit(file, file.path in (unfinished or ())) for file in bar)
        postings = Postings.of(writer.add(chain.from_iterable(read)))
        new_entries, outside = plan.finish(), origins.outside_roots()
        # An index may become empty because its own files have gone, but not by a wrong path.
        is_mistake = unfinished is None and (not old or (outside and len(outside) == len(entries)))
        if is_mistake and not any(entry["count"] for entry in new_entries.values()):
            raise InputError(f"found no text to index, so {out} is left as it was")
        corpus, listed = writer.corpus(), json.dumps(new_entries).encode()
        if old and plan.runs:
            corpus, postings = _combine(plan.runs, [(old.corpus, old.postings), (corpus, postings)])
        retriever = retriever or (old.retriever if old else "bm25")
        if not old or (old.files, old.retriever, old.version) != (listed, retriever, store.VERSION):
            mode = reduce(and_, (entry["mode"] for entry in new_entries.values()), 0o777)
            store.save(folder, corpus, postings, retriever, listed, mode)
    if outside:
        tell(
            f"Removed {_count_files(len(outside))} from outside the paths that were given, such as "
            f"{outside[0]}. To add to an index, give its earlier paths as well as the new ones."
        )
    return Update(
        plan.read,
        len(new_entries) - plan.read - len(plan.kept),
        len(entries.keys() - new_entries.keys()),
        tuple(plan.skipped),
        len(corpus),
        len(postings.lengths),
        tuple(plan.kept),
    )


def _existing_index(
    folder: Path, tell: Report
) -> tuple[store.StoredIndex | None, dict[str, FileEntry]]:
    """The index in `folder` and its files' entries. A damaged one may still give the entries."""
    if not store.exists(folder):
        return None, {}
    try:
        old = store.load(folder)
        files: bytes | None = old.files
    except InputError:
        old, files = None, store.salvaged_files(folder)
        tell(f"{folder} is damaged, so it is built again from only the files that can be read now.")
    entries = json.loads(files or "{}")
    return old, {name: migrations.index_entry(entry) for name, entry in entries.items()}


def _count_files(count: int) -> str:
    return "1 file" if count == 1 else f"{count:,} files"


class _Plan:
    """Decides for each file whether its documents are read, taken from the old index or dropped."""

    def __init__(
        self,
        origins: Origins,
        permissions: Permissions,
        encoding: str | None,
        prune: bool,
        ocr: bool,
        can_copy: bool,
        tell: Report,
    ) -> None:
        """`can_copy` says that the documents of the old index can be loaded."""
        self._origins, self._permissions, self._tell = origins, permissions, tell
        self._encoding, self._prune, self._ocr, self._can_copy = encoding, prune, ocr, can_copy
        self._entries: dict[str, FileEntry] = {}
        self._unavailable: dict[str, str] = {}
        self._documents = self._new_documents = 0
        self.read = 0
        self.skipped: list[str] = []
        self.kept: list[str] = []
        self.runs: list[tuple[bool, range]] = []
        """The new index's documents: ranges of those just read (True) or of the old index."""

    def find(self, ignored: Sequence[Path]) -> list[File]:
        """List the files under the roots, and note which indexed ones are unavailable."""
        files = list(find_files(self._origins.present_roots(), self._skip, ignored))
        if not self._prune:
            self._unavailable = self._origins.unavailable(files)
        return self._origins.with_stable_names(files, self._unavailable)

    def visit(self, file: File, is_unfinished: bool) -> list[Document]:
        """Read a file and return its documents. Returns none if it is unchanged or skipped."""
        known = self._origins.entries.get(file.name) if self._can_copy else None
        if is_unfinished:
            if known:
                self._add(file.name, known)
            return []
        try:
            entry = self._entry(file)
            if known and known["stamp"] == entry["stamp"] and not (self._ocr and "scans" in known):
                self._add(file.name, known | entry)
                return []
            ocr = self._ocr or _may_hold_ocr(file, known, entry)
            documents = file.read(self._encoding, self._skip, ocr)
            entry |= {"scans": True} if file.needs_ocr(documents) else {}
        except InputError as error:
            if known and not self._prune and isinstance(error, Unavailable):
                self._tell(f"Kept as last read (--prune drops it): {error}")
                self.kept.append(file.name)
                self._add(file.name, known)
            else:
                self._skip(f"Skipped {error}")
            return []
        self._add(
            file.name, entry | {"first": self._new_documents, "count": len(documents)}, new=True
        )
        self._new_documents += len(documents)
        self.read += 1
        return [structured(document) for document in documents]

    def finish(self) -> dict[str, FileEntry]:
        """Add the unavailable files, and return every file's entry for the next update."""
        for cause, count in Counter(self._unavailable.values()).items():
            if self._can_copy:
                self._tell(f"Kept {_count_files(count)} as last read (--prune drops them): {cause}")
            else:
                self._tell(f"Lost {_count_files(count)} until they are indexed again: {cause}")
        for name in self._unavailable if self._can_copy else ():
            self._add(name, self._origins.entries[name])
            self.kept.append(name)
        return self._entries

    def _entry(self, file: File) -> FileEntry:
        """The entry for a file as it is now. It is read again if the `stamp` has changed."""
        try:
            status = file.path.stat()
            # This catches a file that was replaced by one of the same size and date.
            change = status.st_ctime_ns if _HAS_CHANGE_TIME else sha256_of(file.path)
            mode = self._permissions.mode_for(file.path, status)
        except OSError as error:
            raise file.unreadable(error) from error
        codec = self._encoding and codecs.lookup(self._encoding).name
        stamp = [folders.PARSER_VERSION, status.st_size, status.st_mtime_ns, change, codec]
        return {"stamp": stamp, "mode": mode, **self._origins.location(file, status.st_dev)}

    def _add(self, name: str, entry: FileEntry, new: bool = False) -> None:
        start, stop = entry["first"], entry["first"] + entry["count"]
        if self.runs and self.runs[-1][0] == new and self.runs[-1][1].stop == start:
            start = self.runs.pop()[1].start
        self.runs.append((new, range(start, stop)))
        fields = entry | {"first": self._documents}
        self._entries[name] = dict(sorted(fields.items()))
        self._documents += entry["count"]

    def _skip(self, line: str) -> None:
        self.skipped.append(line)
        self._tell(line)


def _may_hold_ocr(file: File, known: FileEntry | None, entry: FileEntry) -> bool:
    """Whether only the parsers have changed since a picture or PDF was read with no page left out.

    That may have taken OCR, and reading it again without OCR would lose the text.
    """
    if not known or "scans" in known or known["stamp"][1:] != entry["stamp"][1:]:
        return False
    return file.path.suffix.lower() in (".pdf", *PICTURES) and has_ocr()


def _combine(
    runs: Sequence[tuple[bool, range]], parts: Sequence[tuple[Corpus, Postings]]
) -> tuple[Corpus, Postings]:
    """Copy `runs` of documents from the two `parts`, old and new, without parsing them again."""
    numbered = [(postings, np.full(len(postings.lengths), -1, np.int32)) for _, postings in parts]
    total = 0
    for new, documents in runs:
        span = parts[new][0].passages_of(documents)
        numbered[new][1][span.start : span.stop] = np.arange(total, total + len(span))
        total += len(span)
    return Corpus.join([(parts[new][0], run) for new, run in runs]), Postings.merge(numbered)


@contextmanager
def _only_writer(lock: Path, folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(lock, timeout=0):
            yield
    except Timeout as error:
        raise InputError(f"another process is writing {folder}. Wait for it to end.") from error
