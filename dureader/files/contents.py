"""Finds lists of contents, which share every word with a question and answer none."""

import re
from collections.abc import Sequence

from dureader.files.labels import Style, is_question, label_of

_TITLE = re.compile(r"(?:本[文页章])?目[录錄次][:：]?|(?:tableof)?contents", re.IGNORECASE)
_PAGE = re.compile(r"(?:[.．·…⋯_-]\s?[.．·…⋯_]|…|\t)\s{0,8}[(（]?(?:\d{1,4}|[ivx]{1,5})[)）]?$")
_LONGEST_ENTRY = 200


def contents(lines: Sequence[str]) -> set[int]:
    """The positions of the lines that only point to later ones."""
    keys = [_key(line) for line in lines]
    last = {key: number for number, key in enumerate(keys)}
    found: set[int] = set()
    start = 0
    while start < len(lines):
        titled = bool(_TITLE.fullmatch(keys[start]))
        stop, seen = start + titled, set()
        while stop < len(lines) and keys[stop] and keys[stop] not in seen:
            line, recurs = lines[stop], last[keys[stop]] > stop
            if not ((recurs or _paged(line)) if titled else (recurs and _points(line))):
                break
            seen.add(keys[stop])
            stop += 1
        if len(seen) >= (2 if titled else 3):
            found.update(range(start, stop))
        start = max(stop, start + 1)
    return found


def _paged(line: str) -> re.Match[str] | None:
    return _PAGE.search(line, max(len(line) - 20, 0))


def _points(line: str) -> bool:
    label = label_of(line)
    return bool(_paged(line) or is_question(line) or (label and label.style <= Style.SECTION))


def _key(line: str) -> str:
    """A line without its spaces, its bullet and its page number."""
    if len(line) > _LONGEST_ENTRY:
        return ""
    if page := _paged(line):
        line = line[: page.start()].rstrip(".．·…⋯_- \t")
    return "".join(line.split()).lstrip("-*•")
