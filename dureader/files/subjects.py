"""Keeps the names in running heads and breadcrumbs, which tell look-alike pages apart.

The manuals of two models may differ only in their figures and in the model's name at the top of
each page. That name is no part of the text, so it goes into the title or becomes a heading.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from dureader.text.clean import fold

RUNNING_HEAD = 0
"""The level of a heading made from a running head, until `outlined` has put the rest under it."""
COUNTED_PAGE = re.compile(
    r"第 ?\d+ ?[页頁](?:[ ,，/]{0,3}共 ?\d+ ?[页頁])?|\d+ ?/ ?\d+$|[Pp]age \d+(?: of \d+)?"
)
_LONGEST_NAME, _MOST_NAMES = 60, 4
_DATE = re.compile(r"(?<=\d)\s?(?:[年月日]|[ap]m\b)|[上下]午", re.IGNORECASE)
_BREADCRUMB = re.compile(r"crumb|面包屑", re.IGNORECASE)
_HERE = re.compile(r"(?:[您你]?(?:当前|所在|现在)的?|[您你]的)位置是?[:：]?|您?现?在这里[:：]?")
_STEP = re.compile(rf"-?[>＞»›→\n]|\s/\s|{_HERE.pattern}")
_PROSE = re.compile("[，。；|]")
_HOME = re.compile(r"(?:网站)?[首主][页頁]|home(?:page)?", re.IGNORECASE)


def with_names(title: str, names: Iterable[str]) -> str:
    """The title after the last few of these names that it does not hold yet."""
    new = [
        name for name in dict.fromkeys(names) if _is_name(name) and _key(name) not in _key(title)
    ]
    return " > ".join(filter(None, [*new[-_MOST_NAMES:], title]))


def subjects(
    heads: Sequence[Sequence[str]], headings: Iterable[str]
) -> tuple[list[str], dict[int, str]]:
    """Sort the running heads of each page or section by what they name.

    Returns the names of the whole document, and by its position in `heads`, each page where a new
    subject starts. Heads that only repeat the document's `headings` are in neither.
    """
    spans: dict[str, tuple[int, int]] = {}
    for at, names in enumerate(heads):
        for name in filter(_is_name, names):
            spans[name] = spans.get(name, (at, at))[0], at
    if not spans:
        return [], {}
    last_start = max(first for first, _ in spans.values())
    first_end = min(last for _, last in spans.values())
    parts = {name for name, (a, b) in spans.items() if b < last_start or a > first_end}
    known = [_key(heading) for heading in headings if len(heading) <= _LONGEST_NAME]
    whole = [name for name in spans if name not in parts]
    ends = {_ending(key) for key in known}
    if 2 * sum(_ending(_key(name)) in ends for name in parts) > len(parts):
        return whole, {}
    starts, current = {}, ""
    for at, names in enumerate(heads):
        name = " ".join(one for one in names if one in parts)
        if name and name != current:
            starts[at] = current = name
    return whole, starts


def typed_breadcrumb(line: str) -> list[str]:
    """The steps of a line such as 当前位置：首页 > 产品 > 参数, or none if it is no breadcrumb."""
    steps = _steps(line[:300])
    starts = _HERE.match(line) or (steps and _HOME.fullmatch(steps[0]))
    is_trail = starts and len(steps) > 1 and not any(_PROSE.search(step) for step in steps)
    return _names(steps) if is_trail else []


class Breadcrumb:
    """Follows a web page's elements, and keeps the steps of its first breadcrumb."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._depth:
            self._depth += 1
            self._pieces += ["\n"] * (tag in ("a", "li"))
        elif attributes and not self._pieces and tag in ("nav", "ol", "ul", "div", "p", "span"):
            names = " ".join(attributes.get(key, "") for key in ("class", "id", "aria-label"))
            self._depth = int(bool(_BREADCRUMB.search(names)))

    def end(self) -> None:
        if self._depth:
            self._depth -= 1

    def data(self, text: str) -> None:
        if self._depth:
            self._pieces.append(text)

    def names(self) -> list[str]:
        return _names(_steps("".join(self._pieces)))


def _steps(trail: str) -> list[str]:
    return [name for step in _STEP.split(trail) if (name := " ".join(step.split()).strip("/ "))]


def _names(steps: list[str]) -> list[str]:
    names = [step for step in steps if _is_name(step) and not _HOME.fullmatch(step)]
    return names if len(names) <= 3 * _MOST_NAMES else []  # Or else it wraps the whole page.


def _is_name(text: str) -> bool:
    return (
        len(text) <= _LONGEST_NAME
        and "。" not in text
        and any(map(str.isalpha, _DATE.sub("", text)))
    )


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _ending(key: str) -> str:
    """A heading without its number, which a running head may write otherwise or leave out."""
    return re.sub(r"^(?:chapter|appendix|附录|第)?[\d一二三四五六七八九十]*+[章节编篇]?", "", key)
