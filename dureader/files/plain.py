"""The blocks of plain text, in place: paragraphs, typed tables and Markdown's marks."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from dureader.documents import Block, Kind
from dureader.files.builder import BOLD
from dureader.files.labels import is_title, label_of
from dureader.files.lines import wraps
from dureader.files.tables.in_place import table_blocks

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
    opens = True
    for gap, group in groupby(_with_gaps(text, lines), itemgetter(1)):
        run = [line for line, _ in group]
        if gap and (blocks := _table(text, run, gap)):
            yield from blocks
            opens = False
            continue
        for filled, stanza in groupby(run, lambda line: bool(line.text)):
            if filled:
                yield from _prose(text, list(stanza), opens)
            opens = not filled


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end].rstrip()
    return start + len(piece) - len(piece.lstrip()), start + len(piece)


def _with_gaps(text: str, lines: Iterator[_Line]) -> Iterator[tuple[_Line, re.Pattern[str] | None]]:
    """Each line with what parts its cells, if it may be a table's row."""
    above = 0  # How many tabs the row above has.
    for line, following in pairwise(chain(lines, [_Line("", 0, 0)])):
        gap = None
        if "|" in line.text or line.text.startswith(("+-", "+=")):
            gap = _PIPE
        elif "\t" in line.text or (line.text and text[line.end - 1] == "\t"):
            gap = _TAB
        elif above and _stays_in_table(text, line, following, above):
            yield line, _TAB
            continue
        above = text.count("\t", line.start, line.end) if gap is _TAB else 0
        yield line, gap


def _stays_in_table(text: str, line: _Line, following: _Line, tabs: int) -> bool:
    """Whether a line of at most one cell is a row: by its tabs, or as a section between rows."""
    if text.count("\t", line.start, line.end) == tabs and (tabs > 1 or not line.text):
        return True
    goes_on = "\t" in following.text and text.count("\t", following.start, following.end) == tabs
    return goes_on and bool(line.text) and is_title(line.text) and not label_of(line.text)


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
        return table_blocks(text, chain(*rows))
    [(columns, agreeing)] = Counter(map(len, rows)).most_common(1)
    if columns < 2 or agreeing < max(2, 0.6 * len(rows)):
        return []
    if gap is _PIPE and lines[0].text[0] != "|":  # Commands and menus have pipes too.
        longest = max(cell.end - cell.start for row in rows for cell in row)
        if agreeing * columns < 6 or longest > _LONGEST_BARE_CELL:
            return []
    filled = [sum(cell.end > cell.start for cell in row) for row in rows]
    if gap is _TAB and sum(count > 1 for count in filled) < 2:
        return []
    if gap is _TAB and max(filled) == 2 and all(label_of(line.text) for line in lines):
        return []  # A list, with a tab after each number.
    return table_blocks(text, chain(*rows))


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
