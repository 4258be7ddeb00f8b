"""From drawn pages to a document's blocks."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter

from dureader.documents import Kind
from dureader.files.builder import BOLD, Builder
from dureader.files.headings import Look, could_head, heading_levels
from dureader.files.labels import Style, label_of
from dureader.files.layout import furniture, ruled, typeset
from dureader.files.layout.aligned import with_aligned_tables
from dureader.files.layout.grids import Joined
from dureader.files.layout.page import Bookmark, Drawing, Grid, Line, Page
from dureader.files.layout.paragraphs import Flow
from dureader.files.lines import joint
from dureader.files.subjects import RUNNING_HEAD, subjects

_NUMBER_ALONE = re.compile(
    r"(?:chapter|part|appendix|附[录錄]) ?\w{1,3}|第.{1,6}[章节節编篇]", re.I
)
_HEADING_NUMBER = re.compile(
    r"(?:chapter|part|appendix|附[录錄]|第)?[\da-z.、()一二三四五六七八九十百]{0,12}?[章节節编篇条]?"
)
_DEEPEST_LIST = 9


@dataclass
class _Paragraph:
    lines: list[Line]
    is_code: bool = False
    level: int = 0
    """Its depth in the file's outline."""

    def __post_init__(self) -> None:
        self.starts: dict[int, int] = {}
        """Where each page starts in its text."""
        edge = min(line.left for line in self.lines)
        pieces: list[str] = []
        length = 0
        for line in self.lines:
            if self.is_code:
                indent = min(round((line.left - edge) / (0.6 * line.size)), 80)
                gap = "\n" * bool(pieces) + " " * indent
            elif len(pieces) == 1 and _NUMBER_ALONE.fullmatch(pieces[0]):
                gap = " "
            else:
                gap = joint(pieces[-1][-1], line.text[0]) if pieces else ""
            self.starts.setdefault(line.page, length + len(gap) * bool(pieces))
            pieces.append(gap + line.text)
            length += len(pieces[-1])
        self.text = "".join(pieces)

    @property
    def look(self) -> Look:
        first = self.lines[0]
        if self.is_code or (first.bulleted and not self.level):
            return Look()
        return Look(self.text, first.size, all(line.bold for line in self.lines), self.level)


def read_page(drawing: Drawing, number: int) -> Page:
    """Groups a page's glyphs into lines and ruled tables, in the order of drawing."""
    glyphs = typeset.without_repeats(drawing.glyphs)
    across, rows = ruled.joined(drawing.across), typeset.rows_of(glyphs)
    marks = typeset.note_marks(rows)
    rest, tables = ruled.take_tables(glyphs, across, ruled.joined(drawing.down), number, marks)
    order = {glyph: at for at, glyph in enumerate(glyphs)} if tables else {}
    dots = sorted((y, x) for x, y in drawing.dots)
    items: list[tuple[int, Line | Grid]] = [
        (order.get(row[0], 0), typeset.line_of(row, number, marks, dots))
        for row in typeset.mended(typeset.rows_of(rest) if tables else rows)
    ]
    items += [(order[first], grid) for first, grid in tables]
    ordered = [item for _, item in sorted(items, key=lambda pair: pair[0])]
    return Page(number, drawing.top, drawing.bottom, ordered, across, drawing.asides)


def write(pages: list[Page], bookmarks: Sequence[Bookmark], builder: Builder) -> list[str]:
    """Writes the pages' blocks. Returns the names that running heads give the whole document."""
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page.lines if not line.monospaced):
        sizes[round(line.size, 1)] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=10)
    heads = furniture.drop_running_heads(pages, body_size)
    furniture.drop_contents(pages)
    for page in pages:
        columns = [with_aligned_tables(column, page) for column in _columns(page.items)]
        page.items = [item for column in columns for item in _in_reading_order(column)]
        furniture.take_footnotes(page, body_size)
    blocks = list(_blocks(pages, body_size))
    _find_bookmarks([one for one in blocks if isinstance(one, _Paragraph)], bookmarks)
    levels = heading_levels([one.look if isinstance(one, _Paragraph) else Look() for one in blocks])
    names, changes = subjects(heads, (one.text for one in blocks if isinstance(one, _Paragraph)))
    waiting = [(pages[at].number, name) for at, name in reversed(changes.items())]
    asides = [(page.number, text) for page in reversed(pages) for text in reversed(page.asides)]

    def write_asides(before: float) -> None:
        while asides and asides[-1][0] < before:
            page, text = asides.pop()
            builder.page(page)
            builder.add(Kind.PARAGRAPH, text)

    margins: list[float] = []
    for block, level in zip(blocks, levels, strict=True):
        first = block.page if isinstance(block, Joined) else block.lines[0].page
        while waiting and waiting[-1][0] <= first:
            write_asides(first)
            builder.page(first)
            builder.add(Kind.HEADING, waiting.pop()[1], RUNNING_HEAD)
        if isinstance(block, Joined):
            write_asides(block.page)
            builder.table(*block.cells())
            continue
        write_asides(block.lines[-1].page)  # Ahead of a paragraph that turns their page.
        for number, start in block.starts.items():
            builder.page(number, start)
        if block.is_code:
            builder.add(Kind.CODE, block.text)
        elif level:
            margins = []
            builder.add(Kind.HEADING, block.text, level)
        elif depth := _depth(block.lines[0], margins):
            builder.add(Kind.ITEM, block.text, depth)
        else:
            builder.add(Kind.PARAGRAPH, block.text, BOLD * block.look.bold)
    write_asides(float("inf"))
    return names


