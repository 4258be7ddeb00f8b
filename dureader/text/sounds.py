"""How Chinese characters sound, in pinyin, and which sound alike."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

_READINGS = 2
"""A character's later readings are rare ones."""
_LONGEST_SYLLABLE = 6


def homophones(character: str) -> str:
    """The common Simplified characters that can be read as this one usually is, in any tone."""
    usual, characters = _tables()
    return characters[_toneless(usual[character])] if character in usual else ""


def sounds_alike(first: str, second: str, *, in_tone: bool = False) -> bool:
    """Whether the usual readings of two characters are the same, and if asked, their tones."""
    one, other = (_tables()[0][character] for character in (first, second))
    return one == other if in_tone else _toneless(one) == _toneless(other)


def spellings(letters: str, most: int) -> Iterator[list[str]]:
    """Each way to cut letters into at most `most` syllables, as the characters of each syllable.

    >>> [len(syllables) for syllables in spellings("xian", 2)]
    [1, 2]
    """
    if not letters:
        yield []
    elif most:
        characters = _tables()[1]
        for size in range(min(len(letters), _LONGEST_SYLLABLE), 0, -1):
            if size > 1 and (own := characters.get(letters[:size])):
                yield from ([own, *rest] for rest in spellings(letters[size:], most - 1))


@cache
def _tables() -> tuple[dict[str, str], dict[str, str]]:
    """The usual reading of each character of GB 2312, and the characters of each toneless syllable.

    It reads pypinyin's table alone: importing the package would load all its phrases as well.
    """
    file = Path(str(distribution("pypinyin").locate_file("pypinyin/pinyin_dict.json")))
    table = json.loads(file.read_text(encoding="utf-8"))
    usual, characters = {}, defaultdict[str, str](str)
    for character in _common_characters():
        readings = table[str(ord(character))].split(",")
        usual[character] = readings[0]
        for syllable in list(dict.fromkeys(map(_toneless, readings)))[:_READINGS]:
            characters[syllable] += character
    return usual, dict(characters)


def _toneless(reading: str) -> str:
    marked = unicodedata.normalize("NFD", reading).replace("u\u0308", "v")
    return marked.encode("ascii", "ignore").decode()


def _common_characters() -> str:
    every = "".join(map(chr, range(0x4E00, 0xA000)))
    return every.encode("gb2312", "ignore").decode("gb2312")
