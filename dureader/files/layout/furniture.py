"""Takes out of the flow what would cut it: running heads, contents and footnotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter

from dureader.files.layout.grids import text_of
from dureader.files.layout.page import Grid, Line, Page
from dureader.files.lines import SENTENCE_END
from dureader.files.subjects import COUNTED_PAGE

_PAGE_NUMBER = re.compile(
    r"[-–—－· ]{0,4}(?:(?:第|[Pp]age)? ?\d{1,4} ?[页頁]?[ ,，/]{0,3}"
    r"(?:(?:共|of|/) ?\d{1,4} ?[页頁]?)?|[ivx]{1,5}|[IVX]{1,5})[-–—－· ]{0,4}"
)
_ENTRY = re.compile(
    r"(?P<leader>(?:[.．·…⋯_-] ?){3}|…)? ?[(（]?(?P<page>\d{1,4}|[ivx]{1,5})[)）]?$"
)
_CONTENTS = re.compile(r"目[录錄次]|(?:tableof)?contents", re.IGNORECASE)
_NOTE = re.compile(r"\[\w{1,3}\]|[①-⑳*†]|\d{1,2} ?[^\d.、)）]")
_HEAD_ZONE, _NUMBER_ZONE = 0.115, 0.2


def drop_running_heads(pages: list[Page], body_size: float) -> list[list[str]]:
    """Takes running heads and page numbers off the pages. Returns the words over each page.

    A table that heads every page is kept once, for what it says.
    """
    edges = [(page, line) for page in pages for line in _at_the_edges(page)]
    outer = [line for page, line in edges if _depth(page, line) < _HEAD_ZONE]
    heads = {line: _unnumbered(line) for line in outer if not SENTENCE_END.search(line.text)}
    repeats = Counter(heads.values())
    running = _page_numbers([line for _, line in edges])
    running.update(
        line for line in outer if line.parts and COUNTED_PAGE.fullmatch(line.parts[-1].text)
    )
    # A slide's title may come again, but is large.
    running.update(
        line for line in heads if repeats[heads[line]] > 1 and line.size < 1.3 * body_size
    )
    heights = defaultdict(list)
    for line in outer:
        heights[round(line.baseline)].append(line)
    for lines in heights.values():  # Heads that name the section, and so often stand only once.
        if (
            len(lines) > len(pages) / 2
            and sum(line in running for line in lines) > 2 + len(lines) / 4
        ):
            running.update(line for line in lines if line.size < 1.1 * body_size)
    tops = [line for page, line in edges if line in heads and _is_head(page, line)]
    small = [line for line in tops if line.size < 0.95 * body_size and len(line.text) <= 60]
    rows = Counter(round(line.baseline) for line in small)
    # Each page may name a subject of its own. On a single page, the line also stays in the text.
    named = {line for line in small if rows[round(line.baseline)] > 0.6 * len(pages)}
    running.update(named if len(pages) > 1 else ())
    words = {line.text for line in running}
    running.update(line for line in heads if line.text in words and line.size < 1.1 * body_size)
    large = [line for page in pages for line in page.lines if line.size > 3 * body_size]
    stamps = Counter(map(_unnumbered, large))  # A watermark that is not slanted.
    running.update(line for line in large if stamps[_unnumbered(line)] > max(len(pages) / 2, 1))
    names: dict[int, list[str]] = {page.number: [] for page in pages}
    for line in dict.fromkeys(tops):
        if line in named or (line in running and line.size < 1.3 * body_size):
            names[line.page] += _words(line)
    places = {(line.text, round(line.baseline)) for line in running}
    seen: set[tuple[str, int]] = set()
    for page in pages:
        kept: list[Line | Grid] = []
        for item in page.items:
            if isinstance(item, Line):
                if (item.text, round(item.baseline)) not in places:
                    kept.append(item)
                continue
            cells = " ".join(COUNTED_PAGE.sub("", text_of(box.lines)) for box in item.boxes)
            is_head = item.top - page.top < _HEAD_ZONE * (page.bottom - page.top)
            if not (is_head and (cells, round(item.top)) in seen):
                kept.append(item)
            seen.add((cells, round(item.top)))
        page.items = kept
    return list(names.values())


def _is_head(page: Page, line: Line) -> bool:
    return line.baseline - page.top < page.bottom - line.baseline


def _page_numbers(lines: list[Line]) -> set[Line]:
    """The page numbers among `lines`. A large number counts only if it rises with the pages."""
    ahead = {
        line: int(line.text) - line.page if line.text.isdecimal() else 0
        for line in lines
        if _PAGE_NUMBER.fullmatch(line.text)
    }
    counts = Counter(ahead.values())
    return {line for line, lead in ahead.items() if lead < 2 or counts[lead] > 1}


def _depth(page: Page, line: Line) -> float:
    """How far into the page it lies, from the nearer edge, as a share of the page."""
    return min(line.baseline - page.top, page.bottom - line.baseline) / max(
        page.bottom - page.top, 1
    )


def _at_the_edges(page: Page) -> Iterator[Line]:
    """The outermost lines, if space sets them off from the rest."""
    downward = sorted(page.items, key=attrgetter("top"))
    for inward in (downward, downward[::-1]):
        for count, (outer, inner) in enumerate(pairwise([*inward[:5], None][:5]), 1):
            if not isinstance(outer, Line) or _depth(page, outer) > _NUMBER_ZONE:
                break
            gap = max(inner.top - outer.bottom, outer.top - inner.bottom) if inner else outer.size
            if gap > 0.8 * outer.size:
                yield from (line for line in inward[:count] if isinstance(line, Line))
                break


def _unnumbered(line: Line) -> tuple[str, int]:
    """What stays the same from page to page: the height, and the words but for a page number."""
    return " ".join(_words(line)), round(line.baseline)


def _words(line: Line) -> list[str]:
    """The pieces of a line, without its page number."""
    parts = (part.text for part in line.parts or [line] if not _PAGE_NUMBER.fullmatch(part.text))
    return [
        COUNTED_PAGE.sub("", part)
        .removeprefix(f"{line.page} ")
        .removesuffix(f" {line.page}")
        .strip()
        for part in parts
    ]


def drop_contents(pages: list[Page]) -> None:
    """Removes lists of contents: lines with rising page numbers, under 目录 or naming headings."""
    lines = [line for page in pages for line in page.lines]
    entries = [_entry(line) for line in lines]
    last = {_key(line.text): number for number, line in enumerate(lines)}
    # An entry that takes two lines has its number on the second.
    listed = [
        bool(entry or (0 < n < len(lines) - 1 and entries[n - 1] and entries[n + 1]))
        for n, entry in enumerate(entries)
    ]
    dropped: set[Line] = set()
    for is_list, group in groupby(range(len(lines)), listed.__getitem__):
        run = list(group)
        found = [entry for number in run if (entry := entries[number])]
        if not is_list or len(found) < 2:
            continue
        titled = run[0] > 0 and bool(_CONTENTS.fullmatch(_key(lines[run[0] - 1].text)))
        rising = sum(a <= b for (_, a), (_, b) in pairwise(found)) >= 0.8 * (len(found) - 1)
        recurring = sum(last.get(title, 0) > run[-1] for title, _ in found)
        if rising and (titled or recurring >= max(2, len(found) / 2)):
            dropped.update(lines[run[0] - titled : run[-1] + 1])
    for page in pages:
        page.items = [item for item in page.items if item not in dropped]


def _entry(line: Line) -> tuple[str, int] | None:
    found = _ENTRY.search(line.text, max(len(line.text) - 16, 0))
    if not found or not (found["leader"] or (line.parts and line.parts[-1].text == found["page"])):
        return None
    page = int(found["page"]) if found["page"].isdecimal() else 0
    return _key(line.text[: found.start()].rstrip(".．·…⋯_- ")), page


def _key(text: str) -> str:
    return "".join(text.split())


def take_footnotes(page: Page, body_size: float) -> None:
    """Small print at the foot of a page, from its first mark on, becomes the page's asides."""
    lines = page.lines
    start = len(lines)
    while start and lines[start - 1].size < 0.93 * body_size and not lines[start - 1].monospaced:
        start -= 1
    low = page.top + 0.6 * (page.bottom - page.top)
    while start < len(lines) and not (_NOTE.match(lines[start].text) and lines[start].top > low):
        start += 1
    if not start or lines[start - 1].size < 0.93 * body_size:
        return
    notes: list[list[Line]] = []
    for line in lines[start:]:
        if _NOTE.match(line.text) and (
            not notes or line.text[0] == "[" or SENTENCE_END.search(notes[-1][-1].text)
        ):
            notes.append([])
        notes[-1].append(line)
    page.asides += map(text_of, notes)
    taken = set(lines[start:])
    page.items = [item for item in page.items if item not in taken]
