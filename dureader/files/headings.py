"""Tells headings, and their depth, by the size and weight of their type. For PDF and Word."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dureader.files.labels import Style, is_question, label_of
from dureader.files.steps import in_procedures

_LARGER = 1.08
_LONGEST = 80
_SENTENCE = re.compile(r"。|[；;，,、]$|[a-z]{3}\.$")
_STATEMENT = re.compile(r"[，！!]|[：:](?:$|.*\d)")
_WORD = re.compile(r"[^\W\d]|\d\.\d+\.\d")
# What follows a caption or a callout soon goes back to the section's own subject.
_CAPTION = re.compile(
    r"(?:[图圖表]|figure|table) ?\d|(?:note|tip|caution|warning|important|注意|提示|警告)$", re.I
)


class Look(NamedTuple):
    """A block of the document. One that cannot be a heading, such as a table, has no text."""

    text: str = ""
    size: float = 0
    bold: bool = False
    level: int = 0
    """Its depth as a heading, if the file's outline or styles give one."""


def could_head(text: str) -> bool:
    return len(text) <= _LONGEST and not _SENTENCE.search(text)


def body_type(looks: Sequence[Look]) -> tuple[float, bool]:
    """The size and weight of most of the prose."""
    amounts: Counter[tuple[float, bool]] = Counter()
    for look in looks:
        amounts[_type(look)] += len(look.text) * (1 if could_head(look.text) else 10)
    return max(amounts, key=amounts.__getitem__, default=(0, False))


def heading_levels(looks: Sequence[Look]) -> list[int]:
    """Each block's depth as a heading, or 0."""
    found = _headings(looks)
    levels = [0] * len(looks)
    sizes = [looks[number].size for number in found]
    titled = bool(found) and not looks[found[0]].level and sizes[0] > max(sizes[1:], default=0)
    above: list[tuple[int, Look]] = []
    for number in found:
        look = looks[number]
        while above and (
            above[-1][0] >= look.level + titled if look.level else not _holds(above[-1][1], look)
        ):
            above.pop()
        levels[number] = look.level + titled if look.level else 1 + (above[-1][0] if above else 0)
        above.append((levels[number], look))
    return levels


def _type(look: Look) -> tuple[float, bool]:
    return round(look.size * 2) / 2, look.bold


def _headings(looks: Sequence[Look]) -> list[int]:
    size, bold = body_type(looks)
    marked = any(look.level for look in looks)
    uses = Counter(_type(look) for look in looks if look.text)
    titles = Counter(_type(look) for look in looks if look.text and could_head(look.text))
    steps = in_procedures([look.text for look in looks])
    large, heavy = [], []
    for number, look in enumerate(looks):
        following = looks[number + 1] if number + 1 < len(looks) else look
        if look.level:
            large.append(number)
        elif not _could_stand_out(look) or (number in steps and look.size < 1.2 * size):
            continue
        elif look.size > _LARGER * size:
            # Type that mostly sets sentences is a second kind of body text.
            if titles[_type(look)] >= 0.6 * uses[_type(look)] or _rank(look):
                large.append(number)
        elif look.bold and not bold and look.size > 0.95 * size:
            names = is_question(look.text) or not _STATEMENT.search(look.text)
            opens = _type(following) != _type(look) or not could_head(following.text)
            if names and (_rank(look) or not marked) and (opens or _holds(look, following)):
                heavy.append(number)
    found = sorted(large + heavy * (len(heavy) > 1))
    prose = next((n for n, look in enumerate(looks) if not could_head(look.text)), 0)
    if found and found[-1] < prose and not marked and not any(_rank(looks[n]) for n in found):
        # Only a letterhead and a title: as several headings, they would pass for an outline.
        return [max(found, key=lambda number: len(looks[number].text))]
    return found


def _could_stand_out(look: Look) -> bool:
    return bool(could_head(look.text) and _WORD.search(look.text) and not _CAPTION.match(look.text))


def _rank(look: Look) -> tuple[int, int] | None:
    label = label_of(look.text)
    if label is None or label.style == Style.BULLET:
        return None
    return Style.ARABIC if label.style == Style.BARE else label.style, len(label.numbers)


def _holds(outer: Look, inner: Look) -> bool:
    """Whether `inner` is a heading under `outer`."""
    first, second = _rank(outer), _rank(inner)
    if first and first == second:
        return _type(outer) > _type(inner) and first[0] > Style.ARTICLE
    if first and second and _type(outer)[0] == _type(inner)[0]:
        return first < second
    return _type(outer) > _type(inner) or (_type(outer) == _type(inner) and bool(outer.level))
