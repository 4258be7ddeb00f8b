"""PowerPoint's slides in their reading order, with their tables, charts, diagrams and notes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pptx
from pptx.exc import PythonPptxError
from pptx.oxml import parse_xml

from dureader.documents import Document, Kind
from dureader.errors import InputError
from dureader.files.archives import office_archive
from dureader.files.builder import Builder, Cell
from dureader.files.charts import chart_cells, has_hidden_series
from dureader.files.labels import is_title
from dureader.files.limits import Limits
from dureader.files.numerals import spell
from dureader.files.scripts import Place, Run, fraction, on_one_line, struck
from dureader.files.shapes import TITLES, Stage, name_of, role_of, shapes_in
from dureader.files.symbols import as_drawn

_RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_FURNITURE = ("dt", "ftr", "hdr", "sldNum", "sldImg")
_SERIES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "ea1": "一"}
_BRACKETS = {"ParenBoth": "({}) ", "ParenR": "{}) ", "Plain": "{} "}
_PLACES = {"sup": Place.ABOVE, "sub": Place.BELOW}


def read_slides(data: bytes, limits: Limits) -> Document:
    builder, pictures = Builder(limits), []
    with office_archive(data, limits, "PowerPoint", ".pptx") as archive:
        try:
            deck = pptx.Presentation(archive.fp)
            slides = list(deck.slides)
        except PythonPptxError as error:
            raise ValueError(error) from error
        if len(slides) > limits.pages:
            raise InputError(f"{len(slides):,} slides is over the limit of {limits.pages:,} pages")
        stage = Stage(deck)
        seen: set[Any] = set()  # A part that is named again is not read again.
        for number, slide in enumerate(slides, 1):
            if slide.element.get("show") in ("0", "false"):
                builder.notes.append(f"the hidden slide {number}")
            elif slide.part not in seen:
                seen.add(slide.part)
                if not _Slide(slide, number, builder, seen).read(stage):
                    pictures += [number] * (slide.element.find(".//{*}pic") is not None)
    return replace(builder.document(), scanned_pages=tuple(pictures))


class _Slide:
    def __init__(self, slide: Any, number: int, builder: Builder, seen: set[Any]) -> None:
        self._slide, self._number, self._builder, self._seen = slide, number, builder, seen

    def read(self, stage: Stage) -> bool:
        """Writes the slide's blocks. Returns whether it has any text."""
        if any(link.reltype.endswith("/comments") for link in self._slide.part.rels.values()):
            self._note("comments")
        every = list(filter(_has_content, shapes_in(self._slide.element)))
        shapes = stage.shown(self._slide, every)
        if len(shapes) < len(every):
            self._note("hidden shapes")
        if shapes and stage.has_large_picture(self._slide):
            self._note("a large picture")
        title = next((one for one in shapes if role_of(one) in TITLES), None)
        if title is None and len(shapes) > 1 and name_of(shapes[0]) == "sp":
            lines = _lines(shapes[0])  # Many type the title into a text box.
            title = shapes[0] if len(lines) == 1 and is_title(lines[0]) else None
        if self._slide.has_notes_slide:
            shapes += filter(_has_content, shapes_in(self._slide.notes_slide.element))
        if shapes:
            self._builder.page(self._number)
        if title is not None:
            self._builder.add(Kind.HEADING, " ".join(_lines(title)), 1)
        for shape in shapes:
            if name_of(shape) != "sp":
                self._frame(shape)
            elif shape is not title:
                self._text(shape)
        return bool(shapes)

    def _note(self, what: str) -> None:
        self._builder.notes.append(f"{what} on slide {self._number}")

    def _text(self, shape: Any) -> None:
        on_slide = shape.getroottree().getroot() is self._slide.element
        bulleted = on_slide and role_of(shape) in ("body", "obj")
        counts: dict[int, int] = {}
        for paragraph in shape.iterfind("{*}txBody/{*}p"):
            if not (text := _line(paragraph)):
                continue
            style = paragraph.find("{*}pPr")
            depth = 1 + (0 if style is None else int(style.get("lvl", 0)))
            marks = {name_of(mark): mark for mark in (() if style is None else style)}
            numbered = marks.get("buAutoNum")
            counts = {n: c for n, c in counts.items() if n < depth + (numbered is not None)}
            if numbered is not None:
                counts[depth] = counts.get(depth, int(numbered.get("startAt", 1)) - 1) + 1
                text = _label(counts[depth], numbered.get("type", "")) + text
            if numbered is not None or "buChar" in marks or (bulleted and "buNone" not in marks):
                self._builder.add(Kind.ITEM, text, depth)
            else:
                self._builder.add(Kind.PARAGRAPH, text)

    def _frame(self, frame: Any) -> None:
        for content in frame.iterfind("{*}graphic/{*}graphicData/*"):
            key = content.get(f"{_RELATIONSHIP}id") or content.get(f"{_RELATIONSHIP}dm")
            if name_of(content) == "tbl":
                self._builder.table(list(_cells(content)))
            elif name_of(content) not in ("chart", "relIds"):
                self._note("an embedded object")
            elif (part := self._slide.part.related_part(key)) not in self._seen:
                self._seen.add(part)
                root = parse_xml(part.blob)
                for line in _lines(root):
                    self._builder.add(Kind.PARAGRAPH, line)
                self._builder.table(list(chart_cells(root)))
                if has_hidden_series(root):
                    self._note("a chart's hidden series")


