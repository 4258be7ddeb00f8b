"""Chooses a file's format by its name. Each format's library is imported when it is needed."""

import io
from dataclasses import replace
from pathlib import PurePath

from dureader.data.entries import Entry, stream_entries
from dureader.documents import as_documents
from dureader.errors import InputError
from dureader.files.source import Limits, Source

_FORMATS = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".docx": "word",
    ".pdf": "pdf",
    ".jsonl": "records",
    ".ndjson": "records",
    ".json": "records",
}
SUFFIXES = tuple(_FORMATS)


class NoText(InputError):
    """A sound file with nothing in it to read."""


def extract(
    name: str, data: bytes, encoding: str = "utf-8", limits: Limits | None = None
) -> list[Source]:
    """The text of a file called `name`: one source, or one for each record of JSON lines.

    `name` gives the format and the id, and is never opened. `encoding` applies to the formats
    that are text. In the result, a newline is a paragraph break.
    """
    limits = limits or Limits()
    check_encoding(encoding)
    check_file(name, len(data), limits)
    kind = _FORMATS[PurePath(name).suffix.lower()]
    try:
        source = _read(kind, data, encoding, limits)
        if not source.text.strip():
            raise NoText("it holds no text")
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error
    if kind == "records":
        stream = io.BytesIO(source.text.encode(errors="replace"))
        return [_record(entry) for entry in stream_entries(stream, name)]
    stem = PurePath(name).stem
    subject = stem if source.title else None
    return [replace(source, id=name, title=source.title or stem, subject=subject)]


def check_file(name: str, size: int, limits: Limits) -> None:
    """Refuse what can be refused without reading the file."""
    suffix = PurePath(name).suffix.lower()
    try:
        if suffix not in _FORMATS:
            raise InputError(
                f"unknown file type '{suffix}'. Use .txt, .md, .html, .docx, .pdf or .jsonl."
            )
        limits.check_size(size)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def check_encoding(encoding: str) -> None:
    try:
        "text".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"unknown encoding {encoding!r}; try utf-8, gb18030 or big5") from error


def _read(kind: str, data: bytes, encoding: str, limits: Limits) -> Source:
    if not data:
        raise NoText("the file is empty")
    if kind == "pdf":
        from dureader.files.pdf import read_pdf

        return read_pdf(data, limits)
    if kind == "word":
        from dureader.files.word import read_word

        return read_word(data, limits)
    text = _decode(data, encoding)
    if kind in ("html", "markdown"):
        from dureader.files.markup import read_html, read_markdown

        return read_html(text) if kind == "html" else read_markdown(text)
    return Source(text)


def _decode(data: bytes, encoding: str) -> str:
    problem = (
        f"not {encoding.upper()} text. Save it as UTF-8, or name its encoding, "
        "as in --encoding gb18030 or --encoding utf-16."
    )
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeError as error:
        raise InputError(problem) from error
    if "\0" in text:
        raise InputError(problem)
    return text.removeprefix("\ufeff")


def _record(entry: Entry) -> Source:
    fields = entry.fields()
    try:
        (document,) = as_documents([fields])
    except InputError as error:
        raise entry.error(str(error).replace("documents[0]", "record")) from error
    return Source(
        text=document.text,
        title=document.title,
        id=f"{entry.file}#{entry.number}" if document.id in (None, "") else document.id,
        pages=() if document.page is None else ((0, document.page),),
    )
