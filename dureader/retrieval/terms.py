"""The words that are searched for. An index depends on them: changing them changes its format."""

import re
from hashlib import blake2b

import numpy as np
import rjieba

from dureader.text.clean import display, fold

_WORDS = re.compile(r"[a-z]+|[0-9]+|[^\W_a-z0-9]+")
_QUESTION_WORD = re.compile(
    "为?什么样?|啥|谁|哪[个些里儿位年种家]?|哪一[年个]|何[时处地]|为何|如何|怎[么样]|怎么[样办]"
    "|多[少久大长]|几个?|吗|呢|请问"
)


def words(text: str) -> list[str]:
    """Folded dictionary words, with letters and digits apart so that X100 matches X 100.

    Guessing unknown words is off: it cuts a name one way in a question and another in a text.
    """
    return _WORDS.findall(" ".join(rjieba.cut(fold(display(text)), False)))


def question_words(question: str) -> list[str]:
    """Words such as 什么 are rare in documents, so they would weigh heavily and mean nothing."""
    found = words(question)
    return [word for word in found if not _QUESTION_WORD.fullmatch(word)] or found


def hashes(vocabulary: list[str]) -> np.ndarray:
    """A stable 64-bit key for each word, so that a search needs no dictionary in memory."""
    digests = b"".join(blake2b(word.encode(), digest_size=8).digest() for word in vocabulary)
    return np.frombuffer(digests, "<u8")