def _has_content(shape: Any) -> bool:
    return name_of(shape) != "sp" or (role_of(shape) not in _FURNITURE and bool(_lines(shape)))


def _lines(element: Any) -> list[str]:
    return list(filter(None, map(_line, element.iterfind(".//{*}p"))))


def _line(paragraph: Any) -> str:
    return on_one_line(_runs(paragraph, Place.LINE)).strip()


def _runs(parent: Any, place: Place) -> Iterator[Run]:
    crossed, fonts = False, {}
    for element in parent:
        name = name_of(element)
        if name == "rPr":
            if shift := element.get("baseline", "0").strip("0%."):
                place = Place.BELOW if shift.startswith("-") else Place.ABOVE
            crossed = element.get("strike", "noStrike") != "noStrike"
            fonts = {name_of(one): one.get("typeface") for one in element}
        elif name == "t":
            text = _drawn(element.text or "", fonts)
            yield struck(text, place) if crossed else (text, place)
        elif name == "br":
            yield " ", Place.LINE
        elif name == "f":
            yield fraction(*(_line(element.find("{*}" + half)) for half in ("num", "den")))
        elif name != "Fallback":
            yield from _runs(element, _PLACES.get(name, place))


def _drawn(text: str, fonts: dict[str, str | None]) -> str:
    """A run has one font for letters, and may have another for private codes."""
    if symbols := fonts.get("sym"):
        text = "".join(as_drawn(one, symbols) if one >= "\uf000" else one for one in text)
    return as_drawn(text, fonts.get("latin"))


def _label(number: int, scheme: str) -> str:
    first = next((first for name, first in _SERIES.items() if scheme.startswith(name)), "1")
    form = next((form for name, form in _BRACKETS.items() if scheme.endswith(name)), "{}. ")
    return form.format(spell(number, first))


def _cells(table: Any) -> Iterator[Cell]:
    rows = table.findall("{*}tr")
    for number, row in enumerate(rows):
        cells = row.findall("{*}tc")
        for column, cell in enumerate(cells):
            if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
                tall = min(int(cell.get("rowSpan", 1)), len(rows) - number)
                wide = min(int(cell.get("gridSpan", 1)), len(cells) - column)
                yield Cell(" ".join(_lines(cell)), number, column, max(tall, 1), max(wide, 1))
