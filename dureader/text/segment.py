"""Cuts text into words and sentences that know where they came from."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Literal

import numpy as np
import rjieba

from dureader.text.clean import clean, fold
from dureader.text.wordpiece import cut_pieces

Segmenter = Literal["rjieba", "jieba", "jieba+classes", "wordpiece"]
"""Plain `jieba` gives no word classes, and models that were trained on it expect none."""

MAX_SENTENCE_WORDS = 64
_STOPS = frozenset("。!?;")
_CLOSERS = _STOPS | frozenset("”’」』)】》")
_PAUSES = frozenset(",、:")


@dataclass(frozen=True)
class Words:
    """A text's folded words, without white space. Word `i` is `original[starts[i]:ends[i]]`."""

    words: list[str]
    tags: list[str]
    """jieba's word classes, or WordPiece's `##`; empty where the segmenter gives none."""
    starts: np.ndarray
    ends: np.ndarray
    opens_paragraph: np.ndarray
    follows_space: np.ndarray
    sentence_bounds: np.ndarray
    """Sentence `s` is words `sentence_bounds[s]` up to `sentence_bounds[s + 1]`."""

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def sentences(self) -> list[str]:
        return ["".join(self.words[a:b]) for a, b in pairwise(self.sentence_bounds.tolist())]

    @cached_property
    def sentence_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sentence_bounds) - 1), np.diff(self.sentence_bounds))

    def char_span(self, token_start: int, token_end: int) -> tuple[int, int]:
        return int(self.starts[token_start]), int(self.ends[token_end - 1])


def segment(original: str, segmenter: Segmenter = "rjieba", pieces: Iterable[str] = ()) -> Words:
    """`pieces` is the vocabulary, which only `wordpiece` cuts by."""
    cleaned = clean(original)
    words, tags, firsts, lasts, opens_paragraph = [], [], [], [], []
    position, new_line = 0, True
    text = fold(cleaned.text)
    cut = cut_pieces(text, pieces) if segmenter == "wordpiece" else _CUTTERS[segmenter](text)
    for word, tag in cut:
        if word.isspace():
            new_line = new_line or "\n" in word
        else:
            words.append(word)
            tags.append(tag)
            firsts.append(position)
            lasts.append(position + len(word) - 1)
            opens_paragraph.append(new_line)
            new_line = False
        position += len(word)
    return Words(
        words,
        tags,
        cleaned.starts[firsts],
        cleaned.ends[lasts],
        np.array(opens_paragraph, dtype=bool),
        np.array(firsts) > np.array([-1, *lasts][:-1]) + 1,
        np.array(_sentence_bounds(words, opens_paragraph)),
    )


def _sentence_bounds(words: list[str], opens_paragraph: list[bool]) -> list[int]:
    bounds, stopped, pause = [0], False, 0
    for i, word in enumerate(words):
        if i and (opens_paragraph[i] or (stopped and word not in _CLOSERS)):
            bounds.append(i)
            stopped = False
        elif i - bounds[-1] >= MAX_SENTENCE_WORDS:
            bounds.append(pause if pause > bounds[-1] else i)
            stopped = False
        # A dot ends a sentence after Chinese, but not in 3.5, in "1." or in an address.
        if word in _STOPS or (word == "." and i and not words[i - 1].isascii()):
            stopped = True
        elif word in _PAUSES:
            pause = i + 1
    return [*bounds, len(words)] if words else bounds


@cache
def _python_jieba() -> Callable[[str], Iterable[str]]:
    import jieba

    jieba.setLogLevel(logging.WARNING)
    return jieba.Tokenizer().cut


@lru_cache(maxsize=100_000)
def _word_class(word: str) -> str:
    """A word that the dictionary lacks takes the class of its last part."""
    return rjieba.tag(word)[-1][1]


_CUTTERS: dict[str, Callable[[str], Iterable[tuple[str, str]]]] = {
    "rjieba": rjieba.tag,
    "jieba": lambda text: ((word, "") for word in _python_jieba()(text)),
    "jieba+classes": lambda text: ((word, _word_class(word)) for word in _python_jieba()(text)),
}
