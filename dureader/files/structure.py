"""Infers the structure of text that came without any, and leaves the text as it is."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dureader.documents import Block, Document, Kind
from dureader.files.limits import Limits
from dureader.files.outline import outlined
from dureader.files.pasted import pasted_blocks

_FIELD = r"[\w\"'][\w\"'. -]*+:(?:[ \t].*+)?\r?\n"
FRONT_MATTER = re.compile(
    rf"\ufeff?\s*+---[ \t]*+\r?\n(?P<fields>(?:(?:#.*+|[ \t\r]*+)\n)*+{_FIELD}"
    rf"(?:{_FIELD}|(?:(?!---)[-\]}}# \t].*+|\r?)\n)*+)(?:---|\.\.\.)[ \t]*+(?:\r?\n|\Z)"
)
_FENCE = re.compile(r"(?<![^\r\n])[ \t]*+(`{3,}+|~{3,}+)([^`\r\n]*+)(?![^\r\n])")


def structured(document: Document) -> Document:
    """The document with blocks. One that has some already is returned as it is."""
    if document.blocks:
        return document
    front = FRONT_MATTER.match(document.text)
    blocks = tuple(inferred_blocks(document.text, front.end() if front else 0))
    return outlined(replace(document, blocks=blocks))


def check_cost(text: str, limits: Limits) -> None:
    """Refuse text that would have too many blocks, without looking for them."""
    lines = sum(map(text.count, "\n\v\f\x85\u2028\u2029")) - text.count("\n\n")
    lines += text.count("\r") - text.count("\r\n")
    limits.check_text(len(text), lines + text.count("\t") + text.count("|") + text.count("<") // 2)


def inferred_blocks(text: str, start: int) -> Iterator[Block]:
    """What the marks from `start` on say. Numbering is left to `outlined`."""
    opening = None
    for fence in _FENCE.finditer(text, start) if "```" in text or "~~~" in text else ():
        if opening is None:
            # A row of tildes is more often an ornament.
            opening = fence if fence[1][0] == "`" or len(fence[1]) == 3 else None
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            yield from pasted_blocks(text, start, opening.start())
            code = text[opening.end() : fence.start()]
            if code.strip():
                first = fence.start() - len(code.lstrip("\r\n"))
                yield Block(Kind.CODE, first, opening.end() + len(code.rstrip()))
            start, opening = fence.end(), None
    yield from pasted_blocks(text, start, len(text))
