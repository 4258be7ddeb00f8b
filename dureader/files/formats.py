"""Chooses a file's format. Each format's library is imported when it is needed."""

from dataclasses import replace
from pathlib import PurePath

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.archives import OLE_SIGNATURE, is_old_format
from dureader.files.decoding import check_encoding as check_encoding
from dureader.files.decoding import decode
from dureader.files.delimited import read_delimited
from dureader.files.libreoffice import convert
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
    ".docm": "word",
    ".doc": "word",
    ".wps": "word",
    ".pdf": "pdf",
    ".csv": "commas",
    ".tsv": "tabs",
    ".xlsx": "excel",
    ".xlsm": "excel",
    ".xls": "excel",
    ".et": "excel",
    ".pptx": "slides",
    ".pptm": "slides",
    ".ppt": "slides",
    ".dps": "slides",
    ".jsonl": "records",
    ".ndjson": "records",
    ".json": "records",
}
SUFFIXES = tuple(_FORMATS)
PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")
_EXPORTED = (".doc", ".wps", ".xls", ".et")
"""Web systems give these names to text of many kinds, which Office opens all the same."""
_BINARY = (b"PK\3\4", OLE_SIGNATURE)
_OLD = {"word": "doc", "slides": "ppt"}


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
    kind = _FORMATS.get(PurePath(name).suffix.lower())
    try:
        document = _read(PurePath(name), data, encoding, limits, ocr)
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


def _read(file: PurePath, data: bytes, encoding: str | None, limits: Limits, ocr: bool) -> Document:
    suffix = file.suffix.lower()
    kind = _FORMATS.get(suffix, "picture")
    if not data:
        raise NoText("the file is empty")
    if kind == "pdf":
        from dureader.files.pdf import read_pdf

        return read_pdf(data, limits, ocr, file.stem)
    if kind == "picture":
        from dureader.files.ocr.pictures import read_picture

        return read_picture(data, limits, file.stem)
    if kind == "word" and data.startswith(b"{\\rtf"):
        data = convert(data, "rtf", limits)
    elif is_old_format(data) and (old := "et" if suffix == ".et" else _OLD.get(kind)):
        data = convert(data, old, limits)
    elif suffix in _EXPORTED and not data.startswith(_BINARY):
        from dureader.files.exports import read_export

        return read_export(data, encoding, limits, kind == "excel")
    if kind == "word":
        from dureader.files.word import read_word

        return read_word(data, limits, file.stem)
    if kind == "excel":
        from dureader.files.excel import read_excel

        return read_excel(data, limits)
    if kind == "slides":
        from dureader.files.slides import read_slides

        return read_slides(data, limits)
    text = decode(data, encoding)
    if kind in ("commas", "tabs"):
        return read_delimited(text, limits, "," if kind == "commas" else "\t")
    if kind == "html":
        from dureader.files.html import read_html

        return read_html(text, limits, name=file.stem)
    if kind == "markdown":
        from dureader.files.markdown import read_markdown

        return read_markdown(text, limits)
    return Document(text)