def _columns(items: list[Line | Grid]) -> list[list[Line | Grid]]:
    """Splits a page where its drawing jumps from the foot of a column of prose to the next top."""
    columns: list[list[Line | Grid]] = [[]]
    last, sentences = None, 0
    for item in items:
        rises = last and sentences > 2 and item.top < columns[-1][-1].bottom - 10 * last.size
        if last and rises and (isinstance(item, Grid) or item.left > last.right):
            columns.append([])
            sentences = 0
        columns[-1].append(item)
        if isinstance(item, Line):
            last, sentences = item, sentences + (item.right - item.left > 11 * item.size)
    return columns


def _in_reading_order(items: list[Line | Grid]) -> list[Line | Grid]:
    """Sorts from the top down, but keeps the order of drawing if items stand side by side."""
    downward = sorted(items, key=attrgetter("top"))
    beside = sum(other.top < one.bottom - 1 for one, other in pairwise(downward))
    return items if beside > 2 else downward


def _blocks(pages: list[Page], body_size: float) -> Iterator[_Paragraph | Joined]:
    flow = Flow([line for page in pages for line in page.lines], body_size)
    items = (item for page in pages for item in page.items)
    for is_text, group in groupby(items, lambda item: isinstance(item, Line)):
        run = list(group)
        if is_text:
            lines = [part for line in run if isinstance(line, Line) for part in _by_weight(line)]
            yield from _with_whole_titles(flow.pieces(lines), body_size)
            continue
        tables: list[Joined] = []
        for grid in run:
            if isinstance(grid, Grid) and not (tables and tables[-1].takes(grid)):
                tables.append(Joined(grid))
        yield from tables


def _by_weight(line: Line) -> Sequence[Line]:
    """Splits a bold heading from a remark at the far end of its line, such as a table's unit."""
    if len(line.parts) == 2 and line.parts[0].bold and not line.parts[1].bold:
        heading, remark = line.parts
        return line.parts if remark.left - heading.right > 6 * line.size else [line]
    return [line]


def _with_whole_titles(
    pieces: Iterator[tuple[list[Line], bool]], body_size: float
) -> Iterator[_Paragraph]:
    """Joins the lines of a large title, and a chapter's number to the name under it."""
    held: list[Line] = []
    for lines, is_code in pieces:
        first = lines[0]
        is_large = not is_code and first.size > 1.15 * body_size and could_head(lines[-1].text)
        if held and is_large and len(held) < 3 and held[-1].page == first.page:
            last = held[-1]
            step = (first.baseline - last.baseline) / last.size
            centred = abs(first.left + first.right - last.left - last.right) < 2 * last.size
            broken = abs(last.size - first.size) < 0.3 and 0 < step < 1.9 and centred
            if not label_of(first.text) and (broken or _NUMBER_ALONE.fullmatch(last.text)):
                held += lines
                continue
        if held:
            yield _Paragraph(held)
        held = lines if is_large else []
        if not is_large:
            yield _Paragraph(lines, is_code)
    if held:
        yield _Paragraph(held)


def _key(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).lower().split())


def _find_bookmarks(paragraphs: list[_Paragraph], bookmarks: Sequence[Bookmark]) -> None:
    """Gives each paragraph that a bookmark names its level. Bookmarks often omit its number."""
    named = defaultdict(list)
    for paragraph in paragraphs:
        if not paragraph.is_code and could_head(paragraph.text):
            key = _key(paragraph.text)
            for cut in range(min(len(key), 16)):
                if _HEADING_NUMBER.fullmatch(key, 0, cut):
                    named[paragraph.lines[0].page, key[cut:]].append(paragraph)
    for found in named.values():  # The largest type, and the first of those, comes last.
        found.reverse()
        found.sort(key=lambda paragraph: paragraph.lines[0].size)
    for title, level, page in bookmarks:
        if found := named[page, _key(title)] or named[page + 1, _key(title)]:
            found.pop().level = level


def _depth(line: Line, margins: list[float]) -> int:
    """An item's depth by its indent, with `margins` those of the lists that are open.

    It is 0 for a paragraph, and for an outermost number, which `outlined` judges.
    """
    label = label_of(line.text)
    numbered = label is not None and label.style in (Style.ARABIC, Style.BRACKETED, Style.LETTER)
    left = line.left + (1.2 * line.size if numbered and not line.bulleted else 0)
    while margins and left < margins[-1] + 0.6 * line.size:
        margins.pop()
    if not (numbered or line.bulleted):
        margins.clear()
        return 0
    margins += [left] * (len(margins) < _DEEPEST_LIST)
    return len(margins) if line.bulleted or len(margins) > 1 else 0
