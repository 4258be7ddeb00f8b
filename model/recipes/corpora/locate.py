"""Finds a quotation from a raw file in the text that was extracted from it."""

import re
import unicodedata

import numpy as np
from rapidfuzz import fuzz

from model.encoder.examples import Range

_LINK = re.compile(r"\]\([^)\s]*\)|</?[a-z]+(?: [^<>]*)?>|\[\^\w+\]")
_INLINE = re.compile(r"`|\*\*")
_MIN_LIKENESS = 85


class Locator:
    """Compares letters and digits alone, since extraction drops markup and redraws tables."""

    def __init__(self, raw: str, text: str) -> None:
        self._raw, self._text = raw, text
        self._places = np.flatnonzero([character.isalnum() for character in text])
        self._letters = _letters(text)

    def evidence(self, start: int, end: int) -> Range | None:
        quoted = self._raw[start:end]
        for wanted in filter(None, map(_letters, (quoted, _LINK.sub("", quoted)))):
            if hits := [hit.span() for hit in re.finditer(re.escape(wanted), self._letters)]:
                share = len(self._letters) * start / len(self._raw)
                return self._whole(*min(hits, key=lambda hit: abs(hit[0] - share)))
        near = fuzz.partial_ratio_alignment(
            _letters(_LINK.sub("", quoted)), self._letters, score_cutoff=_MIN_LIKENESS
        )
        return self._whole(near.dest_start, near.dest_end) if near else None

    def answer(self, start: int, end: int, evidence: Range) -> Range | None:
        quoted = self._raw[start:end]
        for wanted in filter(None, (quoted, _INLINE.sub("", _LINK.sub("", quoted)).strip("[ "))):
            if (at := self._text.find(wanted, *evidence)) >= 0:
                return at, at + len(wanted)
        return None

    def _whole(self, first: int, stop: int) -> Range:
        """With the marks that open and close it."""
        start, end, text = int(self._places[first]), int(self._places[stop - 1]) + 1, self._text
        while start and (
            unicodedata.category(text[start - 1]) in ("Ps", "Pi") or text[start - 1] in "-./$"
        ):
            start -= 1
        while end < len(text) and not (text[end].isalnum() or text[end].isspace()):
            if unicodedata.category(text[end]) in ("Ps", "Pi"):
                break
            end += 1
        return start, end


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
