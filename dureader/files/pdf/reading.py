"""Opens a PDF within the limits, and reads each page from its text or else by OCR."""

import random
import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

import pypdfium2
from pypdfium2 import raw

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.builder import Builder
from dureader.files.layout.bars import read_bars
from dureader.files.layout.document import read_page, write
from dureader.files.layout.page import Bookmark, Drawing, Grid, Page
from dureader.files.limits import Limits
from dureader.files.ocr import OCR_ADVICE
from dureader.files.ocr.recognition import PAGE_PIXELS, recognise
from dureader.files.pdf.graphics import Graphics, Point, strokes_of
from dureader.files.pdf.text import UNKNOWN, on_page, read_text, turned, upright_text
from dureader.files.subjects import with_names

_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents.
_STREAM = re.compile(rb">>\s{0,8}stream(?:\r\n|\n|\r)")
_IMAGE = re.compile(rb"/Subtype\s*/Image")
_CHUNK = 4096
_FULLEST_PAGE, _SAMPLE = 10_000, 50
_STEPS_A_BLOCK, _STEPS_AN_OBJECT = 30, 5
"""A step is the work of reading one segment of a path."""
_STAMP = 40
"""A scan may have this many characters of text, such as a page number or a scanner's name."""
_OUTLINED_TEXT = 1000
"""A page with no text and this many segments of paths has its letters drawn as shapes."""
_SMALLEST_SCAN = 0.05
"""Pictures that cover less of a page than this are only logos."""
_FILLED_IN = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)


def read_pdf(data: bytes, limits: Limits, ocr: bool = False, name: str = "") -> Document:
    """`name` is its title, before which the names in its running heads are put."""
    _check_streams(data, limits)
    builder = Builder(limits)
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
            limits.check_pages(len(document))
            reader = _Pages(document, limits, ocr)
            pages = list(reader.read())
            bookmarks = list(islice(_bookmarks(document), limits.blocks))
            builder.notes += reader.notes() + ["attached files"] * bool(
                document.count_attachments()
            )
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("the PDF is encrypted. Save a copy without a password.") from error
        raise InputError("the file is damaged, or is not a PDF") from error
    title = with_names(name, write(pages, bookmarks, builder))
    result = replace(builder.document(title or None), scanned_pages=tuple(reader.scanned))
    if reader.scanned and not result.text:
        cause = "has no text layer: it is scanned"
        if reader.unmapped:
            cause = "has fonts that do not say which characters they draw"
        raise InputError(f"the PDF {cause}. {OCR_ADVICE}")
    return result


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


def _bookmarks(document: Any) -> Iterator[Bookmark]:
    for entry in document.get_toc():
        place = entry.get_dest()
        if place and (index := place.get_index()) is not None:
            try:
                yield Bookmark(entry.get_title(), entry.level + 1, index + 1)
            except UnicodeError:
                continue


