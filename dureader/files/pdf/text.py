"""A PDF page's glyphs, measured along and across the direction in which its text runs."""

import ctypes
import math
import unicodedata
from collections import Counter
from itertools import accumulate, compress, groupby, pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

from dureader.files.fonts import is_heavy, is_monospaced
from dureader.files.layout.page import Glyph
from dureader.files.symbols import as_drawn
from dureader.text.clean import RADICALS

UNKNOWN = "\ufffd"
_CHARACTERS: dict[int, str | int] = {
    2: "-",  # PDFium's mark for a hyphen at the end of a line.
    0xFFFE: "-",
    # Fonts draw a radical and its ideograph with one glyph, and many PDFs name the radical.
    # Ligatures and the italic letters of formulas are as hard to search for.
    **{
        code: unicodedata.normalize("NFKC", chr(code))
        for code in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFB05), *range(0x1D400, 0x1D800))
    },
    **RADICALS,
}
_FIXED_PITCH, _FORCED_BOLD = 1, 1 << 18
_STROKED = (raw.FPDF_TEXTRENDERMODE_FILL_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE_CLIP)
_SLANT = 10


class Text(NamedTuple):
    glyphs: list[Glyph]
    sideways: list[str]
    slanted: str
    """A watermark, as a rule."""
    invisible: set[int]
    """The positions in `glyphs` of those that are drawn with no ink."""


class _Type(NamedTuple):
    size: float
    angle: float
    bold: bool
    monospaced: bool
    font: str
    invisible: bool


def turned(x: float, y: float, rotation: int) -> tuple[float, float]:
    """A point of the file, from the left and down the page as it is read."""
    if rotation % 180:
        return (y, x) if rotation == 90 else (-y, -x)
    return (-x, y) if rotation else (x, -y)


