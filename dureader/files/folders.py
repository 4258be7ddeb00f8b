"""Finds the files under the paths that a user names, and reads them."""

import os
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.formats import NoText, check_encoding, check_file, extract
from dureader.files.limits import Limits
from dureader.files.ocr import check_ocr

PARSER_VERSION = 3
"""Raise it whenever a file would be read differently. An index then reads all its files again."""

Report = Callable[[str], None]
"""Receives one line for each file, or part of a file, that was skipped."""


class Unavailable(InputError):
    """The storage that holds a file failed. The file itself may be sound, and may come back."""


@dataclass(frozen=True)
class File:
    path: Path
    name: str
    """The id of its text."""

    def read(self, encoding: str | None, report: Report, ocr: bool = False) -> list[Document]:
        try:
            check_file(self.name, self.path.stat().st_size, Limits(), ocr)
            data = self.path.read_bytes()
        except OSError as error:
            raise self.unreadable(error) from error
        sources = extract(self.name, data, encoding, ocr=ocr)
        for source in sources:
            if source.scanned_pages:
                pages = ", ".join(map(str, source.scanned_pages))
                line = f"Skipped in {self.name}: scanned pages with no text layer ({pages})"
                report(line + ". Add --ocr to read them." * self.needs_ocr(sources))
            for note in source.notes:
                report(f"Skipped in {self.name}: {note}")
        return sources

    def needs_ocr(self, sources: Sequence[Document]) -> bool:
        """Whether OCR would add to what was read of it."""
        return self.path.suffix.lower() == ".pdf" and any(one.scanned_pages for one in sources)

    def unreadable(self, error: OSError) -> InputError:
        kind = InputError if isinstance(error, PermissionError) else Unavailable
        return kind(f"{self.name}: cannot be read ({error.strerror})")


def read_paths(
    paths: Sequence[Path],
    encoding: str | None,
    report: Report,
    ignored: Collection[Path] = (),
    ocr: bool = False,
    names: set[str] | None = None,
) -> list[Document]:
    """A file that is named must be readable. One that only lies in a folder may be skipped."""
    check_encoding(encoding)
    check_ocr(ocr)
    given, sources = set(paths), []
    for file in find_files(paths, report, ignored, names):
        try:
            sources += file.read(encoding, report, ocr)
        except NoText as error:
            report(f"Skipped {error}")
        except InputError as error:
            if file.path in given:
                raise
            report(f"Skipped {error}")
    return sources


def find_files(
    paths: Sequence[Path],
    report: Report,
    ignored: Collection[Path] = (),
    names: set[str] | None = None,
) -> Iterator[File]:
    """Each file once, in a fixed order, leaving out whatever resolves to an `ignored` path.

    `names` are those that are already taken. It gains the names of these files.
    """
    for path in paths:
        if not _may_exist(path):
            raise InputError(f"{path}: no such file or folder")
    seen, names = set(ignored), set() if names is None else names
    for root in paths:
        for path in _walk(root, seen, report):
            yield named(path, None if path == root else root, names)


def named(path: Path, folder: Path | None, taken: set[str]) -> File:
    """Give a file a relative name that is not `taken`, and add the name to those.

    That is its path from `folder`; or else the path as given, or its last part if it is absolute.
    """
    given = Path(path.name) if path.is_absolute() else path
    file = File(path, _printable(path.relative_to(folder) if folder else given))
    if file.name in taken:
        file = File(path, longer_name(file, taken))
    taken.add(file.name)
    return file


def longer_name(file: File, taken: Container[str]) -> str:
    """A free name with folders in front: as few as will do, as ids are shown to those who ask."""
    parts = file.path.absolute().parts[1:]
    sizes = range(file.name.count("/") + 2, len(parts) + 1)
    candidates = chain(
        [] if file.path.is_absolute() else [file.path],
        (Path(*parts[-size:]) for size in sizes),
        (Path(str(number), *parts[-1:]) for number in count(2)),
    )
    return next(name for name in map(_printable, candidates) if name not in taken)


def _may_exist(path: Path) -> bool:
    try:
        return path.exists()
    except PermissionError:  # The walk reports it.
        return True


def _walk(root: Path, seen: set[Path], report: Report) -> Iterator[Path]:
    """Depth first, without recursion, as folders may be nested more deeply than calls."""
    waiting = [(root, Path(os.path.realpath(root)))]
    while waiting:
        path, real = waiting.pop()
        try:
            real = Path(os.path.realpath(path)) if path.is_symlink() else real
            if real in seen:
                continue
            if path != root and path.name.startswith((".", "~$")):
                report(f"Skipped {_printable(path)}: hidden or temporary")
            elif path.is_dir():
                seen.add(real)
                waiting += ((one, real / one.name) for one in sorted(path.iterdir(), reverse=True))
            elif path.is_file():
                seen.add(real)
                yield path
            else:
                report(f"Skipped {_printable(path)}: a broken link, or not a regular file")
        except OSError as error:
            report(f"Skipped {_printable(path)}: cannot be read ({error.strerror})")


def _printable(path: Path) -> str:
    """Names are read as UTF-8 whatever the locale, and bytes that are not become escapes."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")
