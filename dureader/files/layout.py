"""Rebuilds paragraphs from a PDF's lines. A PDF does not say which line ends were wraps."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter

from dureader.documents import Pages
from dureader.files.lines import CLAUSE_END, LIST_ITEM, SENTENCE_END, joint

_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:第|page)? ?\d{1,4} ?页?[ ,，/]*(?:(?:共|of)? ?\d{1,4} ?页?)?[-–— ]*", re.IGNORECASE
)
_BULLET = re.compile(r"^[•●○■◆▪◦\uf0a7\uf0b7] ?")
_PROSE = re.compile(r"[，。！？；]|[,.!?;](?: |$)")
_UNBROKEN = re.compile(r"(?:[!-~]+|.)[，。、；：！？）》”」]*")
"""What a typesetter moves to the next line as one piece."""


@dataclass(frozen=True)
class Line:
    """Lengths are in points, and heights are measured up from the foot of the page."""

    text: str
    page: int
    left: float
    right: float
    bottom: float
    size: float
    tabular: bool
    """It has gaps too wide for prose."""
    at_edge: bool
    """It lies in the top or bottom tenth of its page."""


def flow(lines: list[Line]) -> tuple[str, Pages]:
    """The text with one paragraph to a line, and where each page starts in it."""
    pieces: list[str] = []
    pages: dict[int, int] = {}
    length = 0
    for block in _blocks(_without_furniture(lines)):
        for line, wrapped in zip(block, [False, *_wraps(block)], strict=True):
            text = line.text if wrapped else _BULLET.sub("", line.text)
            if not text:
                continue
            gap = "" if not pieces else joint(pieces[-1][-1], text[0]) if wrapped else "\n"
            pages.setdefault(line.page, length + len(gap))
            pieces.append(gap + text)
            length += len(pieces[-1])
    return "".join(pieces), tuple((start, page) for page, start in pages.items())


def _without_furniture(lines: list[Line]) -> list[Line]:
    """Drop page numbers and running heads, which would cut a sentence that turns the page."""
    apart: list[Line] = []
    for _, group in groupby(lines, attrgetter("page")):
        page = sorted(group, key=attrgetter("bottom"))
        for inward in (page, page[::-1]):
            for count, (outer, inner) in enumerate(pairwise(inward[:4]), 1):
                if outer.at_edge and abs(outer.bottom - inner.bottom) > 1.8 * outer.size:
                    apart += inward[:count]
                    break
        if len(page) == 1 and page[0].at_edge and _PAGE_NUMBER.fullmatch(page[0].text):
            apart += page
    running = {line for line in apart if _PAGE_NUMBER.fullmatch(line.text)}
    heads = {line: _running_head(line) for line in apart if not SENTENCE_END.search(line.text)}
    repeats = Counter(heads.values())
    running |= {line for line, head in heads.items() if repeats[head] > 1}
    places = {(line.text, round(line.bottom)) for line in running}
    return [line for line in lines if (line.text, round(line.bottom)) not in places]


def _running_head(line: Line) -> tuple[str, int]:
    """What stays the same from page to page: the height, and the words but for a page number."""
    words = re.sub(rf"第 ?\d+ ?页|\d+ ?/ ?\d+$|^{line.page} | {line.page}$", "", line.text)
    return words, round(line.bottom)


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """Runs of lines in one size with no extra space between them, across pages and columns."""
    steps = Counter(round(_step(*pair), 1) for pair in pairwise(lines) if _step(*pair) > 0.5)
    inside_sentences = Counter(
        round(_step(line, following), 1)
        for line, following in pairwise(lines)
        if _step(line, following) > 0.5
        and _PROSE.search(line.text)
        and not SENTENCE_END.search(line.text)
    )
    leading = next(iter((inside_sentences or steps).most_common(1)), (1.5, 0))[0]
    block: list[Line] = []
    for line in lines:
        if block:
            last = block[-1]
            # Extra space after a finished sentence is a surer sign than in the middle of one.
            room = 1.15 if SENTENCE_END.search(last.text) else 1.6
            resized = abs(last.size - line.size) > 0.2 * last.size
            if resized or last.tabular or line.tabular or _step(last, line) > room * leading:
                yield block
                block = []
        block.append(line)
    if block:
        yield block


def _step(line: Line, following: Line) -> float:
    """The drop to the next line, in font sizes. It is not positive at a new page or column."""
    return (line.bottom - following.bottom) / line.size if line.page == following.page else 0


def _wraps(block: list[Line]) -> list[bool]:
    """For each line of a block but the last, whether its paragraph goes on."""
    if not any(_PROSE.search(line.text) for line in block):  # Headings, or a bare list.
        return [False] * (len(block) - 1)
    columns = [[block[0]]]
    for line, following in pairwise(block):
        if _step(line, following) <= 0:
            columns.append([])
        columns[-1].append(following)
    spans: list[tuple[float, float]] = []  # Each line's ends, from its column's left edge.
    for column in columns:
        edge = min(line.left for line in column)
        spans += [(line.left - edge, line.right - edge) for line in column]
    width = max(max(right for _, right in spans), 10 * block[0].size)
    # If only finished sentences reach the widest point, it is no margin, just the longest line.
    has_margin = any(
        right > 0.9 * width and not SENTENCE_END.search(line.text)
        for line, (_, right) in zip(block, spans, strict=True)
    )
    wraps = []
    for (line, following), ((left, right), (next_left, _)) in zip(
        pairwise(block), pairwise(spans), strict=True
    ):
        piece = _UNBROKEN.match(following.text)
        needed = len(piece[0] if piece else "") * line.size * (0.55 if following.text < "~" else 1)
        full = right + needed > width + 0.1 * line.size
        indented = next_left > left + 0.8 * line.size and not LIST_ITEM.match(line.text)
        if SENTENCE_END.search(line.text) and not re.search(r"\d[.:]$", line.text):
            wrapped = has_margin and full and not indented and not LIST_ITEM.match(following.text)
            wrapped = wrapped or following.text[0] in "”’」』）"
        elif LIST_ITEM.match(following.text):
            wrapped = False
        else:
            enough = 0.5 if _PROSE.search(line.text) else 0.7
            wrapped = full or right > enough * width or bool(CLAUSE_END.search(line.text))
        wraps.append(wrapped)
    return wraps
