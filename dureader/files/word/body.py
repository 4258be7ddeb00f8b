"""The body of a Word document in reading order, as headings, items, code and tables."""

import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any, NamedTuple

from dureader.documents import Document, Kind
from dureader.files.archives import office_archive
from dureader.files.builder import BOLD, Builder, Cell
from dureader.files.charts import chart_cells, has_hidden_series
from dureader.files.headings import Look, could_head, heading_levels
from dureader.files.labels import Style, label_of
from dureader.files.limits import Limits
from dureader.files.subjects import COUNTED_PAGE, RUNNING_HEAD, subjects, with_names
from dureader.files.tables.labelling import flattened
from dureader.files.word.inline import Inline
from dureader.files.word.numbering import Numbering
from dureader.files.word.parts import Parts, W, is_on, name_of, number, value, within
from dureader.files.word.styles import Styles

_CONTENTS_STYLE = re.compile(r"toc ?(?:\d|heading|标题)|目[录錄] ?\d|table of figures")
_CODE_STYLE = re.compile(r"\bcode\b|preformatted|verbatim|代码|代碼|预设格式")
_LIST_STYLE = re.compile(r"list (?:bullet|number) ([2-5])")
_TITLE_STYLES = ("title", "标题", "標題")
_TITLE_SIZE = 1000
_MAX_COLUMNS, _MOST_HEADER_WORDS = 1000, 6


class _Block(NamedTuple):
    kind: Kind
    look: Look
    depth: int = 0
    cells: tuple[Cell, ...] = ()
    section: int = 0


def read_word(data: bytes, limits: Limits, name: str = "") -> Document:
    """`name` is its title, before which the names in its page headers are put."""
    builder = Builder(limits)
    with office_archive(data, limits, "Word", ".docx") as archive:
        parts = Parts(archive)
        body = _Body(parts, builder)
        blocks = list(body.read(parts.body))
        heads = list(body.heads())
        if len(parts.related("comments")):
            builder.notes.append("comments")
    names, changes = subjects(heads, (block.look.text for block in blocks))
    blocks = list(_with_subjects(blocks, changes))
    looks = [block.look if block.kind == Kind.PARAGRAPH else Look() for block in blocks]
    for is_code, group in groupby(
        zip(blocks, heading_levels(looks), strict=True), lambda pair: pair[0].kind == Kind.CODE
    ):
        if is_code:
            builder.add(Kind.CODE, "\n".join(block.look.text for block, _ in group).strip("\n"))
            continue
        for (kind, look, depth, cells, _), level in group:
            if cells:
                builder.table(cells)
            elif level or kind == Kind.HEADING:
                builder.add(Kind.HEADING, look.text, level or RUNNING_HEAD)
            else:
                builder.add(kind, look.text, depth if kind == Kind.ITEM else BOLD * look.bold)
    return builder.document(with_names(name, names) or None)


def _with_subjects(blocks: list[_Block], changes: dict[int, str]) -> Iterator[_Block]:
    """Puts a heading before each of Word's sections whose page header names a new subject."""
    for section, group in groupby(blocks, lambda block: block.section):
        if subject := changes.pop(section, None):
            yield _Block(Kind.HEADING, Look(subject))
        yield from group


