"""BERT's WordPiece, as a cut of the text: the pieces and the white space add up to the whole."""

import re
import string
import unicodedata
from collections.abc import Container, Iterator
from itertools import groupby

CONTINUES = "##"
"""The tag of a piece that continues a word. A vocabulary spells a piece as its tag and its text."""

_MAX_WORD = 100
_IDEOGRAPHS = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df"
_IDEOGRAPHS += "\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f"
_RUNS = re.compile(rf"\s+|[{_IDEOGRAPHS}]|[^\s{_IDEOGRAPHS}]+")


def cut_pieces(text: str, pieces: Container[str]) -> Iterator[tuple[str, str]]:
    """(text, tag) pairs. Ideographs and marks stand alone; a word that cannot be spelt is whole."""
    for run in _RUNS.findall(text):
        for marks, characters in groupby(run, _is_mark):
            for word in characters if marks else ["".join(characters)]:
                yield from _longest_first(word, pieces) or [(word, "")]


def _is_mark(character: str) -> bool:
    return character in string.punctuation or unicodedata.category(character).startswith("P")


def _longest_first(word: str, pieces: Container[str]) -> list[tuple[str, str]]:
    found, start = [], 0
    while start < len(word) <= _MAX_WORD:
        tag = CONTINUES if start else ""
        ends = (end for end in range(len(word), start, -1) if tag + word[start:end] in pieces)
        if (end := next(ends, None)) is None:
            return []
        found.append((word[start:end], tag))
        start = end
    return found
