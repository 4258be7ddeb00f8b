"""The blocks of plain text, in place: paragraphs, typed tables and Markdown's marks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from dureader.documents import Block, Kind
from dureader.files.builder import BOLD
from dureader.files.labels import is_title, label_of
from dureader.files.lines import wraps

_LINE = re.compile(r"([^\n\r\v\f\x85\u2028\u2029]*+)(?:\r\n|.|\Z)", re.DOTALL)
_RULE = re.compile(r"[-=_*~─━═+|: ]{3,}|:::+ ?[\w-]*|\[(?:TOC|toc)\]", re.ASCII)
_TABLE_RULE = re.compile(r"(?=.*[|+])(?=.*[-=])[-=+|: ]+")
_HASHES = re.compile(r"(#{1,6})[ \t\u3000]+(?=\S)")
_HEADING_END = re.compile(r"\s#+$|\{#[^{}]*\}$")
_BOLD = re.compile(r"\*\*[^*]+\*\*")
_TAB, _PIPE = re.compile(r"\t"), re.compile(r"(?<!\\)\|")
_LONGEST_HEADING, _LONGEST_BARE_CELL = 100, 60


class _Line(NamedTuple):
    """`start` and `end` include the white space that `text` is stripped of."""

    text: str
    start: int
    end: int


def plain_blocks(text: str, start: int, end: int) -> Iterator[Block]:
    start += text.startswith("\ufeff", start, end)
    lines = (_Line(one[1].strip(), *one.span(1)) for one in _LINE.finditer(text, start, end))
    for filled, stanza in groupby(lines, lambda line: bool(line.text)):
        opens = True
        for gap, group in groupby(stanza, _cell_gap) if filled else ():
            run = list(group)
            yield from (gap and _table(text, run, gap)) or _prose(text, run, opens)
            opens = False


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end].rstrip()
    return start + len(piece) - len(piece.lstrip()), start + len(piece)


def table_blocks(rows: Sequence[Sequence[Block]]) -> list[Block]:
    """A table of these cells, without the rows that have no text."""
    inside: list[Block] = []
    for row in rows:
        if any(cell.end > cell.start for cell in row):
            inside += [Block(Kind.ROW, row[0].start, row[-1].end, row=row[0].row), *row]
    if not inside:
        return []
    height = max(cell.row + cell.rows for cell in inside)
    width = max(cell.column + cell.columns for cell in inside)
    return [Block(Kind.TABLE, inside[0].start, inside[-1].end, rows=height, columns=width), *inside]


def _cell_gap(line: _Line) -> re.Pattern[str] | None:
    if "|" in line.text or line.text.startswith(("+-", "+=")):
        return _PIPE
    return _TAB if "\t" in line.text else None


def _table(text: str, lines: list[_Line], gap: re.Pattern[str]) -> list[Block]:
    """No blocks unless the lines agree on their columns, or a rule says that they are a table."""
    ruled = [n for n, line in enumerate(lines) if _TABLE_RULE.fullmatch(line.text)]
    headed = ruled[:1] == [1]
    if headed:  # Further down, dashes are values.
        lines = [lines[0], *lines[2:]]
    elif ruled:
        lines = [line for line in lines if not _TABLE_RULE.fullmatch(line.text)]
    rows: list[list[Block]] = []
    for number, line in enumerate(lines):
        cuts = [found.start() for found in gap.finditer(text, line.start, line.end)]
        edges = zip([line.start - 1, *cuts], [*cuts, line.end], strict=True)
        spans = [trimmed(text, left + 1, right) for left, right in edges]
        if gap is _PIPE:
            closed = line.text.endswith("|") and not line.text.endswith("\\|")
            spans = spans[line.text.startswith("|") : len(spans) - closed]
        label = int(headed and number == 0)
        rows.append([Block(Kind.CELL, *span, label, number, n) for n, span in enumerate(spans)])
    if ruled:
        return table_blocks(rows)
    [(columns, agreeing)] = Counter(map(len, rows)).most_common(1)
    if columns < 2 or agreeing < max(2, 0.6 * len(rows)):
        return []
    if gap is _PIPE and lines[0].text[0] != "|":  # Commands and menus have pipes too.
        longest = max(cell.end - cell.start for row in rows for cell in row)
        if agreeing * columns < 6 or longest > _LONGEST_BARE_CELL:
            return []
    filled = [sum(cell.end > cell.start for cell in row) for row in rows]
    if gap is _TAB and max(filled) == 2 and all(label_of(line.text) for line in lines):
        return []  # A list, with a tab after each number.
    return table_blocks(rows)


def _prose(text: str, lines: list[_Line], opens: bool) -> Iterator[Block]:
    """`opens` says that an empty line, or nothing, comes before these lines."""
    texts = [line.text for line in lines]
    wrapped = wraps(texts) if len(lines) > 1 else []
    paragraph: Block | None = None
    for number, line in enumerate(lines):
        start = text.index(line.text[0], line.start)
        block: Block | None = Block(Kind.PARAGRAPH, start, start + len(line.text))
        if _RULE.fullmatch(line.text):
            block = None
        elif line.text[0] in "#*":
            block = _marked(text, line.text, start, alone=opens and len(lines) == 1)
        elif opens and number < 2 and (level := _underlined(texts, number)):
            block = Block(Kind.HEADING, start, start + len(line.text), level)
        if paragraph and block and block.kind == Kind.PARAGRAPH and wrapped[number - 1]:
            paragraph = Block(Kind.PARAGRAPH, paragraph.start, start + len(line.text))
            continue
        if paragraph:
            yield paragraph
        paragraph = block if block and block.kind == Kind.PARAGRAPH else None
        if block and not paragraph:
            yield block
    if paragraph:
        yield paragraph


def _underlined(lines: list[str], number: int) -> int:
    """The level of a heading that is ruled below, or above and below. Otherwise 0."""
    if number + 1 == len(lines) or (number and lines[0] != lines[2]):
        return 0
    rule = lines[number + 1]
    if len(rule) < 3 or rule[0] not in "=-" or rule.strip(rule[0]) or not is_title(lines[number]):
        return 0
    return 1 if rule[0] == "=" else 2


def _marked(text: str, line: str, start: int, alone: bool) -> Block:
    end = start + len(line)
    if _BOLD.fullmatch(line):
        return Block(Kind.PARAGRAPH, start + 2, end - 2, BOLD)
    hashes = _HASHES.match(line) if len(line) <= _LONGEST_HEADING else None
    # One hash before English, among other lines, is more often a shell's prompt or comment.
    if hashes and (alone or len(hashes[1]) > 1 or not line[hashes.end()].islower()):
        tail = _HEADING_END.search(line, hashes.end() + 1)
        span = trimmed(text, start + hashes.end(), start + tail.start() if tail else end)
        return Block(Kind.HEADING, *span, len(hashes[1]))
    return Block(Kind.PARAGRAPH, start, end)
