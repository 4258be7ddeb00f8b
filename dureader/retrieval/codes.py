"""Keeps what is said of KD-315 from answering a question about KD-310."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from dureader.documents import Kind
from dureader.query.parse import Query, find_codes
from dureader.retrieval.passages import Passage
from dureader.text.clean import fold

_STATEMENT = re.compile(r"[^。！？；\n]+[。！？；]*")
_EXCEPTED = re.compile(r"除[^，,。]{1,40}?外|[^，,。（(]{1,40}除外")
_PART = re.compile(r"[a-z]+|\d+|\.")


def with_codes(query: Query, passages: Sequence[Passage]) -> list[Passage]:
    """The passages, or the parts of them, that are not about a rival of a code in the question.

    A version is no code: what came with 5.0 holds in 6.5 too.
    """
    codes = [code for code in query.codes if "." not in code]
    return [part for one in passages for part in _parts(codes, one)] if codes else list(passages)


def holds(text: str, code: str) -> bool:
    """KD-310, kd310 and KD 310 are one code, and KD-3100 and KD-310S are others."""
    return spellings(code).search(fold(text)) is not None


def spellings(code: str) -> re.Pattern[str]:
    letters = r"[-_ ]?".join(re.escape(character) for character in code)
    return re.compile(rf"(?<![a-z0-9]){letters}(?![a-z0-9])", re.IGNORECASE)


def _parts(codes: Sequence[str], passage: Passage) -> list[Passage]:
    if passage.kind == Kind.ROW:
        cells = " ".join(piece.text for piece in passage.pieces)
        return [] if _is_foreign(codes, cells, _is_foreign(codes, passage.path)) else [passage]
    text, by_heading = passage.text, _is_foreign(codes, passage.path)
    marked, foreign = [], by_heading
    for sentence in _STATEMENT.finditer(text):
        opens_line = text[sentence.start() - 1 : sentence.start()] in ("", "\n")
        foreign = _is_foreign(codes, sentence[0], by_heading if opens_line else foreign)
        marked.append((foreign, passage.start + sentence.start(), passage.start + sentence.end()))
    if not any(foreign for foreign, _, _ in marked):
        return [passage]
    runs = (list(run) for foreign, run in groupby(marked, lambda one: one[0]) if not foreign)
    own = ((run[0][1], run[-1][2]) for run in runs)
    return [replace(passage, start=a, end=b, reach=(a, b), lead=None) for a, b in own]


def _is_foreign(codes: Sequence[str], text: str, otherwise: bool = False) -> bool:
    """Whether the text names a rival in place of a code; if it names neither, `otherwise`.

    What is said of all but a rival holds for the code too.
    """
    named = {_family(code) for code in find_codes(_EXCEPTED.sub("", text))}
    held = {_family(code) for code in codes if holds(text, code)}
    return not held and (otherwise or any(_family(code) in named for code in codes))


def _family(code: str) -> str:
    """The letters that a product line shares."""
    return next(part for part in _PART.findall(code) if part.isalpha())