class _Pages:
    def __init__(self, document: Any, limits: Limits, ocr: bool) -> None:
        self._document, self._limits, self._ocr = document, limits, ocr
        self._characters = self._steps = 0
        self._unread: dict[str, list[int]] = {}
        self.scanned: list[int] = []
        self.unmapped = False

    def read(self) -> Iterator[Page]:
        count = len(self._document)
        if count > 1 and count * _FULLEST_PAGE > self._limits.characters:
            self._measure(count)
        for number in range(1, count + 1):
            page, strokes = self._open(number)
            with closing(page):
                drawing = self._draw(page, strokes, number)
            for note in drawing.notes:
                self._note(note, number)
            found = read_page(drawing, number)
            cells = sum(len(item.boxes) for item in found.items if isinstance(item, Grid))
            self._spend(_STEPS_A_BLOCK * (len(found.items) + cells))
            yield found

    def _measure(self, count: int) -> None:
        """Refuses a file with too much text early, by counting the characters of random pages."""
        usual = 0
        for seen, index in enumerate(random.Random(0).sample(range(count), count), 1):
            before = self._characters
            with closing(self._document[index]) as page, closing(page.get_textpage()) as text:
                self._charge(page, text)
            usual += min(self._characters - before, _FULLEST_PAGE)
            if seen >= _SAMPLE:
                self._limits.check_text(int(0.8 * usual * count / seen))
        self._characters = self._steps = 0

    def notes(self) -> list[str]:
        return [
            f"{what} (page {', '.join(map(str, pages[:10]))}{' and more' * (len(pages) > 10)})"
            for what, pages in self._unread.items()
        ]

    def _note(self, what: str, number: int) -> None:
        self._unread.setdefault(what, []).append(number)

    def _charge(self, page: Any, text: Any) -> None:
        """Counts a page against the limits. Pages can share a stream, so file size says little."""
        count = text.count_chars()
        self._characters += max(sum(map(len, text.get_text_range().split())), count // 5)
        self._limits.check_unpacked_size(3 * self._characters)
        self._limits.check_text(self._characters)
        self._spend(max(raw.FPDFPage_CountObjects(page.raw) - count, 0) * _STEPS_AN_OBJECT)

    def _spend(self, steps: int) -> None:
        self._steps += steps
        self._limits.check_text(blocks=self._steps // _STEPS_A_BLOCK)

    def _open(self, number: int) -> tuple[Any, list[tuple[Point, Point]]]:
        """The page with its form filled in, and the ends of the strokes that strike out text."""
        page, kinds = self._document[number - 1], set()
        strokes: list[tuple[Point, Point]] = []
        for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
            annotation = raw.FPDFPage_GetAnnot(page.raw, index)
            kinds.add(kind := raw.FPDFAnnot_GetSubtype(annotation))
            if kind == raw.FPDF_ANNOT_STRIKEOUT:
                strokes += strokes_of(annotation)
            raw.FPDFPage_CloseAnnot(annotation)
        if raw.FPDF_ANNOT_TEXT in kinds:
            self._note("comments", number)
        if kinds.isdisjoint(_FILLED_IN):
            return page, strokes
        with closing(page):
            raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
        return self._document[number - 1], strokes

    def _draw(self, page: Any, strokes: list[tuple[Point, Point]], number: int) -> Drawing:
        shown = page.get_rotation()
        with closing(upright_text(page)) as text:
            self._charge(page, text)
            glyphs, sideways, slanted, invisible = read_text(text, page.get_rotation())
        left, foot, right, head = page.get_bbox()
        corners = [turned(x, y, page.get_rotation()) for x, y in ((left, foot), (right, head))]
        xs, ys = map(sorted, zip(*corners, strict=True))
        drawing = Drawing(ys[0], ys[1], asides=sideways)
        graphics = Graphics(page, drawing, strokes)
        self._spend(graphics.steps)
        covered = graphics.covered / max((right - left) * (head - foot), 1)
        count = len(glyphs)
        # Over a scan, or over letters drawn as shapes, invisible text says what they show.
        if invisible and covered < _SMALLEST_SCAN and graphics.steps <= _OUTLINED_TEXT:
            glyphs = [glyph for at, glyph in enumerate(glyphs) if at not in invisible]
        drawing.glyphs = glyphs = on_page(glyphs, xs[0], ys[0], xs[1], ys[1])
        if len(glyphs) < count:
            self._note("text that is invisible or off the page", number)
        unknown = sum(glyph.text == UNKNOWN for glyph in glyphs)
        if unknown > len(glyphs) / 2:
            self.unmapped, drawing.glyphs = True, []
        elif (glyphs or not (graphics.pictures or graphics.steps > _OUTLINED_TEXT)) and (
            len(glyphs) > _STAMP or covered < 0.4
        ):
            if slanted.strip():
                self._note("slanted text, taken for a watermark", number)
            if unknown:
                self._note("characters that their font does not name", number)
            if 0.25 < covered < 0.9:  # A larger one is a background, or the text's own scan.
                self._note("large pictures beside the text", number)
            read_bars(drawing)
            return drawing
        if not self._ocr:
            self.scanned.append(number)
            return drawing
        for size in graphics.pictures:
            self._limits.check_pixels(*size)
        page.set_rotation(shown)
        width, height = (max(side, 1) for side in page.get_size())
        scale = min((PAGE_PIXELS / width / height) ** 0.5, 20_000 / max(width, height))
        with closing(page.render(scale=scale, rev_byteorder=True)) as bitmap:
            found = recognise(bitmap.to_numpy()[..., :3].copy())
        if not found.glyphs:
            self._note("pictures in which OCR finds no text", number)
        return found if found.glyphs else drawing
