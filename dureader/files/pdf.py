"""Reads the lines of a PDF, with their places on the page, through PDFium."""

import ctypes
import math
import re
import threading
import unicodedata
import zlib
from collections import Counter
from contextlib import closing
from itertools import pairwise
from operator import attrgetter
from statistics import median
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.layout import Line, flow
from dureader.files.limits import Limits
from dureader.files.lines import is_wide

_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents.
_STREAM = re.compile(rb">>\s{0,8}stream(?:\r\n|\n|\r)")
_IMAGE = re.compile(rb"/Subtype\s*/Image")
_CHUNK = 4096
_END_OF_LINE_HYPHEN = "\x02"
_CHARACTERS: dict[int, str | int] = {
    ord(_END_OF_LINE_HYPHEN): "-",
    # Fonts draw a radical and its ideograph with one glyph, and many PDFs name the radical.
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)},
    **str.maketrans(
        "⺟⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
        "母民西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
    ),
}


def read_pdf(data: bytes, limits: Limits) -> Document:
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
    return Document(text, pages=pages, scanned_pages=tuple(scanned))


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
        with closing(document[number - 1]) as page, closing(_upright_text(page)) as text:
            characters += text.count_chars()  # Pages can share one stream.
            limits.check_unpacked_size(3 * characters)
            left, foot, right, head = page.get_bbox()
            heights = {
                0: (foot, head),
                90: (-right, -left),
                180: (-head, -foot),
                270: (left, right),
            }
            found = [_line(row, number, heights[page.get_rotation()]) for row in _rows(text)]
            if not found and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(number)
            lines += found
    return lines, scanned


def _upright_text(page: Any) -> Any:
    """PDFium shuffles the lines of a page that shows sideways, so turn it as its text runs."""
    text, matrix = page.get_textpage(), raw.FS_MATRIX()
    count = text.count_chars()
    turns: Counter[int] = Counter()
    for index in range(0, count, count // 30 + 1):
        if raw.FPDFText_IsGenerated(text.raw, index) != 1:
            raw.FPDFText_GetMatrix(text.raw, index, matrix)
            if math.isfinite(angle := math.degrees(math.atan2(matrix.b, matrix.a))):
                turns[round(angle / 90) % 4 * 90] += 1
    rotation = max(turns, key=turns.__getitem__, default=page.get_rotation())
    if rotation == page.get_rotation():
        return text
    text.close()
    page.set_rotation(rotation)
    return page.get_textpage()


class _Glyph(NamedTuple):
    """Measured along and across the direction of writing, so a turned page reads as any other."""

    character: str
    left: float
    right: float
    baseline: float
    size: float
    after_gap: bool
    """PDFium guesses that a space comes before it."""


def _rows(text: Any) -> list[list[_Glyph]]:
    """PDFium's lines, mended where a superscript or a change of font cut one in two."""
    rows: list[list[_Glyph]] = []
    broken, after_gap = True, False
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text.raw, index)
        character = chr(code) if 0 < code <= 0x10FFFF else "\ufffd"
        if character in "\r\n":
            broken = True
        elif character == " " and raw.FPDFText_IsGenerated(text.raw, index) == 1:
            after_gap = True
        else:
            if raw.FPDFText_HasUnicodeMapError(text.raw, index) == 1:
                character = "\ufffd"
            glyph = _glyph(text, index, character, after_gap)
            if not rows or (broken and not _level(rows[-1][-1], glyph)):
                rows.append([])
            rows[-1].append(glyph)
            broken, after_gap = character == _END_OF_LINE_HYPHEN, False
    return [row for row in rows if not all(glyph.character.isspace() for glyph in row)]


def _level(one: _Glyph, other: _Glyph) -> bool:
    return abs(one.baseline - other.baseline) < 0.6 * max(one.size, other.size)


def _glyph(text: Any, index: int, character: str, after_gap: bool) -> _Glyph:
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(text.raw, index, matrix)
    raw.FPDFText_GetCharOrigin(text.raw, index, x, y)
    left, bottom, right, top = text.get_charbox(index, loose=True)
    scale = math.hypot(matrix.a, matrix.b)
    size = abs(raw.FPDFText_GetFontSize(text.raw, index)) * scale
    if not (0.01 < size < 1e6 and math.isfinite(x.value + y.value + left + bottom + right + top)):
        return _Glyph(character, 0, 0, 0, 1, after_gap)
    cosine, sine = matrix.a / scale, matrix.b / scale
    start = x.value * cosine + y.value * sine
    end = max(left * cosine, right * cosine) + max(bottom * sine, top * sine)
    return _Glyph(character, start, end, y.value * cosine - x.value * sine, size, after_gap)


def _line(row: list[_Glyph], page: int, height: tuple[float, float]) -> Line:
    # LibreOffice's quotation marks, for one, come out of PDFium ahead of the words between them.
    row = sorted(row, key=attrgetter("left"))
    inked = [glyph for glyph in row if not glyph.character.isspace()]
    size = median(glyph.size for glyph in inked)
    pieces = [row[0].character]
    gaps = [(glyph.left - before.right) / size for before, glyph in pairwise(row)]
    slack = max(sorted(gaps)[len(gaps) * 2 // 3], 0) if len(gaps) > 5 else 0  # From justifying.
    for (before, glyph), gap in zip(pairwise(row), gaps, strict=True):
        if is_wide(before.character) or is_wide(glyph.character):
            # Word processors set up to a quarter of a character around Latin words unasked.
            spaced = gap > min(0.27 + 3 * slack, 0.8 + slack)
        else:
            spaced = gap > 0.8 or (glyph.after_gap and gap - slack > 0.05)
        pieces.append(" " * spaced + glyph.character)
    # A character beyond the basic plane arrives as two surrogates.
    text = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    baseline = median(glyph.baseline for glyph in inked)
    foot, head = height
    return Line(
        text=" ".join(text.translate(_CHARACTERS).split()),
        page=page,
        left=inked[0].left,
        right=inked[-1].right,
        bottom=baseline,
        size=size,
        tabular=any(b.left - a.right > 1.5 * size for a, b in pairwise(inked)),
        at_edge=not 0.1 < (baseline - foot) / max(head - foot, 1) < 0.9,
    )
