"""Finds the word of a fragment's own kind, as a table's labels or sibling headings tell it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from dureader.documents import Kind
from dureader.retrieval.passages import Passage
from dureader.text.clean import fold

_LONGEST_LABEL, _LONGEST_REST = 30, 6
_NOTE = re.compile(r" ?\([^()]*\)$|^[\d.一二三四五六七八九十]+[ 、.] ?")
"""A label's unit, or a heading's number."""


def sibling(question: str, fragment: str, passages: Sequence[Passage]) -> tuple[int, int] | None:
    """Where the question has a label of the same kind as the fragment: 苹果, for 香蕉.

    What the labels share need not be typed: 华南 is found for 华东 by 华南区 and 华东区.
    """
    text, new, spans = fold(question), fold(fragment), []
    for labels in _kinds(passages):
        for label in labels:
            before, found, after = label.partition(new)
            if found and len(before + after) <= _LONGEST_REST:
                others = (one.removeprefix(before).removesuffix(after) for one in labels - {label})
                typed = (one for one in others if len(one) >= min(len(new), 2) and one in text)
                spans += [(text.find(one), text.find(one) + len(one)) for one in typed]
    return max(sorted(spans), key=lambda span: span[1] - span[0], default=None)


def _kinds(passages: Sequence[Passage]) -> list[set[str]]:
    """Folded labels: of each table's head, of each column, and of the headings under each one."""
    kinds = defaultdict[object, set[str]](set)
    for one in passages:
        kinds["titles"].add(one.document.title or "")
        for depth, heading in enumerate(one.section):
            kinds[(one.number, one.section[:depth]) if depth else "titles"].add(heading)
        for cell in one.table.cells if one.kind == Kind.ROW else ():
            place = "head" if cell.row in one.table.head else cell.column
            kinds[one.number, one.reach, place].add(one.table.text(cell))
    return [
        {_NOTE.sub("", fold(one)) for one in labels if len(one) <= _LONGEST_LABEL}
        for labels in kinds.values()
    ]
