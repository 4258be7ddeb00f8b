"""Finds the files under the paths that a user names, and reads them."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.formats import NoText, check_encoding, check_file, extract
from dureader.files.limits import Limits
from dureader.files.ocr import check_ocr

Report = Callable[[str], None]
"""Receives one line for each file, or part of a file, that was skipped."""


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
        return InputError(f"{self.name}: cannot be read ({error.strerror})")


def read_paths(
    paths: Sequence[Path],
    encoding: str | None,
    report: Report,
    ignored: Collection[Path] = (),
    ocr: bool = False,
) -> list[Document]:
    """A file that is named must be readable. One that only lies in a folder may be skipped."""
    check_encoding(encoding)
    check_ocr(ocr)
    named, sources = set(paths), []
    for file in find_files(paths, report, ignored):
        try:
            sources += file.read(encoding, report, ocr)
        except NoText as error:
            report(f"Skipped {error}")
        except InputError as error:
            if file.path in named:
                raise
            report(f"Skipped {error}")
    return sources


def find_files(
    paths: Sequence[Path], report: Report, ignored: Collection[Path] = ()
) -> Iterator[File]:
    """Each file once, in a fixed order, leaving out whatever resolves to an `ignored` path.

    A file in a folder is named by its path from that folder, and any other as it was given.
    If an earlier file has taken that name, the folder's path goes in front.
    """
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
    seen, names = set(ignored), set()
    for root in paths:
        for path in _walk(root, seen, report):
            name = _printable(path.relative_to(root) if path != root else path)
            if name in names:
                name = _printable(path if path.as_posix() != name else path.absolute())
            names.add(name)
            yield File(path, name)


def _walk(path: Path, seen: set[Path], report: Report, named: bool = True) -> Iterator[Path]:
    real = Path(os.path.realpath(path))
    if real in seen:
        return
    try:
        if not named and path.name.startswith((".", "~$")):
            report(f"Skipped {_printable(path)}: hidden or temporary")
        elif path.is_dir():
            seen.add(real)
            for child in sorted(path.iterdir()):
                yield from _walk(child, seen, report, named=False)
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