class _Body:
    def __init__(self, parts: Parts, builder: Builder) -> None:
        self._builder, self._parts = builder, parts
        self._sections: list[Any] = []
        """The settings of each section that has ended. They stand in its last paragraph."""
        self._styles = Styles(parts.related("styles"))
        self._numbering = Numbering(parts.related("numbering"), self._styles)
        self._notes = {
            (f"{kind}Reference", note.get(f"{W}id")): note
            for kind in ("footnote", "endnote")
            for note in parts.related(f"{kind}s")
        }
        self._marks: dict[Any, str] = {}
        self._cited: list[Any] = []
        self._charts: set[Any] = set()
        self._characters = self._paragraphs = 0

    def read(self, body: Any) -> Iterator[_Block]:
        """A note follows the paragraph that cites it, but does not cut a list or an article."""
        waiting: list[Any] = []
        for block in self._blocks(body):
            if waiting and block.kind == Kind.PARAGRAPH:
                label = label_of(block.look.text)
                if not label or label.style <= Style.ARTICLE or block.look.level:
                    yield from map(self._note, waiting)
                    waiting = []
            yield block._replace(section=len(self._sections))
            waiting += self._cited
            self._cited = []
        yield from map(self._note, waiting + self._cited)

    def heads(self) -> Iterator[list[str]]:
        """The words in each section's page header. A section with none keeps the one before."""
        known: dict[Any, list[str]] = {}
        words: list[str] = []
        for section in (*self._sections, *self._parts.body.iterchildren(f"{W}sectPr")):
            for reference in section.iterchildren(f"{W}headerReference"):
                if reference.get(f"{W}type", "default") == "default":
                    header = self._parts.linked(reference)
                    if header not in known:
                        known[header] = list(islice(self._words(header), _MOST_HEADER_WORDS))
                    words = known[header]
            yield words

    def _words(self, header: Any) -> Iterator[str]:
        for paragraph in within(header, "p"):
            text = COUNTED_PAGE.sub("", Inline(paragraph, self._styles, lambda _: "", []).text)
            yield from filter(None, map(str.strip, re.split(r"[\t\n]|\s\s", text)))

    def _cite(self, reference: Any) -> str:
        note = self._notes.get((name_of(reference), reference.get(f"{W}id")))
        if note is not None and note not in self._marks:
            self._marks[note] = str(len(self._marks) + 1)
            self._cited.append(note)
        return self._marks.get(note, "")

    def _note(self, note: Any) -> _Block:
        text = f"[{self._marks[note]}] {_flat(list(self._blocks(note)))}"
        return _Block(Kind.PARAGRAPH, Look(text))

    def _blocks(self, parent: Any) -> Iterator[_Block]:
        for element in within(parent, "p", "tbl", "altChunk"):
            if name_of(element) == "p":
                yield from self._paragraph(element)
                self._sections += element.iterfind(f"{W}pPr/{W}sectPr")
            elif name_of(element) == "tbl":
                yield from self._table(element)
            else:
                self._builder.notes.append("an embedded document (Word merges it when it saves)")

    def _paragraph(self, element: Any) -> Iterator[_Block]:
        inline = Inline(element, self._styles, self._cite, self._builder.notes)
        settings, text = inline.settings, inline.text
        self._characters += len(text.strip())
        self._paragraphs += 1 + text.count("\n")
        self._builder.limits.check_text(self._characters, self._paragraphs)
        style = settings.get("name", "")
        deleted = not text and value(element, "pPr", "rPr", "del") is not None
        label, depth = ("", 0) if deleted else self._numbering.count(settings)
        listed = inline.points_to_a_heading and text.rstrip()[-1:].isdigit()
        is_code = _CODE_STYLE.search(style) or (inline.monospaced and _is_program(text))
        if (listed or _CONTENTS_STYLE.fullmatch(style)) and "。" not in text:
            pass
        elif is_code and not depth:
            yield _Block(Kind.CODE, Look(text.rstrip()))
        elif lines := [" ".join(line.split()) for line in text.split("\n") if line.strip()]:
            lines[0] = label + lines[0]
            level = (number(settings.get("outlineLvl"), 9) + 1) % 10
            if (level or style in _TITLE_STYLES) and could_head(" ".join(lines)):
                size = _TITLE_SIZE if style in _TITLE_STYLES else inline.size
                level *= style not in _TITLE_STYLES
                yield _Block(Kind.PARAGRAPH, Look(" ".join(lines), size, inline.bold, level))
            else:
                if depth and (deeper := _LIST_STYLE.fullmatch(style)):
                    depth = max(depth, int(deeper[1]))
                for later, line in enumerate(lines):
                    kind = Kind.ITEM if _is_item(label, depth) else Kind.PARAGRAPH
                    yield _Block(kind, Look(line, inline.size, inline.bold), depth + bool(later))
        for box in inline.boxes:
            yield from self._blocks(box)
        for chart in map(self._parts.linked, inline.charts):
            if chart not in self._charts:
                self._charts.add(chart)
                yield from self._chart(chart)

    def _chart(self, chart: Any) -> Iterator[_Block]:
        if cells := tuple(chart_cells(chart)):
            title = "".join(t.text or "" for t in chart.iterfind("{*}chart/{*}title//{*}t"))
            yield _Block(Kind.PARAGRAPH, Look(title))
            yield _Block(Kind.TABLE, Look(), cells=cells)
        if not cells or has_hidden_series(chart):
            self._builder.notes.append("a chart's hidden series" if cells else "charts")

    def _table(self, table: Any) -> Iterator[_Block]:
        rows = [row for row in within(table, "tr") if value(row, "trPr", "del") is None]
        contents = [[(cell, list(self._blocks(cell))) for cell in within(r, "tc")] for r in rows]
        if all(len(row) < 2 for row in contents):  # A frame around text.
            yield from (block for row in contents for _, blocks in row for block in blocks)
            return
        bold = [all(b.look.bold for _, blocks in row for b in blocks) for row in contents]
        cells: list[Cell] = []
        above: dict[int, int] = {}
        for place, (row, content) in enumerate(zip(rows, contents, strict=True)):
            is_head = is_on(value(row, "trPr", "tblHeader")) and place < 3
            is_head &= not is_on(value(rows[-1], "trPr", "tblHeader"))
            is_head |= place == 0 and bold[0] and not all(bold)
            column, reaching = min(number(value(row, "trPr", "gridBefore")), _MAX_COLUMNS), {}
            for cell, blocks in content:
                wide = min(number(value(cell, "tcPr", "gridSpan")) or 1, _MAX_COLUMNS)
                text = _flat(blocks)
                goes_down, goes_on = (
                    value(cell, "tcPr", way) in ("", "continue") for way in ("vMerge", "hMerge")
                )
                if goes_down and column in above and text in ("", cells[above[column]].text):
                    at = reaching[column] = above[column]
                    cells[at] = cells[at]._replace(rows=place + 1 - cells[at].row)
                elif goes_on and not text and reaching:
                    at = next(reversed(reaching.values()))
                    cells[at] = cells[at]._replace(columns=column + wide - cells[at].column)
                else:
                    reaching[column] = len(cells)
                    cells.append(Cell(text, place, column, 1, wide, is_head))
                column += wide
            above = reaching
        yield _Block(Kind.TABLE, Look(), cells=tuple(cells))


def _is_item(label: str, depth: int) -> bool:
    """Numbers that may open an article or a heading are left for `outlined` to judge."""
    found = label_of(label)
    if not (found and depth):
        return bool(depth)
    return depth > 1 and found.style >= Style.ARABIC and found.style != Style.DOTTED


def _is_program(text: str) -> bool:
    """Chinese prose often has a typewriter's font for the Latin letters that it lacks."""
    return bool(text.strip()) and (text.isascii() or bool(re.search(r"[#=\"'{<]|//|--", text)))


def _flat(blocks: list[_Block]) -> str:
    """The text of a cell or a note."""
    return " ".join(filter(None, (block.look.text or flattened(block.cells) for block in blocks)))
