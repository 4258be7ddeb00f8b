"""Reads the characters and rules in a picture of a page, through RapidOCR."""

import math
from functools import cache
from itertools import accumulate, pairwise
from operator import attrgetter
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from dureader.files.layout.page import Drawing, Glyph, Rule
from dureader.files.lines import is_wide
from dureader.files.ocr.seals import without_seals

PAGE_PIXELS = 2_400_000
"""What a page is drawn with: about 160 dots an inch for A4."""
_TALLEST_STRIP, _SHORTEST_SIDE = 2600, 736
_BODY_SIZE = 12
"""Lengths are scaled to make the usual character this large, as if they were points."""
_SURE = 0.8
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}


class _Found(NamedTuple):
    text: str
    score: float
    left: float
    right: float
    middle: float
    height: float
    slope: float

    @property
    def size(self) -> float:
        """Chinese characters are square, so a line's length tells more than its loose box."""
        widths = sum(map(_width, self.text))
        is_chinese = sum(map(is_wide, self.text)) >= max(4, 0.6 * widths)
        by_length = (self.right - self.left - 0.2 * self.height) / widths
        return min(by_length, self.height) if is_chinese else 0.75 * self.height


@cache
def _engine() -> Any:
    """RapidOCR with the models in its wheel. Naming them keeps it from downloading any."""
    import rapidocr

    folder = Path(rapidocr.__file__).parent / "models"
    settings: dict[str, Any] = {f"{k}.model_path": str(folder / v) for k, v in _MODELS.items()}
    overall = {"use_cls": False, "log_level": "error", "max_side_len": 3200, "text_score": 0}
    return rapidocr.RapidOCR(params=settings | {f"Global.{k}": v for k, v in overall.items()})


def recognise(picture: np.ndarray) -> Drawing:
    """`picture` is in RGB, and may lie on its side, upside down or askew."""
    import cv2

    picture, is_sealed = without_seals(picture)
    found = _read(picture)
    upright = sum(len(one.text) for one in found if one.height > one.right - one.left)
    if 2 * upright > sum(len(one.text) for one in found):
        picture = np.rot90(picture)  # RapidOCR has turned each upright line this way.
        found = _read(picture) if _sureness(found) > 0.85 else []
    if _sureness(found) < 0.85 and np.ptp(picture):
        other = _read(np.rot90(picture, 2))
        if _sureness(other) > _sureness(found):
            picture, found = np.rot90(picture, 2), other
    is_unsure = any(one.score < _SURE and len(one.text) > 1 for one in found)
    found = [one for one in found if one.score > 0.5]
    if not found:
        return Drawing(0, 1)
    slopes = [one.slope for one in found if one.right - one.left > 8 * one.height]
    slope = median(slopes or [0])
    turn = cv2.getRotationMatrix2D((0, 0), math.degrees(math.atan(slope)), 1)
    level = [one for one in found if abs(one.slope - slope) < 0.3 or len(one.text) < 3]
    is_slanted = 0 < len(level) < len(found)
    found = level or found  # Without watermarks and the rims of seals.
    usual = median(one.size for one in found for _ in one.text)
    scale = _BODY_SIZE / usual
    drawing = Drawing(0, scale * len(picture))
    drawing.notes += ["the words of a red seal"] * is_sealed
    drawing.notes += ["lines that OCR could not read, or may have misread"] * is_unsure
    drawing.notes += ["slanted text, taken for a watermark"] * is_slanted
    lines = [_glyphs(one, turn * scale, usual, scale) for one in found]
    drawing.glyphs = [glyph for line in _in_order(lines) for glyph in line]
    ink = cv2.adaptiveThreshold(
        np.ascontiguousarray(picture),
        255,
        cv2.ADAPTIVE_THRESH_MEAN_C,
        cv2.THRESH_BINARY_INV,
        25,
        15,
    )
    ink = cv2.warpAffine(ink, turn, ink.shape[::-1])
    drawing.across, drawing.down = (_rules(one, usual, scale) for one in (ink, ink.T))
    return drawing


def _sureness(found: list[_Found]) -> float:
    return sum(one.score for one in found) / max(len(found), 1)


