"""Maps words and characters to ids."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dureader.errors import InputError
from dureader.storage import read_json, write_json

PADDING, UNKNOWN = 0, 1
RESERVED = 2
CHARACTER_SLOTS = 3


class Vocabulary:
    """Entry `i` of `words` or `characters` has id `i + RESERVED`."""

    def __init__(self, words: Sequence[str], characters: Sequence[str] = ()) -> None:
        self.words, self.characters = list(words), list(characters)
        self._word_ids = {word: i for i, word in enumerate(self.words, RESERVED)}
        self._character_ids = {c: i for i, c in enumerate(self.characters, RESERVED)}

    def __contains__(self, word: object) -> bool:
        return word in self._word_ids

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def word_ids(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._word_ids.get(word, UNKNOWN) for word in words], dtype=np.int32)

    def character_ids(self, words: Sequence[str]) -> np.ndarray:
        """[words, slots]: each word's first, middle and last character; no slots if unused."""
        if not self.characters:
            return np.zeros((len(words), 0), dtype=np.uint16)
        get = self._character_ids.get
        ids = [
            (
                get(word[0], UNKNOWN),
                get(word[len(word) // 2], UNKNOWN) if len(word) > 2 else PADDING,
                get(word[-1], UNKNOWN),
            )
            for word in words
        ]
        return np.array(ids, dtype=np.uint16).reshape(len(words), CHARACTER_SLOTS)

    def save(self, folder: Path) -> None:
        write_json(folder / "vocabulary.json", {"words": self.words, "characters": self.characters})

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        file = folder / "vocabulary.json"
        try:
            return cls(**read_json(file))
        except TypeError as error:
            raise InputError(f"{file} is damaged: {error}") from error
