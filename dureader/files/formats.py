"""Chooses a file's format by its name. Each format's library is imported when it is needed."""

import io
from dataclasses import replace
from pathlib import PurePath

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.delimited import read_delimited
from dureader.files.limits import Limits
from dureader.files.ocr import OCR_ADVICE, check_ocr
from dureader.files.outline import outlined
from dureader.files.records import read_records
from dureader.files.structure import check_cost, structured

_FORMATS = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".docx": "word",
    ".pdf": "pdf",
    ".csv": "commas",
    ".tsv": "tabs",
    ".xlsx": "excel",
    ".xls": "excel",
    ".pptx": "slides",
    ".jsonl": "records",
    ".ndjson": "records",
    ".json": "records",
}
SUFFIXES = tuple(_FORMATS)
PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")
# Any bytes pass for a Western encoding, so one would win where Chinese starts late in a file.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["gb18030", "big5"]


class NoText(InputError):
    """A sound file with nothing in it to read."""


def extract(
    name: str,
    data: bytes,
    encoding: str | None = None,
    limits: Limits | None = None,
    *,
    ocr: bool = False,
) -> list[Document]:
    """The document in a file called `name`, or one for each record of JSON lines.

    `name` gives the format and the id, and is never opened. `encoding` applies to the formats
    that are text, and is detected unless it is given. `ocr` also reads pictures and the scanned
    pages of a PDF.
    """
    limits = limits or Limits()
    check_encoding(encoding)
    check_ocr(ocr)
    check_file(name, len(data), limits, ocr)
    kind = _FORMATS.get(PurePath(name).suffix.lower(), "picture")
    try:
        document = _read(kind, data, encoding, limits, ocr)
        if not document.text.strip():
            raise NoText("; ".join(("it holds no text", *document.notes)))
        if kind != "records" and not document.blocks:
            check_cost(document.text, limits)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error
    if kind == "records":
        return read_records(name, document.text, limits)
    document = outlined(document) if document.blocks else structured(document)
    return [replace(document, id=name, name=name, title=document.title or PurePath(name).stem)]


def check_file(name: str, size: int, limits: Limits, ocr: bool) -> None:
    """Refuse what can be refused without reading the file."""
    suffix = PurePath(name).suffix.lower()
    try:
        if suffix in PICTURES and not ocr:
            raise InputError(f"it is a picture. {OCR_ADVICE}")
        if suffix not in (*_FORMATS, *PICTURES):
            raise InputError(f"unknown file type '{suffix}'. Use one of {', '.join(SUFFIXES)}.")
        limits.check_size(size)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def check_encoding(encoding: str | None) -> None:
    try:
        "text".encode("utf-8" if encoding is None else encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"unknown encoding {encoding!r}; try utf-8, gb18030 or big5") from error


def _read(kind: str, data: bytes, encoding: str | None, limits: Limits, ocr: bool) -> Document:
    if not data:
        raise NoText("the file is empty")
    if kind == "pdf":
        from dureader.files.pdf import read_pdf

        return read_pdf(data, limits, ocr)
    if kind == "picture":
        from dureader.files.ocr.pictures import read_picture

        return read_picture(data, limits)
    if kind == "word":
        from dureader.files.word import read_word

        return read_word(data, limits)
    if kind == "excel":
        from dureader.files.excel import read_excel

        return read_excel(data, limits)
    if kind == "slides":
        from dureader.files.slides import read_slides

        return read_slides(data, limits)
    text = _decode(data, encoding)
    if kind in ("commas", "tabs"):
        return read_delimited(text, limits, "," if kind == "commas" else "\t")
    if kind == "html":
        from dureader.files.html import read_html

        return read_html(text, limits)
    if kind == "markdown":
        from dureader.files.markdown import read_markdown

        return read_markdown(text, limits)
    return Document(text)


def _decode(data: bytes, encoding: str | None) -> str:
    import chardet

    if encoding is None:
        encoding = chardet.detect(
            data, max_bytes=len(data), include_encodings=_ENCODINGS, no_match_encoding=None
        )["encoding"]
    advice = "Save it as UTF-8, or name its encoding, as in --encoding shift_jis."
    if encoding is None:
        raise InputError(f"not text in UTF-8, UTF-16, GBK or Big5. {advice}")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeError as error:
        raise InputError(f"not {encoding.upper()} text, or cut short. {advice}") from error
    if "\0" in text:
        raise InputError(f"it holds a NUL character, so is not {encoding.upper()} text. {advice}")
    return text.removeprefix("\ufeff")
