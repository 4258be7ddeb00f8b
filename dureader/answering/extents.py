"""How far an answer reaches: whole words, sentences, the list that they bring, or a section."""

import re
from collections.abc import Sequence

import numpy as np

from dureader.documents import Block, Document, Kind
from dureader.query.parse import Query
from dureader.retrieval.excerpts import scope
from dureader.retrieval.passages import Passage, Range
from dureader.text.clean import fold
from dureader.text.sentences import sentences

COMFORTABLE = 250
"""The most characters that an answer grows to, unless a list needs more."""
LONGEST = 800
"""The most that it takes of a section."""
# What a character, and a sentence, must add to the chance that the answer is covered.
_COST, _SENTENCE_COST = 0.001, 0.03
_RARE = r"[\u3400-\u4dbf\U00020000-\U0003ffff]"
_UNBROKEN = re.compile(
    rf"\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)*|[A-Za-z]+|{_RARE}+[\u4e00-\u9fff]"
)
FIGURE = re.compile(r"[\d一二两三四五六七八九十百千半]")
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
    if not FIGURE.search(fold(text[start:end])):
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


def with_what_it_brings(query: Query, passage: Passage, run: Range, has_phrase: bool) -> Range:
    """The run of sentences, with the list or code that it introduces or that it is a step of.

    `has_phrase` says that the run holds a phrase that answers, whatever stands around it.
    """
    text, blocks = passage.document.text, _blocks(passage)
    touched = [i for i, block in enumerate(blocks) if block.start < run[1] and block.end > run[0]]
    if not touched:
        return run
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
    return _with_neighbours(text, (start, end), (blocks[head].start, blocks[tail].end))


def paragraph_around(passage: Passage, run: Range) -> Range:
    """The run with as many sentences around it as are comfortable, those that were read first."""
    text, (first, last), (start, end) = passage.document.text, scope(passage), run
    before = sentences(text, min(passage.start, start), start)[::-1]
    after = sentences(text, end, min(last, start + 2 * COMFORTABLE))
    # Two sentences after it for each one before it.
    order = [(2 * n + 1.5, one) for n, one in enumerate(before)]
    order += [(n + 99 * (one[0] >= passage.end), one) for n, one in enumerate(after)]
    for _, (a, b) in sorted(order):
        if max(b, end) - min(a, start) <= COMFORTABLE and a >= first:
            start, end = min(a, start), max(b, end)
    return start, end


def next_list(passage: Passage, run: Range) -> Range | None:
    """The list or code that the run is in or that follows it, with the sentence before it."""
    text, blocks = passage.document.text, _blocks(passage)
    at = next((i for i, b in enumerate(blocks) if b.kind in _LISTED and b.end > run[0]), None)
    if at is None or blocks[at].start > run[1] + 2 * COMFORTABLE:
        return None
    top = bottom = at
    if blocks[at].kind == Kind.ITEM:
        top = _list_start(text, blocks, at)
        bottom = _list_end(text, blocks, at, blocks[top].level)
    start = blocks[top].start
    if top and blocks[top - 1].kind == Kind.PARAGRAPH:
        start = max((a for a, _ in sentences(text, *blocks[top - 1][1:3])), default=start)
    return start, blocks[bottom].end


def section_around(passage: Passage, run: Range) -> Range | None:
    """The passage's section or article; of a long one, the blocks from the run's own onwards."""
    first, last = scope(passage)
    if last - first <= LONGEST:
        return first, last
    blocks = [block for block in _blocks(passage) if block.end > run[0]]
    fitting = [block for block in blocks if block.end - blocks[0].start <= LONGEST]
    return (fitting[0].start, fitting[-1].end) if fitting else None


def listed_blocks(document: Document, extent: Range) -> int:
    """How many items and blocks of code start in the extent."""
    return sum(one.kind in _LISTED for one in document.blocks_from(extent[0], extent[1] - 1))


def _blocks(passage: Passage) -> list[Block]:
    """The paragraphs, items and code that an answer from the passage may reach."""
    first, last = scope(passage)
    return [
        block._replace(start=max(block.start, first))
        for block in passage.document.blocks_from(max(passage.reach[0], first - 2000), last)
        if block.kind in _LEAVES and first < block.end <= last
    ]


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