def upright_text(page: Any) -> Any:
    """Turns the page upright and loads its text. PDFium shuffles the lines of a sideways page."""
    text, matrix = page.get_textpage(), raw.FS_MATRIX()
    count = text.count_chars()
    turns: Counter[int] = Counter()
    for index in range(0, count, count // 60 + 1):
        if raw.FPDFText_IsGenerated(text.raw, index) != 1:
            raw.FPDFText_GetMatrix(text.raw, index, matrix)
            angle = math.degrees(math.atan2(matrix.b, matrix.a))
            if abs((angle + 45) % 90 - 45) < _SLANT:
                turns[round(angle / 90) % 4 * 90] += 1
    rotation = max(turns, key=turns.__getitem__, default=page.get_rotation())
    if rotation == page.get_rotation():
        return text
    text.close()
    page.set_rotation(rotation)
    return page.get_textpage()


def read_text(text: Any, rotation: int) -> Text:
    handle, types = text.raw, _Types(text.raw)
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    glyphs: list[Glyph] = []
    others: list[tuple[bool | None, str]] = []
    invisible: set[int] = set()
    after_space = after_gap = False
    first_half = 0
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        if 0xD800 <= code < 0xDC00:  # A character beyond the basic plane arrives in two halves.
            first_half = code
            continue
        if 0xDC00 <= code < 0xE000:
            code = 0x10000 + (first_half - 0xD800 << 10) + code - 0xDC00 if first_half else 0
        first_half = 0
        character = (chr(code) if 0 < code <= 0x10FFFF else UNKNOWN).translate(_CHARACTERS)
        if character.isspace() and raw.FPDFText_IsGenerated(handle, index) == 1:
            after_gap = True
            continue
        size, angle, bold, monospaced, font, inkless = types.at(index)
        unnamed = raw.FPDFText_HasUnicodeMapError(handle, index) == 1
        # PDFium knows the codes of the font Symbol, but not those of Wingdings.
        if 0xF000 <= code < 0xF100 or "dings" in font:
            drawn = as_drawn(character, font)
            character, unnamed = drawn, unnamed and drawn == character
        if unnamed:
            character = UNKNOWN
        if abs((angle - rotation + 180) % 360 - 180) > _SLANT:
            others.append((abs((angle + 45) % 90 - 45) > _SLANT, character))
            continue
        if others and others[-1][0] is not None:
            others.append((None, ""))
        if character.isspace() or (not character.isprintable() and code < 0xE000):
            after_space = after_space or character.isspace()
            continue
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        left, baseline = turned(x.value, y.value, rotation)
        right = max(turned(box.left, box.top, rotation), turned(box.right, box.bottom, rotation))[0]
        if not (0.01 < size < 1e6 and math.isfinite(left + right + baseline)):
            left, right, baseline, size = 0, 0, 0, 1
        if inkless:
            invisible.add(len(glyphs))
        glyphs.append(
            Glyph(character, left, right, baseline, size, bold, monospaced, after_space, after_gap)
        )
        after_space = after_gap = False
    runs = [(key, "".join(c for _, c in run)) for key, run in groupby(others, lambda one: one[0])]
    sideways = [words.strip() for is_slanted, words in runs if is_slanted is False]
    slanted = "".join(words for is_slanted, words in runs if is_slanted)
    return Text(glyphs, sideways, slanted, invisible)


def on_page(glyphs: list[Glyph], left: float, top: float, right: float, foot: float) -> list[Glyph]:
    """Without the text beyond these edges. Words that only run over an edge stay whole."""
    inside = [
        one.right > left and one.left < right and top < one.baseline < foot + one.size
        for one in glyphs
    ]
    if all(inside):
        return glyphs
    breaks = (
        abs(one.baseline - last.baseline) > last.size / 2 or abs(one.left - last.right) > last.size
        for last, one in pairwise(glyphs)
    )
    runs = list(accumulate(breaks, initial=0))
    seen = set(compress(runs, inside))
    return [glyph for glyph, run in zip(glyphs, runs, strict=True) if run in seen]


class _Types:
    """Looks up a character's size, angle and font, once for each text object and each font."""

    def __init__(self, handle: Any) -> None:
        self._handle, self._matrix = handle, raw.FS_MATRIX()
        self._fonts: dict[bytes, tuple[bool, bool, str]] = {}
        self._object, self._type = b"", _Type(1, 0, False, False, "", False)

    def at(self, index: int) -> _Type:
        holder = raw.FPDFText_GetTextObject(self._handle, index)
        if holder and bytes(holder) != self._object:
            matrix, font = self._matrix, bytes(raw.FPDFTextObj_GetFont(holder))
            if font not in self._fonts:
                self._fonts[font] = self._font(index, raw.FPDFTextObj_GetFont(holder))
            bold, monospaced, name = self._fonts[font]
            raw.FPDFText_GetMatrix(self._handle, index, matrix)
            size = raw.FPDFText_GetFontSize(self._handle, index)
            mode = raw.FPDFTextObj_GetTextRenderMode(holder)
            self._object, self._type = (
                bytes(holder),
                _Type(
                    abs(size) * math.hypot(matrix.a, matrix.b),
                    math.degrees(math.atan2(matrix.b, matrix.a)),
                    bold or mode in _STROKED,
                    monospaced,
                    name,
                    mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
                ),
            )
        return self._type

    def _font(self, index: int, font: Any) -> tuple[bool, bool, str]:
        buffer, flags, width = ctypes.create_string_buffer(200), ctypes.c_int(), ctypes.c_float()
        raw.FPDFText_GetFontInfo(self._handle, index, buffer, len(buffer), flags)
        name = buffer.value.decode("gbk", "replace")
        # Chinese fonts are fixed in pitch too, but their letters are half a character wide.
        fixed = flags.value & _FIXED_PITCH and raw.FPDFFont_GetGlyphWidth(font, ord("m"), 1, width)
        monospaced = is_monospaced(name) or bool(fixed and 0.51 < width.value < 0.65)
        return is_heavy(name) or bool(flags.value & _FORCED_BOLD), monospaced, name.lower()
