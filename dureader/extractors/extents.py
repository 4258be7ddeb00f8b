"""How far a long answer reaches: whole sentences, and the list or code that they bring."""

import re
from collections.abc import Sequence

import numpy as np

from dureader.documents import Block, Kind
from dureader.extractors.candidates import Method
from dureader.query.kinds import asks
from dureader.query.parse import Query
from dureader.retrieval.excerpts import scope
from dureader.retrieval.passages import Passage, Range

COMFORTABLE = 250
"""The most characters that an answer grows to, unless a list needs more."""
_COST = 0.001  # What a character must add to the chance that the answer is covered.
_SENTENCE = re.compile(r"\S(?:.*?(?:[。！？]+[”’」』）)]*|(?<=[^\W\d])[.!?](?=\s))|.*\S)?")
_RARE = r"[\u3400-\u4dbf\U00020000-\U0003ffff]"
_UNBROKEN = re.compile(
    rf"\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)*|[A-Za-z]+|{_RARE}+[\u4e00-\u9fff]"
)
_LEADS_IN = re.compile(r"[：:]\W{0,9}$|如下|以下|下列|下面|例如|示例")
_NUMBERED = re.compile(r"\W{0,3}(?:第|步骤)?\s?[\d一二三四五六七八九十①-⑳]")
_ENUMERATES = re.compile("哪些|哪几|步骤|流程|分别")
_LISTED = (Kind.ITEM, Kind.CODE)
_LEAVES = (Kind.PARAGRAPH, *_LISTED)


def sentences(text: str, start: int, end: int) -> list[Range]:
    return [found.span() for found in _SENTENCE.finditer(text, start, end)]


def unbroken(text: str, start: int, end: int) -> Range:
    """A span that cuts no number, no Latin word, and no name at a character that models lack."""
    for found in _UNBROKEN.finditer(text, max(start - 40, 0), end + 40):
        first, last = found.span()
        start = first if first < start < last else start
        end = last if first < end < last else end
    return start, end


def best_run(units: Sequence[Range], chances: np.ndarray) -> Range:
    """The neighbouring units that best repay their length with the chance of holding the answer."""
    peak = int(chances.argmax())
    totals = np.append(0, chances.cumsum())
    runs = [
        (totals[b + 1] - totals[a] - _COST * size, units[a][0], units[b][1])
        for a in range(peak + 1)
        for b in range(peak, len(units))
        if (size := units[b][1] - units[a][0]) <= COMFORTABLE or a == b
    ]
    return max(runs)[1:]


def widen(query: Query, passage: Passage, run: Range, self_contained: bool) -> tuple[Range, Method]:
    """`self_contained` says that the run holds a phrase that answers, whatever it leads into."""
    text, (first, last) = passage.document.text, scope(passage)
    wants_all = query.kind == "method" or bool(_ENUMERATES.search(query.text))
    if passage.section and asks(passage.section[-1]) and last - first <= COMFORTABLE:
        return (first, last), "entry"
    blocks = [
        block
        for block in passage.document.blocks_from(max(passage.reach[0], first - 2000), last)
        if block.kind in _LEAVES and first < block.end <= last
    ]
    touched = [i for i, block in enumerate(blocks) if block.start < run[1] and block.end > run[0]]
    if not touched:
        return run, "sentences"
    (start, end), head, tail = run, touched[0], touched[-1]
    if blocks[tail].kind == Kind.CODE or _opens(text, blocks, tail, run[1], wants_all):
        whole = blocks[_list_end(text, blocks, tail)].end
        if wants_all or not self_contained or whole - start <= COMFORTABLE:
            end = whole
    item = next((i for i in touched if blocks[i].kind == Kind.ITEM), None)
    steps = wants_all and item is not None
    if (
        item is not None
        and wants_all
        and (_ordinal(text, blocks[item]) or _ENUMERATES.search(query.text))
    ):
        head = min(head, _list_start(text, blocks, item))
        start = start if head == touched[0] else max(first, blocks[head].start)
        end = blocks[_list_end(text, blocks, item, blocks[head].level)].end
    if blocks[head].kind in _LISTED:
        start = (
            max(first, min(start, blocks[head].start))
            if end - blocks[head].start <= COMFORTABLE
            else start
        )
        before = blocks[head - 1] if head else None
        if before and before.kind == Kind.PARAGRAPH and start == blocks[head].start:
            lead = max(sentences(text, before.start, before.end)[-1][0], first)
            if _LEADS_IN.search(text, lead, before.end) and (steps or end - lead <= COMFORTABLE):
                start = lead
    listed = sum(block.kind in _LISTED and start <= block.start < end for block in blocks)
    return (start, end), "steps" if listed > 1 else "sentences"


def _opens(text: str, blocks: Sequence[Block], i: int, end: int, eagerly: bool = False) -> bool:
    """Whether block `i`, read up to `end`, introduces a list or code that follows it."""
    if i + 1 == len(blocks) or text[end : blocks[i].end].strip():
        return False
    block, following = blocks[i], blocks[i + 1]
    closing = text[max(block.start, block.end - 40) : block.end]
    if following.kind == Kind.ITEM and (block.kind != Kind.ITEM or following.level > block.level):
        return eagerly or bool(_LEADS_IN.search(closing))
    if following.kind == Kind.CODE:
        return eagerly or bool(_LEADS_IN.search(closing))
    return following.kind == Kind.PARAGRAPH and closing.rstrip().endswith((":", "："))


def _list_end(text: str, blocks: Sequence[Block], i: int, level: int | None = None) -> int:
    """The last block of the list or code that block `i` opens, or with `level`, that it is in."""
    least = (blocks[i].level + 1 if blocks[i].kind == Kind.ITEM else 0) if level is None else level
    if blocks[i].kind == Kind.CODE and level is None:
        return i
    if level is None and blocks[i + 1].kind != Kind.ITEM:
        return i + 1
    last = i
    for j in range(i + 1, len(blocks)):
        block = blocks[j]
        if block.kind == Kind.ITEM:
            if block.level < least or (j > last + 1 and _ordinal(text, block) in (None, 1)):
                break
            last = j
        elif j == last + 1 and (
            block.kind == Kind.CODE or _opens(text, blocks, last, blocks[last].end)
        ):
            last = j
        elif j > last + 6:
            break
    return last


def _list_start(text: str, blocks: Sequence[Block], i: int) -> int:
    """The first item of the list that item `i` is in, past the notes and code between steps."""
    first = i
    for j in range(i - 1, -1, -1):
        if _ordinal(text, blocks[first]) == 1 and blocks[first].level <= 1:
            break
        if blocks[j].kind == Kind.ITEM:
            first = j
        elif first - j > 6 or not (_ordinal(text, blocks[first]) or blocks[j].kind == Kind.CODE):
            break
    return first


def _ordinal(text: str, block: Block) -> int | None:
    """1 for the first of numbered items, 2 for any later one, and None for a bullet."""
    if not (found := _NUMBERED.match(text, block.start, block.end)):
        return None
    return 1 if found[0][-1] in "1一①" and not text[found.end() : found.end() + 1].isdigit() else 2
