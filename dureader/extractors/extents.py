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
from dureader.text.clean import fold

COMFORTABLE = 250
"""The most characters that an answer grows to, unless a list needs more."""
# What a character, and a sentence, must add to the chance that the answer is covered.
_COST, _SENTENCE_COST = 0.001, 0.03
_SENTENCE = re.compile(r"\S(?:.*?(?:[。！？]+[”’」』）)]*|(?<=[^\W\d])[.!?](?=\s))|.*\S)?")
_RARE = r"[\u3400-\u4dbf\U00020000-\U0003ffff]"
_UNBROKEN = re.compile(
    rf"\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)*|[A-Za-z]+|{_RARE}+[\u4e00-\u9fff]"
)
_FIGURE = re.compile(r"[\d一二两三四五六七八九十百千半]")
_BEFORE_FIGURE = re.compile(
    r"(?:(?:不得?|不能|未)?(?:超过|[少低高多晚早大小]于|年?满)|至[少多]|最[多少长短高低迟]|不足|提前)\s?$"
)
_AFTER_FIGURE = re.compile(r"\s?(?:及?以[上下内]|之内|内(?![容存部])|[以之][前后]|左右)")
_LEADS_IN = re.compile(r"[：:]\W{0,9}$|如下|以下|下列|下面|例如|示例")
_NUMBERED = re.compile(r"\W{0,3}(?:第|步骤)?\s?[\d一二三四五六七八九十①-⑳]")
_STEP = re.compile(r"\W{0,3}(?:[\d①-⑳]|步骤|第.{1,2}步)")
_EXCEPTION = re.compile("但|不过|然而|否则")
_POINTS_BACK = re.compile("这[样些就时]|它|此|因此|所以|否则|但|在此|为此")
_ENUMERATES = re.compile("哪些|哪几|步骤|流程|分别")
_LISTED = (Kind.ITEM, Kind.CODE)
_LEAVES = (Kind.PARAGRAPH, *_LISTED)


def sentences(text: str, start: int, end: int) -> list[Range]:
    return [found.span() for found in _SENTENCE.finditer(text, start, end)]


def unbroken(text: str, start: int, end: int) -> Range:
    """A span that cuts no number, no Latin word, and no name at a character that models lack."""
    return _token_across(text, start)[0], _token_across(text, end)[1]


def _token_across(text: str, cut: int) -> Range:
    for found in _UNBROKEN.finditer(text, max(cut - 40, 0), cut + 40):
        if found.start() < cut < found.end():
            return found.span()
    return cut, cut


def qualified(text: str, start: int, end: int) -> Range:
    """A figure with the words that bound it, without which 不超过30日 would read as 30日."""
    if not _FIGURE.search(fold(text[start:end])):
        return start, end
    before = _BEFORE_FIGURE.search(fold(text[max(start - 8, 0) : start]))
    after = _AFTER_FIGURE.match(fold(text[end : end + 8]))
    return start - len(before[0] if before else ""), end + len(after[0] if after else "")


def best_run(units: Sequence[Range], chances: np.ndarray) -> Range:
    """The neighbouring units that best repay their length with the chance of holding the answer."""
    peak = int(chances.argmax())
    totals = np.append(0, chances.cumsum())
    runs = [
        (
            totals[b + 1] - totals[a] - _COST * size - _SENTENCE_COST * (b - a),
            units[a][0],
            units[b][1],
        )
        for a in range(peak + 1)
        for b in range(peak, len(units))
        if (size := units[b][1] - units[a][0]) <= COMFORTABLE or a == b
    ]
    return max(runs)[1:]


def widen(query: Query, passage: Passage, run: Range, has_phrase: bool) -> tuple[Range, Method]:
    """`has_phrase` says that the run holds a phrase that answers, whatever stands around it."""
    text, (first, last) = passage.document.text, scope(passage)
    if passage.section and asks(passage.section[-1]) and last - first <= COMFORTABLE:
        return (first, last), "entry"
    blocks = [
        block._replace(start=max(block.start, first))
        for block in passage.document.blocks_from(max(passage.reach[0], first - 2000), last)
        if block.kind in _LEAVES and first < block.end <= last
    ]
    touched = [i for i, block in enumerate(blocks) if block.start < run[1] and block.end > run[0]]
    if not touched:
        return run, "sentences"
    listing, how = bool(_ENUMERATES.search(fold(query.text))), query.kind == "method"
    (start, end), head, tail = run, touched[0], touched[-1]
    item = next((i for i in touched if blocks[i].kind == Kind.ITEM), None)

    def allowed(start: int, end: int, needed: bool) -> bool:
        return end - start <= COMFORTABLE or listing or (needed and not has_phrase)

    if item is not None and (listing or (how and _STEP.match(text, blocks[item].start))):
        top = min(head, _list_start(text, blocks, item))
        whole = blocks[_list_end(text, blocks, item, blocks[top].level)].end
        if allowed(min(start, blocks[top].start), whole, True):
            start, end, head = start if top == head else blocks[top].start, whole, top
    elif _opens(text, blocks, tail, end, listing or how):
        whole = blocks[_list_end(text, blocks, tail)].end
        fitting = (one.end for one in blocks[tail:] if one.end <= min(whole, start + COMFORTABLE))
        end = whole if allowed(start, whole, True) else max(end, *fitting, 0)
    elif blocks[tail].kind == Kind.CODE and allowed(start, blocks[tail].end, how):
        end = blocks[tail].end
    is_long = end - start > COMFORTABLE and (start, end) != run
    if blocks[head].kind in _LISTED and (is_long or end - blocks[head].start <= COMFORTABLE):
        start, before = blocks[head].start, blocks[head - 1] if head else None
        if before and before.kind == Kind.PARAGRAPH:
            lead = max((at for at, _ in sentences(text, *before[1:3])), default=before.start)
            if _LEADS_IN.search(text, lead, before.end) and (is_long or end - lead <= COMFORTABLE):
                start = lead
    start, end = _with_neighbours(text, (start, end), (blocks[head].start, blocks[tail].end))
    listed = sum(block.kind in _LISTED and start <= block.start < end for block in blocks)
    return (start, end), "steps" if listed > 1 else "sentences"


def _with_neighbours(text: str, run: Range, bounds: Range) -> Range:
    """Add an exception that follows the run, and the sentence that it points back to."""
    start, end = run
    for first, last in sentences(text, end, min(bounds[1], end + COMFORTABLE))[:1]:
        if _EXCEPTION.match(fold(text[first:last])) and last - start <= COMFORTABLE:
            end = last
    for first, _ in sentences(text, max(bounds[0], start - COMFORTABLE), start)[-1:]:
        if _POINTS_BACK.match(fold(text[start:end])) and end - first <= COMFORTABLE:
            start = first
    return start, end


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
