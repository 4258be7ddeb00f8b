"""The rules, bullets and pictures on a PDF page."""

import ctypes
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from pypdfium2 import PdfMatrix, raw

from dureader.files.layout.page import Drawing, Rule
from dureader.files.pdf.text import turned

_THICKEST_RULE, _LARGEST_DOT = 3.0, 7.0
_MAX_STEPS = 50_000
"""A page with more is a map or a plan, and the rest of its paths are passed over."""
_DEEPEST_FORM, _MAX_STROKES = 8, 200

Point = tuple[float, float]


def strokes_of(annotation: Any) -> Iterator[tuple[Point, Point]]:
    """The two lines through the middle of each box that a strike-out annotation marks.

    The file does not say which way the text runs, so one is level and the other upright.
    """
    box = raw.FS_QUADPOINTSF()
    for index in range(min(raw.FPDFAnnot_CountAttachmentPoints(annotation), _MAX_STROKES)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, box)
        xs, ys = (box.x1, box.x2, box.x3, box.x4), (box.y1, box.y2, box.y3, box.y4)
        x, y = sum(xs) / 4, sum(ys) / 4
        yield from (((min(xs), y), (max(xs), y)), ((x, min(ys)), (x, max(ys))))


class Graphics:
    def __init__(self, page: Any, drawing: Drawing, strokes: list[tuple[Point, Point]]) -> None:
        """Adds the page's rules and dots to `drawing`, and those of `strokes` that are level."""
        self._drawing, self._rotation = drawing, page.get_rotation()
        for stroke in strokes:
            (x, y), (next_x, next_y) = (turned(*end, self._rotation) for end in stroke)
            if y == next_y:
                drawing.across.append(Rule(y, min(x, next_x), max(x, next_x)))
        self.steps = 0
        """How many objects other than text, and segments of paths, have been read."""
        self.pictures: list[tuple[int, int]] = []
        """The width and height of each, in pixels."""
        self.covered = 0.0
        """The area under pictures, in square points."""
        count = raw.FPDFPage_CountObjects(page.raw)
        self._visit((raw.FPDFPage_GetObject(page.raw, n) for n in range(count)), PdfMatrix(), 0)

    def _visit(self, objects: Iterator[Any], outer: PdfMatrix, depth: int) -> None:
        own = raw.FS_MATRIX()
        for one in objects:
            if self.steps > _MAX_STEPS:
                return
            kind = raw.FPDFPageObj_GetType(one)
            if kind == raw.FPDF_PAGEOBJ_TEXT or not raw.FPDFPageObj_GetMatrix(one, own):
                continue
            self.steps += 1
            matrix = PdfMatrix.from_raw(own).multiply(outer)
            if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                inside = range(raw.FPDFFormObj_CountObjects(one))
                self._visit((raw.FPDFFormObj_GetObject(one, n) for n in inside), matrix, depth + 1)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                width, height = ctypes.c_uint(), ctypes.c_uint()
                raw.FPDFImageObj_GetImagePixelSize(one, width, height)
                self.pictures.append((width.value, height.value))
                self.covered += abs(matrix.a * matrix.d - matrix.b * matrix.c)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                segments = raw.FPDFPath_CountSegments(one)
                if self.steps + segments <= _MAX_STEPS:
                    self.steps += segments
                    self._path(one, matrix)

    def _path(self, path: Any, matrix: PdfMatrix) -> None:
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, filled, stroked)
        if not stroked.value and (not filled.value or _is_white(path)):
            return
        for points in self._outlines(path, matrix):
            xs, ys = zip(*points, strict=True)
            left, right, top, bottom = min(xs), max(xs), min(ys), max(ys)
            wide, tall = right - left, bottom - top
            if not math.isfinite(sum(xs) + sum(ys)):
                continue
            if 2 < wide < _LARGEST_DOT and abs(wide - tall) < 0.2 * wide:
                self._drawing.dots.append(((left + right) / 2, (top + bottom) / 2))
            elif tall <= _THICKEST_RULE and wide > tall:
                self._drawing.across.append(Rule((top + bottom) / 2, left, right))
            elif wide <= _THICKEST_RULE:
                self._drawing.down.append(Rule((left + right) / 2, top, bottom))
            elif stroked.value:
                for (x, y), (next_x, next_y) in pairwise(points):
                    if abs(y - next_y) < 0.5:
                        self._drawing.across.append(Rule(y, min(x, next_x), max(x, next_x)))
                    elif abs(x - next_x) < 0.5:
                        self._drawing.down.append(Rule(x, min(y, next_y), max(y, next_y)))

    def _outlines(self, path: Any, matrix: PdfMatrix) -> list[list[Point]]:
        outlines: list[list[Point]] = []
        x, y = ctypes.c_float(), ctypes.c_float()
        for index in range(raw.FPDFPath_CountSegments(path)):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if not outlines or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
                outlines.append([])
            across, up = matrix.on_point(x.value, y.value)
            outlines[-1].append(turned(across, up, self._rotation))
        return outlines


def _is_white(path: Any) -> bool:
    red, green, blue, alpha = colour = [ctypes.c_uint() for _ in range(4)]
    known = raw.FPDFPageObj_GetFillColor(path, *colour)
    return bool(known) and (min(red.value, green.value, blue.value) > 250 or not alpha.value)
