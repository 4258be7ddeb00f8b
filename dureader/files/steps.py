"""Finds numbered procedures, whose steps stay one list however they are set.

A heading ends a passage, so a bold step or a bold warning taken for one would cut the procedure.
"""

import re
from collections.abc import Iterator, Sequence

from dureader.files.labels import Label, Style, label_of

_STYLES = (Style.ARABIC, Style.BRACKETED, Style.CIRCLED, Style.STEP)
_ANNOUNCES = re.compile(
    r"步[骤驟]|流程|操作|程序如下|方法|如何|怎[么样麼樣]|\bsteps\b|how to", re.I
)
_LONGEST_STEP = 8
"""In blocks. What has more under it is a section."""


def numbered_lists(labels: Sequence[Label | None]) -> Iterator[list[int]]:
    """The positions of the items of each list that counts 1, 2, 3, with little between them."""
    latest: dict[Style, list[int]] = {}
    lists = []
    for at, label in enumerate(labels):
        if label and label.style in _STYLES:
            items = latest.get(label.style, [])
            near = items and at - items[-1] <= _LONGEST_STEP
            if near and label.numbers in ((), (len(items) + 1,)):  # ① gives no number.
                items.append(at)
            elif label.numbers in ((), (1,)):
                latest[label.style] = [at]
                lists.append(latest[label.style])
        elif label and (label.style <= Style.BRACKETED_CHINESE or label.style == Style.DOTTED):
            latest.clear()
    return (items for items in lists if len(items) > 1)


def in_procedures(lines: Sequence[str]) -> set[int]:
    """The positions of the lines from the first step of each procedure to its last.

    A list is a procedure if it counts 第一步, 第二步, or if the line before it announces one.
    """
    labels = [label_of(line) for line in lines]
    inside: set[int] = set()
    for first, *_, last in numbered_lists(labels):
        label = labels[first]
        is_announced = first and _ANNOUNCES.search(lines[first - 1][-40:])
        if is_announced or (label and label.style == Style.STEP):
            inside.update(range(first, last + 1))
    return inside
