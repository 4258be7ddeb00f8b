"""The terms of a text. An index stores their keys, so changing them changes its format.

A token is a Chinese character, a run of letters or a run of digits, folded. The terms are the
tokens, the pairs of neighbouring tokens, and codes: KD-310 gives kd, 310, their pair and kd310.
A key is a 40-bit hash, so that no vocabulary is stored and no step loops over words in Python.
"""

import sys
from collections.abc import Sequence
from functools import cached_property
from hashlib import shake_128
from typing import NamedTuple

import numpy as np

from dureader.text.clean import fold

KEY_BITS = 40
_OTHER, _CHARACTER, _LETTER, _DIGIT = range(4)
_FIRST_IDEOGRAPH = 0x2E80
_SPACE, _POINT = ord(" "), ord(".")
# A hash is the sum of each code point times the factor of its place.
_FACTORS = np.frombuffer(shake_128(b"dureader").digest(8 * 256), "<u8") | np.uint64(1)
_NEXT = np.uint64(0x9E3779B97F4A7C15)
# Each code point's folded form times four, plus its class. Filled as they are met.
_TABLE = np.zeros(sys.maxunicode + 1, np.uint32)


class Terms(NamedTuple):
    keys: np.ndarray
    starts: np.ndarray
    """Where each begins in the text."""


class Tokens:
    """A text's tokens, from which each kind of term is made. None reaches over a line's end."""

    def __init__(self, text: str) -> None:
        self._points, classes = _classified(f"{text}\n")
        inside, alone = classes != _OTHER, classes == _CHARACTER
        changes = classes[1:] != classes[:-1]
        self._starts = np.flatnonzero(inside & (alone | np.append(True, changes)))
        self._ends = np.flatnonzero(inside & (alone | np.append(changes, True))) + 1
        self._classes = classes[self._starts]
        self._hashes = _hashes(self._points[inside], self._ends - self._starts)
        # For runs of one token, of two and so on: their hashes and their first tokens.
        self._runs = [(self._hashes, np.arange(len(self._hashes)))]

    def grams(self, size: int) -> Terms:
        """Each run of `size` neighbouring tokens."""
        while len(self._runs) < size:
            hashes, firsts = self._runs[-1]
            longer = self._touching[firsts + (len(self._runs) - 1)]
            firsts = firsts[longer]
            self._runs.append(
                (hashes[longer] * _NEXT + self._hashes[firsts + len(self._runs)], firsts)
            )
        hashes, firsts = self._runs[size - 1]
        return Terms(_keys(hashes), self._starts[firsts])

    def codes(self) -> Terms:
        """Words of letters and digits, keyed as `find_codes` spells them. KD 310 counts too."""
        latin = np.flatnonzero(self._classes > _CHARACTER)
        if len(latin) < 2:
            return Terms(self._hashes[:0], self._starts[:0])
        classes = self._classes[latin]
        gaps = np.where(np.diff(latin) == 1, self._gaps[latin[:-1]], ord("\n"))
        joined = (gaps == 0) | _joiner(gaps)
        spaced = (gaps == _SPACE) & (classes[:-1] == _LETTER) & (classes[1:] == _DIGIT)
        mixed = classes[:-1] != classes[1:]
        chains = [_chains(joined, joined & mixed), _chains(joined | spaced, spaced)]
        first, last = latin[np.concatenate(chains, axis=1)]
        starts, lengths = self._starts[first], self._ends[last] - self._starts[first]
        points = self._points[ranges(starts, lengths)]
        spelt = (points == _POINT) | ~(_joiner(points) | (points == _SPACE))
        lengths = np.add.reduceat(spelt, lengths.cumsum() - lengths, dtype=np.intp)
        return Terms(_keys(_hashes(points[spelt], lengths)), starts)

    @cached_property
    def _touching(self) -> np.ndarray:
        """Whether each token has a neighbour after it.

        A space parts two Chinese characters, but not 第 from 10, nor KD from 310.
        """
        gaps, chinese = self._gaps, self._classes == _CHARACTER
        spaced = _joiner(gaps) | (gaps == _SPACE)
        return np.append((gaps == 0) | (spaced & ~(chinese[:-1] & chinese[1:])), False)

    @cached_property
    def _gaps(self) -> np.ndarray:
        """What parts each token from the next: 0, one code point, or a line's end for more."""
        ends = self._ends[:-1]
        widths = self._starts[1:] - ends
        return np.where(widths > 1, ord("\n"), self._points[ends] * (widths == 1))


def spelt_keys(words: Sequence[str]) -> np.ndarray:
    """The key of each folded word taken whole: that of a token or a code that is spelt so."""
    return _keys(_hashes(_points("".join(words)), np.array([len(w) for w in words], np.intp)))


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The `length` numbers from each `start`, end to end."""
    found = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    found += np.arange(len(found))
    return found


def _points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _classified(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The folded code points, and the class of each."""
    points = _points(text)
    entries = _TABLE.take(points)
    if not entries.all():
        new = np.unique(points[entries == 0])
        _TABLE[new] = [_entry(fold(chr(point))) for point in new.tolist()]
        entries = _TABLE.take(points)
    return entries >> 2, (entries & 3).astype(np.uint8)


def _entry(character: str) -> int:
    if not character.isalnum():
        return max(ord(character), 1) << 2 | _OTHER
    if ord(character) >= _FIRST_IDEOGRAPH:
        return ord(character) << 2 | _CHARACTER
    return ord(character) << 2 | (_LETTER if character.isalpha() else _DIGIT)


def _joiner(points: np.ndarray) -> np.ndarray:
    return (points == ord("-")) | (points == ord("_")) | (points == _POINT)


def _chains(links: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """The first and the last token of each run of `links` that has a `needed` one."""
    breaks = np.concatenate([[-1], np.flatnonzero(~links), [len(links)]])
    after = np.unique(breaks.searchsorted(np.flatnonzero(needed)))
    return np.stack([breaks[after - 1] + 1, breaks[after]])


def _hashes(points: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    places = ranges(np.zeros_like(lengths), lengths)
    return np.add.reduceat(points * _FACTORS.take(places & 255), lengths.cumsum() - lengths)


def _keys(hashes: np.ndarray) -> np.ndarray:
    return hashes >> np.uint64(64 - KEY_BITS)