def _read(picture: np.ndarray) -> list[_Found]:
    """A long screenshot is read in strips, cut where it is plainest."""
    found: list[_Found] = []
    top = 0
    while top < len(picture):
        bottom = len(picture)
        if bottom - top > _TALLEST_STRIP:
            start = top + _TALLEST_STRIP - 600
            bottom = start + int(picture[start : start + 400].std(axis=1).argmin())
        strip = picture[top:bottom]
        # RapidOCR enlarges a picture until its shorter side has this length.
        padding = [(0, max(_SHORTEST_SIDE - side, 0)) for side in strip.shape]
        result = _engine()(np.pad(strip, padding, constant_values=np.median(strip)))
        for at, text in enumerate(result.txts or ()):
            a, b, c, d = result.boxes[at].tolist()  # Clockwise, from the top left.
            left, right = (a[0] + d[0]) / 2, (b[0] + c[0]) / 2
            height, slope = math.dist(a, d), (b[1] - a[1]) / max(b[0] - a[0], 1)
            middle = top + (a[1] + c[1]) / 2
            if (text.strip() and right - left > 0.2 * height > 0) or len(text.strip()) > 3:
                found.append(
                    _Found(text.strip(), result.scores[at], left, right, middle, height, slope)
                )
        top = bottom
    return found


def _width(character: str) -> float:
    return 1 if is_wide(character) else 0.5


def _glyphs(line: _Found, turn: np.ndarray, usual: float, scale: float) -> list[Glyph]:
    """OCR places only the line, so its characters share that evenly."""
    size = scale * (line.size if line.size > 1.25 * usual and not line.text.isascii() else usual)
    x, y = (turn @ ((line.left + line.right) / 2, line.middle, 0)).tolist()
    length = scale * max(line.right - line.left - 0.2 * line.height, 1)
    ends = [0, *accumulate(map(_width, line.text))]
    places = [x + length * (end / ends[-1] - 0.5) for end in ends]
    return [
        Glyph(character, left, right, y + 0.35 * size, size, after_space=before == " ")
        for character, before, (left, right) in zip(
            line.text, "." + line.text, pairwise(places), strict=False
        )
        if not character.isspace()
    ]


def _in_order(lines: list[list[Glyph]]) -> list[list[Glyph]]:
    """Row by row, or on a page of two columns, one column after the other."""
    rows: list[list[list[Glyph]]] = []
    for line in sorted(lines, key=lambda line: line[0].baseline):
        level = rows[-1][0][0].baseline if rows else -math.inf
        if line[0].baseline - level < 0.4 * _BODY_SIZE:
            rows[-1].append([glyph._replace(baseline=level) for glyph in line])
        else:
            rows.append([line])
    lines = [line for row in rows for line in sorted(row, key=lambda line: line[0].left)]
    long = [line for line in lines if len(line) > 11]
    edges = [glyph for line in long for glyph in (line[0], line[-1])]
    if not edges:
        return lines
    middle = (min(map(attrgetter("left"), edges)) + max(map(attrgetter("right"), edges))) / 2

    def side(line: list[Glyph]) -> int:
        return (line[0].left > middle) - (line[-1].right < middle)

    if min(sum(side(line) == way for line in long) for way in (-1, 1)) < 0.3 * len(lines):
        return lines
    # A line across both columns ends those above it.
    parts = accumulate(side(line) == 0 for line in lines)
    keys = [(part, side(line) != 0, side(line)) for part, line in zip(parts, lines, strict=True)]
    return [lines[at] for at in sorted(range(len(lines)), key=keys.__getitem__)]


def _rules(ink: np.ndarray, usual: float, scale: float) -> list[Rule]:
    """The level strokes that are too long for a character's."""
    import cv2

    thick = cv2.dilate(np.ascontiguousarray(ink), np.ones((2, 1), np.uint8))
    strokes = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((1, int(1.4 * usual) | 1), np.uint8))
    _, _, boxes, centres = cv2.connectedComponentsWithStats(strokes)
    return [
        Rule(scale * centre, scale * left, scale * (left + width))
        for (left, _, width, _, area), (_, centre) in zip(
            boxes[1:].tolist(), centres[1:].tolist(), strict=True
        )
        if area < 0.4 * usual * width
    ]
