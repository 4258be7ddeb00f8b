"""Reads the lines of a PDF, with their places on the page, through PDFium."""

import re
import threading
import unicodedata
import zlib
from contextlib import closing
from typing import Any

import pypdfium2
from pypdfium2 import raw

from dureader.errors import InputError
from dureader.files.layout import Line, flow
from dureader.files.lines import is_wide
from dureader.files.source import Limits, Source

_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents.
_STREAM = re.compile(rb">>\s{0,8}stream(?:\r\n|\n|\r)")
_IMAGE = re.compile(rb"/Subtype\s*/Image")
_CHUNK = 4096
_END_OF_LINE_HYPHEN = "\x02"
# Fonts draw a radical and its ideograph with one glyph, and many PDFs name the radical.
_IDEOGRAPHS = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)},
    **str.maketrans(
        "⺟⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
        "母民西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
    ),
}


def read_pdf(data: bytes, limits: Limits) -> Source:
    _check_streams(data, limits)
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
            lines, scanned = _read_pages(document, limits)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("the PDF is encrypted. Save a copy without a password.") from error
        raise InputError("the file is damaged, or is not a PDF") from error
    text, pages = flow(lines)
    if not text:
        raise InputError(
            "the PDF has no text layer: it is scanned or blank. Run it through OCR first."
        )
    if text.count("\ufffd") > len(text) / 2:
        raise InputError(
            "the PDF's fonts do not say which characters they draw. Run it through OCR first."
        )
    return Source(text, pages=pages, scanned_pages=tuple(scanned))


def _check_streams(data: bytes, limits: Limits) -> None:
    """Measure the deflated streams without keeping them. Pictures are never unpacked."""
    size = position = 0
    while match := _STREAM.search(data, position):
        header = data[max(position, match.start() - 2000) : match.start()].rpartition(b"obj")[2]
        position = match.end()
        if _IMAGE.search(header):
            continue
        stream = zlib.decompressobj()
        try:
            while not stream.eof and position < len(data):
                chunk = data[position : position + _CHUNK]
                size += len(stream.decompress(chunk))
                position += len(chunk) - len(stream.unused_data)
                limits.check_unpacked_size(size)
        except zlib.error:  # Not deflated, or damaged, which is for PDFium to judge.
            continue


def _read_pages(document: Any, limits: Limits) -> tuple[list[Line], list[int]]:
    if len(document) > limits.pages:
        raise InputError(f"{len(document):,} pages is over the limit of {limits.pages:,} pages")
    lines, scanned, characters = [], [], 0
    for number in range(1, len(document) + 1):
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as text:
            characters += text.count_chars()  # Pages can share one stream.
            limits.check_unpacked_size(3 * characters)
            found = _read_lines(text, number, page.get_bbox())
            if not found and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(number)
            lines += found
    return lines, scanned


def _read_lines(text: Any, page: int, bounds: tuple[float, ...]) -> list[Line]:
    lines: list[Line] = []
    row: list[tuple[int, str]] = []
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text.raw, index)
        known = 0 < code <= 0x10FFFF and raw.FPDFText_HasUnicodeMapError(text.raw, index) != 1
        character = chr(code) if known else "\ufffd"
        if character not in "\r\n":
            row.append((index, "-" if character == _END_OF_LINE_HYPHEN else character))
        if character in ("\n", _END_OF_LINE_HYPHEN):
            lines += _line(text, row, page, bounds)
            row = []
    return lines + _line(text, row, page, bounds)


def _line(
    text: Any, row: list[tuple[int, str]], page: int, bounds: tuple[float, ...]
) -> list[Line]:
    """The line that a row of characters makes, unless it is blank."""
    inked = [place for place, (_, character) in enumerate(row) if not character.isspace()]
    if not inked:
        return []
    # Boxes are (left, bottom, right, top), loose ones as large as the font makes any character.
    boxes = [text.get_charbox(row[place][0], loose=True) for place in inked]
    size = max(sorted(box[3] - box[1] for box in boxes)[len(boxes) // 2], 0.1)
    pieces, tabular = [row[inked[0]][1]], False
    for n, (before, after) in enumerate(zip(inked, inked[1:], strict=False)):
        if after > before + 1:
            gap = (boxes[n + 1][0] - boxes[n][2]) / size
            guessed = raw.FPDFText_IsGenerated(text.raw, row[before + 1][0]) == 1
            tabular |= gap > 1.5
            # PDFium takes the slack in justified Chinese, and around Latin words, for spaces.
            if not (guessed and gap < 0.6 and (is_wide(row[before][1]) or is_wide(row[after][1]))):
                pieces.append(" ")
        pieces.append(row[after][1])
    # A character beyond the basic plane arrives as two surrogates.
    joined = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    bottom = sorted(box[1] for box in boxes)[len(boxes) // 2]
    edge = min(bottom - bounds[1], bounds[3] - bottom - size) < 0.1 * (bounds[3] - bounds[1])
    left, right = boxes[0][0], boxes[-1][2]
    return [Line(joined.translate(_IDEOGRAPHS), page, left, right, bottom, size, tabular, edge)]
