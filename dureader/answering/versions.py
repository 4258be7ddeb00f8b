"""Of two dated versions of one text, the later answers and the earlier is listed after it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from dureader.answering.candidates import Candidate
from dureader.documents import Document
from dureader.query.parse import Query
from dureader.text.clean import fold

_DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:\s?[-/.年_]?\s?(1[0-2]|0?[1-9])(?:\s?[-/.月_]?\s?([0-3]?\d))?)?(?!\d)"
)
_OPENING = 300  # Characters in which a text says when it was issued.
_ALIKE_TEXTS, _ALIKE_TITLES = 75, 70


def latest_first(query: Query, candidates: Sequence[Candidate]) -> list[Candidate]:
    """A question that names a year or the old version is left to mean it."""
    if not candidates or _DATE.search(query.text) or re.search("旧|以前|原来|之前", query.text):
        return list(candidates)
    first = latest = candidates[0]
    if not (date := _date(first.document)):
        return list(candidates)
    for other in candidates[1:]:
        if (own := _date(other.document)) > date and _are_versions(first, other):
            latest, date = other, own
    if latest is first:
        return list(candidates)
    order = [latest, *(one for one in candidates if one is not latest)]
    # The belief that went to either version is belief in this place.
    return [replace(one, score=old.score) for one, old in zip(order, candidates, strict=True)]


def _date(document: Document) -> tuple[int, ...]:
    """The latest date in its `date` field, or else in its name, or else in its opening."""
    named = f"{document.title or ''} {document.name or ''}"
    for text in (str(document.fields.get("date", "")), named, document.text[:_OPENING]):
        if found := _DATE.findall(fold(text)):
            return max(tuple(int(part or 0) for part in one) for one in found)
    return ()


def _are_versions(one: Candidate, other: Candidate) -> bool:
    texts = (c.document.text[slice(*c.context)] for c in (one, other))
    titles = [_DATE.sub("", c.document.title or "") for c in (one, other)]
    return fuzz.ratio(*texts) >= _ALIKE_TEXTS and fuzz.partial_ratio(*titles) >= _ALIKE_TITLES
