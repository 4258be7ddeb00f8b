"""The last pass over every format: what numbering, bold type and questions say of the structure.

A line taken for a heading can no longer be an answer, so its looks alone never decide: it must be
one of a series, and have text under it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from dureader.documents import Block, Document, Kind
from dureader.files.builder import BOLD
from dureader.files.contents import contents
from dureader.files.faq import faq_entries
from dureader.files.labels import Label, Style, follows, is_question, is_title, label_of
from dureader.files.steps import in_procedures, numbered_lists
from dureader.files.subjects import RUNNING_HEAD

_ANSWER_MARK = re.compile(r"(?<=[\s？?。])(?:答案?|A)[:：]")
_AFTER_NUMBER = re.compile(r"$|[\s:：、.．【\[(（*]")
_PROSE = (Kind.HEADING, Kind.PARAGRAPH, Kind.ITEM)
_QUANTITIES = (Style.BARE, Style.DOTTED)
_LONGEST_LINE, _LONGEST_BARE_QUESTION = 300, 50


@dataclass(slots=True)
class _Line:
    """A block outside any table, or a table with what it holds."""

    block: Block
    text: str = ""
    label: Label | None = None
    inside: Sequence[Block] = ()
    heading: Style | None = None
    """Why it is taken for a heading, if the format did not say so."""
    article: int = 0
    """The depth of the article that it opens, from 1."""
    in_procedure: bool = False

    @property
    def style(self) -> Style | None:
        return self.label.style if self.label else None

    @property
    def numbers(self) -> tuple[int, ...]:
        return self.label.numbers if self.label else ()

    @property
    def rest(self) -> str:
        return self.text[self.label.length :] if self.label else self.text

    @property
    def is_paragraph(self) -> bool:
        return self.block.kind == Kind.PARAGRAPH

    @property
    def is_bold(self) -> bool:
        return self.is_paragraph and self.block.level == BOLD

    @property
    def is_heading(self) -> bool:
        return self.heading is not None or self.block.kind == Kind.HEADING


def outlined(document: Document) -> Document:
    """The document with its articles, numbered items and unmarked headings, and no contents."""
    lines = list(_lines(document))
    if pointers := contents([line.text for line in lines]):
        lines = [line for number, line in enumerate(lines) if number not in pointers]
    _find_articles(lines)
    for number in in_procedures([line.text for line in lines]):
        lines[number].in_procedure = True
    levels = [line.block.level for line in lines if line.block.kind == Kind.HEADING]
    marked = len(levels) - levels.count(RUNNING_HEAD) > 1  # One is just a title.
    starts = [n for n, line in enumerate(lines) if n == 0 or line.block.kind == Kind.HEADING]
    for start, stop in pairwise([*starts, len(lines)]):
        section = lines[start:stop]
        _find_questions(section)
        _find_numbered_headings(document.text, section, marked)
        if not marked:
            _find_bold_headings(section)
    _settle(lines)
    for line in lines if RUNNING_HEAD in levels else ():
        if line.block.kind == Kind.HEADING:
            line.block = line.block._replace(level=line.block.level + 1)
    return replace(document, blocks=tuple(_with_articles(lines)))


def _lines(document: Document) -> Iterator[_Line]:
    text, blocks = document.text, document.blocks

    def line(block: Block, heading: Style | None = None) -> _Line:
        words = text[block.start : min(block.end, block.start + _LONGEST_LINE)]
        return _Line(block, words, label_of(words), heading=heading)

    outer = [n for n, block in enumerate(blocks) if block.kind not in (Kind.ROW, Kind.CELL)]
    for number, stop in pairwise([*outer, len(blocks)]):
        block = blocks[number]
        if block.kind in _PROSE:
            whole = line(block)
            asks = whole.style == Style.QUESTION and whole.is_paragraph
            if asks and (mark := _ANSWER_MARK.search(whole.text)):
                end = block.start + len(whole.text[: mark.start()].rstrip())
                yield line(block._replace(end=end))
                whole = line(block._replace(start=block.start + mark.start()))
            yield whole
        elif block.kind == Kind.TABLE and (entries := faq_entries(text, blocks[number:stop])):
            for entry in entries:
                for cell, style in zip(entry, (Style.QUESTION, None), strict=True):
                    if cell.end > cell.start:
                        yield line(Block(Kind.PARAGRAPH, cell.start, cell.end), style)
        elif block.kind != Kind.ARTICLE:
            yield _Line(block, inside=blocks[number + 1 : stop])


def _find_articles(lines: list[_Line]) -> None:
    """Marks articles. 第十条规定… may cite one and 2.5寸 is a size, so those need a series."""
    for style in (Style.ARTICLE, Style.DOTTED):
        numbered = [line for line in lines if line.style == style]
        for line, following in pairwise(numbered):
            counts = style == Style.ARTICLE or line.article or line.numbers[-1] == 1
            if (counts or line.rest[:1].isspace()) and follows(line.numbers, following.numbers):
                line.article = following.article = 1
        for line in numbered:
            sure = line.is_heading or style == Style.ARTICLE
            if line.article or (sure and _AFTER_NUMBER.match(line.rest)):
                line.article = 1 if style == Style.ARTICLE else len(line.numbers)


def _find_questions(section: list[_Line]) -> None:
    unsure = []
    for number, (line, following) in enumerate(pairwise(section)):
        if line.is_heading or line.article or following.style == Style.QUESTION:
            continue
        if line.style == Style.QUESTION and len(line.text) < _LONGEST_LINE:
            line.heading = Style.QUESTION
        elif is_question(line.text) and not is_question(following.text):
            is_item = line.block.kind == following.block.kind == Kind.ITEM
            before = section[number - 1] if number else None
            if line.is_bold:
                line.heading = Style.QUESTION
            elif before and not before.is_heading and is_question(before.text):
                continue  # The last of a list of questions.
            elif not (is_item and following.block.level <= line.block.level):
                unsure.append(line)
    # In a FAQ the questions come thick. In an essay they are rhetoric.
    unsure = [line for line in unsure if len(line.text) <= _LONGEST_BARE_QUESTION]
    opens = unsure and unsure[0] is section[0] and is_title(unsure[0].text)
    if opens or len(unsure) >= max(2, len(section) / 8):
        for line in unsure:
            line.heading = Style.QUESTION


def _find_numbered_headings(text: str, section: list[_Line], marked: bool) -> None:
    """With `marked` headings in the file, only chapters are looked for."""
    runs: list[list[tuple[_Line, bool]]] = []
    latest: dict[Style, list[tuple[_Line, bool]]] = {}
    for line, following in pairwise([*section, None]):
        assert line
        if line.style is None or not line.is_paragraph or line.is_heading or line.in_procedure:
            continue
        heads = following is not None and is_title(line.rest.strip(" :：、"))
        if line.style <= Style.SECTION:
            line.heading = line.style if heads else None
        elif marked or line.style > Style.DOTTED or line.style == Style.ARTICLE:
            continue
        elif line.style == Style.DOTTED:
            if following and heads and line.article and line.rest.strip():
                deeper = not following.article or following.article > line.article
                line.heading = Style.DOTTED if deeper else None
        else:
            if following and heads and line.style >= Style.ARABIC:  # Otherwise, steps.
                divided = following.article > 1 and following.numbers[0] == line.numbers[0]
                if divided:
                    line.heading = Style.ARABIC
                heads = divided or (line.style == Style.ARABIC and _stands_out(text, line))
            run = latest.get(line.style)
            if not run or not follows(run[-1][0].numbers, line.numbers):
                run = latest[line.style] = []
                runs.append(run)
            run.append((line, heads and following is not None and following.style != line.style))
    for run in runs:
        _judge(run)


def _judge(run: list[tuple[_Line, bool]]) -> None:
    """Makes a series of numbered lines headings if most of them look like one."""
    proven = any(line.heading is not None for line, _ in run)
    if proven or sum(heads for _, heads in run) >= max(2, 0.75 * len(run)):
        for line, heads in run:
            if line.style and (heads or (proven and is_title(line.rest))):
                line.heading = min(line.style, Style.ARABIC)


def _stands_out(text: str, line: _Line) -> bool:
    start = line.block.start
    before = text[max(start - 4, 0) : start].replace("\r\n", "\n")
    apart = not before or before.endswith(("\n\n", "\r\r"))
    return line.is_bold or (apart and len(line.rest) <= 12 and line.text[-1] not in ":：")


def _find_bold_headings(section: list[_Line]) -> None:
    found = [
        line
        for line, following in pairwise(section)
        if line.is_bold
        and not (line.is_heading or line.article or line.in_procedure)
        and is_title(line.text)
        and (following.is_heading or not following.is_bold)
    ]
    for line in found if len(found) > 1 else ():
        line.heading = Style.BOLD


def _settle(lines: list[_Line]) -> None:
    """Give the new headings and items their kind and depth. They nest under the format's own."""
    base = 0
    headings: list[tuple[Style, int]] = []
    lists: list[Style] = []
    numbered = numbered_lists([line.label for line in lines])
    between = {n for items in numbered for a, b in pairwise(items) for n in range(a + 1, b)}
    for number, (line, following) in enumerate(pairwise([*lines, None])):
        assert line
        kind, start, end, level = line.block[:4]
        if kind == Kind.HEADING and line.style == Style.ARTICLE:
            bare = following is None or following.is_heading
            if line.article and (bare or line.text.endswith(("。", "：", "；"))):
                kind = Kind.PARAGRAPH  # The heading is the article's own text.
        if kind == Kind.HEADING:
            base, headings, lists = level, [], []
        elif line.heading is not None:
            rank = line.heading, line.article
            headings, lists = [*(one for one in headings if one < rank), rank], []
            line.block = Block(Kind.HEADING, start, end, base + len(headings))
        elif kind == Kind.PARAGRAPH:
            style = line.style
            if line.article:
                lists = []
            elif style and Style.CHINESE <= style <= Style.BULLET and style not in _QUANTITIES:
                lists = lists[: lists.index(style) + 1] if style in lists else [*lists, style]
                line.block = Block(Kind.ITEM, start, end, len(lists))
                continue
            elif line.text.endswith(("：", ":")) and number not in between:
                lists = []
            if level:
                line.block = Block(Kind.PARAGRAPH, start, end)
        elif kind == Kind.ITEM and number in between and lists and not line.label:
            line.block = line.block._replace(level=max(level, len(lists) + 1))  # A step's bullet.


def _with_articles(lines: list[_Line]) -> Iterator[Block]:
    """An article runs to the next of its depth or to a heading, and holds its own heading."""
    ends: dict[int, int] = {}
    opened: list[int] = []
    for number, line in enumerate(lines):
        heading = line.block.kind == Kind.HEADING
        while opened and (heading or 0 < line.article <= lines[opened[-1]].article):
            opened.pop()
        if line.article:
            opened.append(number)
        if not heading:
            for holder in opened:
                ends[holder] = line.block.end
    for number, line in enumerate(lines):
        if number in ends:
            yield Block(Kind.ARTICLE, line.block.start, ends[number])
        yield line.block
        yield from line.inside
