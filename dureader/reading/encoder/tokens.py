"""From a question and a passage to the encoder's input. Training and answering both come here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from dureader.errors import InputError
from dureader.reading.readings import Row
from dureader.text.clean import clean, fold

TOKENIZER = "tokenizer.json"
LINE_BREAK = "¶"
# A Latin word or a number is cut the same way whether or not a space stands before it.
_WORD_START = re.compile(r"(?<=[^\s0-9a-z.])(?=[0-9a-z])")
_LINE = re.compile(r"[^\n]+|\n\s*")


class Role(IntEnum):
    """What a token is part of. Its segment is this, plus `len(Role)` if the other side has it."""

    QUESTION = 0
    PATH = 1
    TEXT = 2
    LABEL = 3


SEGMENTS = tuple(f"{role.name.lower()}{end}" for end in ("", " shared") for role in Role)


class Cut(NamedTuple):
    """A text's tokens: their ids, their folded texts, and their ranges [T, 2] in the original."""

    ids: np.ndarray
    words: list[str]
    offsets: np.ndarray


class Window(NamedTuple):
    """One input to the network. It holds the row's tokens `first:stop`, from position `at`."""

    ids: np.ndarray
    segments: np.ndarray
    at: int
    first: int
    stop: int


@dataclass(frozen=True)
class Layout:
    """A row's tokens, with -1 for the offsets of labels. Only a very long row has two windows."""

    offsets: np.ndarray
    windows: list[Window]


class Tokens:
    """Cuts text with a BERT's or an XLM-R's tokenizer, and lays it out as that model expects."""

    def __init__(self, tokenizer: Tokenizer, positions: int) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # A "[SEP]" in a document is only text.
        self._tokenizer, self._positions = tokenizer, positions
        self._open, *self._between, self._close = tokenizer.encode("", "").ids
        self._space = tokenizer.token_to_id("▁")
        self.line_break = tokenizer.token_to_id(LINE_BREAK) or self._close

    @classmethod
    def load(cls, folder: Path, positions: int) -> "Tokens":
        try:
            return cls(Tokenizer.from_file(str(folder / TOKENIZER)), positions)
        except Exception as error:  # The library raises nothing narrower.
            raise InputError(f"{folder / TOKENIZER} is missing or damaged: {error}") from error

    def save(self, folder: Path) -> None:
        (folder / TOKENIZER).write_text(self._tokenizer.to_str(), encoding="utf-8")

    def cut(self, original: str) -> Cut:
        """Spaces give no token, and a run of line breaks gives one."""
        cleaned = clean(original)
        text = fold(cleaned.text)
        ids, ranges = [], []
        for line in _LINE.finditer(text):
            if line[0][0] == "\n":
                ids.append(self.line_break)
                ranges.append((line.start(), line.start() + 1))
                continue
            parts = _WORD_START.split(line[0])
            places: list[int] = []
            at = line.start()
            for part in parts:
                places += range(at, at + len(part) + 1)
                at += len(part)
            found = self._tokenizer.encode(" ".join(parts), add_special_tokens=False)
            for token, (start, end) in zip(found.ids, found.offsets, strict=True):
                start, end = places[start], places[end]
                start += len(text[start:end]) - len(text[start:end].lstrip())
                if token != self._space and start < end:
                    ids.append(token)
                    ranges.append((start, end))
        starts, ends = np.array(ranges, np.int64).reshape(-1, 2).T
        offsets = np.stack([cleaned.starts[starts], cleaned.ends[ends - 1]], 1).astype(np.int64)
        return Cut(np.array(ids, np.int64), [text[a:b] for a, b in ranges], offsets)

    def short(self, text: str) -> Cut:
        """A question or a path. Over a fifth of the positions, it keeps its two ends."""
        cut, half = self.cut(" ".join(text.split())), self._positions // 10
        if len(cut.ids) <= 2 * half:
            return cut
        kept = [*range(half), *range(len(cut.ids) - half, len(cut.ids))]
        return Cut(cut.ids[kept], [cut.words[i] for i in kept], cut.offsets[kept])

    def lay_out(self, question: Cut, row: Row) -> Layout:
        """The question, the separator, the path, a line break, and the pieces."""
        path, asked = self.short(row[0]), "".join(question.words)
        ids, words, roles, offsets = [], [], [], [np.empty((0, 2), np.int64)]
        for text, start in row[1]:
            cut = self.cut(text)
            ids += cut.ids.tolist()
            words += cut.words
            roles += [Role.LABEL if start is None else Role.TEXT] * len(cut.ids)
            offsets.append(np.full_like(cut.offsets, -1) if start is None else cut.offsets + start)
        head = [self._open, *question.ids.tolist(), *self._between]
        head += [*path.ids.tolist(), self.line_break]
        above = [*_segments(path.words, [Role.PATH] * len(path.words), asked), Role.PATH]
        segments, windows = _segments(words, roles, asked), []
        for first, stop in _stretches(len(ids), self._positions - len(head) - 1):
            read = "".join([*path.words, *words[first:stop]])
            own = _segments(question.words, [Role.QUESTION] * len(question.words), read)
            before = [Role.QUESTION, *own, *[Role.QUESTION] * len(self._between), *above]
            windows.append(
                Window(
                    np.array([*head, *ids[first:stop], self._close], np.int64),
                    np.array([*before, *segments[first:stop], Role.TEXT], np.int64),
                    len(head),
                    first,
                    stop,
                )
            )
        return Layout(np.concatenate(offsets), windows)


def _segments(words: list[str], roles: Sequence[int], other: str) -> list[int]:
    shared = len(Role)
    return [
        role + shared * (word.isalnum() and word in other)
        for word, role in zip(words, roles, strict=True)
    ]


def _stretches(length: int, room: int) -> list[tuple[int, int]]:
    """Ranges of at most `room` that cover `length`, and overlap by a quarter or more."""
    if length <= room:
        return [(0, length)]
    firsts = [*range(0, length - room, room - room // 4), length - room]
    return [(first, first + room) for first in firsts]
