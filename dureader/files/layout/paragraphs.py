"""Rebuilds paragraphs from lines. A page does not say which line ends were wraps."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dureader.files.labels import Style, label_of
from dureader.files.layout.page import Line
from dureader.files.lines import CLAUSE_END, LIST_ITEM, SENTENCE_END, is_wide

_PROSE = re.compile(r"[，。！？；]|[,.!?;](?: |$)")
_UNBROKEN = re.compile(r"[（《“「]?(?:[!-~]+|.)[，。、；：！？）》”」]*")
"""What a typesetter moves to the next line as one piece."""
_CLOSING = "”’」』）》，。、；："
_PROGRAM = re.compile(r"[#=\"'{<$]|//|--")


class Flow:
    """What a document's lines have in common: the space between them, and where they wrap."""

    def __init__(self, lines: Sequence[Line], body_size: float) -> None:
        self._body_size = body_size
        pairs = [pair for pair in pairwise(lines) if 0.5 < _step(*pair) < 4]
        inside = [pair for pair in pairs if _is_unfinished(pair[0]) and not pair[0].monospaced]
        steps = Counter(round(_step(*pair), 1) for pair in inside or pairs)
        self._leading = max(steps, key=steps.__getitem__, default=1.5)
        ends = sorted(line.right for line, _ in inside if line.right - line.left > 11 * line.size)
        self._margins = [
            end
            for at, end in enumerate(ends)
            if at - bisect_left(ends, end - 12) >= max(2, len(ends) / 8)
        ]
        """Where many unfinished lines end."""
        short = [
            _step(line, following) > 1.15 * self._leading
            for line, following in pairs
            if line.text.endswith("。") and not self._at_margin(line.right, line.size)
            if not (following.bulleted or label_of(following.text))
        ]
        self._spaced = sum(short) > 0.8 * len(short)
        """Whether space, and not only a line's end, sets one paragraph off from the next."""
        typed = sum(len(line.text) for line in lines if line.monospaced)
        self._has_code = typed < 0.9 * sum(len(line.text) for line in lines)

    def pieces(self, lines: Sequence[Line]) -> Iterator[tuple[list[Line], bool]]:
        """The lines of each paragraph or piece of code, and whether it is code."""
        for block, is_code in self._blocks(lines):
            cuts = [] if is_code else [n for n, on in enumerate(self._wraps(block), 1) if not on]
            for start, stop in pairwise([0, *cuts, len(block)]):
                yield block[start:stop], is_code

    def _at_margin(self, right: float, size: float) -> bool:
        at = bisect_left(self._margins, right - size)
        return at < len(self._margins) and self._margins[at] < right + 2.5 * size

    def _blocks(self, lines: Sequence[Line]) -> Iterator[tuple[list[Line], bool]]:
        """Runs of lines in one type with no extra space between them, across pages and columns."""
        block: list[Line] = []
        was_code = False
        for line in lines:
            last = block[-1] if block else line
            # Extra space after a finished sentence is a surer sign than in the middle of one.
            room = 1.15 if SENTENCE_END.search(last.text) else 1.6
            near = _step(last, line) <= room * self._leading
            runs_on = near and not was_code and _is_unfinished(last) and last is not line
            is_code = self._has_code and line.monospaced and not line.bulleted
            is_code &= not (line.bold and not was_code) and line.size < 1.15 * self._body_size
            if was_code and not is_code:  # A line of Chinese in a listing.
                is_code = near and last.size == line.size < 0.95 * self._body_size
            elif is_code and not (was_code and near):
                is_code = line.text.isascii() or bool(
                    _PROGRAM.search(line.text) and "。" not in line.text
                )
                is_code &= not (runs_on and self._at_margin(last.right, 4 * last.size))
            resized = abs(last.size - line.size) > 0.12 * last.size
            if runs_on and (last.monospaced or line.monospaced):
                resized = False
            apart = resized or not near or last.parts or line.parts or line.bulleted
            if block and (is_code != was_code or (apart and not is_code)):
                yield block, was_code
                block = []
            block.append(line)
            was_code = is_code
        if block:
            yield block, was_code

    def _wraps(self, block: list[Line]) -> list[bool]:
        """For each line of a block but the last, whether its paragraph goes on."""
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
        has_prose = any(_PROSE.search(line.text) for line in block)
        indents = any(left > 0.8 * block[0].size for left, _ in spans)
        wraps = []
        for (line, following), ((left, right), (next_left, _)) in zip(
            pairwise(block), pairwise(spans), strict=True
        ):
            needed = _first_piece(following)
            full = right + needed > width - 0.1 * line.size
            at_margin = self._at_margin(line.right, line.size) or (
                full and self._at_margin(line.right + needed, line.size)
            )
            hangs = line.bulleted or LIST_ITEM.match(line.text)
            indented = not hangs and next_left > left + 0.8 * line.size
            if following.text[0] in _CLOSING:
                wrapped = True
            elif _opens(following, line) or left > next_left + 8 * line.size:
                wrapped = False
            elif SENTENCE_END.search(line.text) and not re.search(r"\d[.:]$", line.text):
                flush = indents and next_left < 0.3 * line.size
                flush = at_margin and (flush or (self._spaced and _step(line, following) > 0))
                indented |= not hangs and abs(next_left - 2 * line.size) < 0.1 * line.size
                wrapped = (has_margin or flush) and full and not indented
                wrapped &= at_margin or not self._margins or len(block) > 2
            elif self._margins:
                long = len(line.text) > (11 if _is_unfinished(line) else 24)
                boxed = full and has_prose and long and not indented
                wrapped = at_margin or boxed or bool(CLAUSE_END.search(line.text))
            else:
                enough = 0.5 if _PROSE.search(line.text) else 0.7
                wrapped = full or right > enough * width or bool(CLAUSE_END.search(line.text))
                wrapped &= has_prose
            wraps.append(wrapped and (line.bold == following.bold or at_margin or full))
        return wraps


def _step(line: Line, following: Line) -> float:
    """The drop to the next line, in font sizes. It is not positive at a new page or column."""
    return (following.baseline - line.baseline) / line.size if line.page == following.page else 0


def _is_unfinished(line: Line) -> bool:
    return not SENTENCE_END.search(line.text) and bool(_PROSE.search(line.text))


def _first_piece(line: Line) -> float:
    piece = _UNBROKEN.match(line.text)
    return line.size * sum(1 if is_wide(one) else 0.55 for one in (piece[0] if piece else ""))


def _opens(line: Line, before: Line) -> bool:
    """Whether it starts with a number of its own. 第十条 or 2.5 may also come after a wrap."""
    label = label_of(line.text)
    if label is None or label.style == Style.BARE:
        return False
    finished = bool(SENTENCE_END.search(before.text))
    if label.style <= Style.ARTICLE or label.style in (Style.DOTTED, Style.STEP):
        spaced = line.text[label.length : label.length + 1] in " ，：\u3000"
        if label.style == Style.DOTTED:
            return finished or (spaced and not _is_unfinished(before))
        return spaced or (finished and label.style == Style.ARTICLE)
    cites = (
        label.style in (Style.BRACKETED_CHINESE, Style.CHINESE) and before.text[-1] in "第、和及"
    )
    return not cites
