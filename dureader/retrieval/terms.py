"""The words that are searched for. An index depends on them: changing them changes its format."""

import re
from hashlib import blake2b

import numpy as np
import rjieba

from dureader.text.clean import display, fold

_WORDS = re.compile(r"[a-z]+|[0-9]+|[^\W_a-z0-9]+")
_QUESTION_WORDS = frozenset(
    ["什么", "什么样", "啥", "谁", "哪", "哪个", "哪些", "哪里", "哪儿", "哪位", "哪一年", "哪年", "哪种", "哪家", "何时", "何处", "何地", "为何", "为什么", "怎么", "怎样", "怎么样", "怎么办", "如何", "多少", "多久", "多大", "多长", "几", "几个", "吗", "呢", "请问"]
)


def words(text: str) -> list[str]:
    """Folded dictionary words, with letters and digits apart so that X100 matches X 100.

    Guessing unknown words is off: it cuts a name one way in a question and another in a text.
    """
    return _WORDS.findall(" ".join(rjieba.cut(fold(display(text)), False)))


def question_words(question: str) -> list[str]:
    """Words such as 什么 are rare in documents, so they would weigh heavily and mean nothing."""
    found = words(question)
    return [word for word in found if word not in _QUESTION_WORDS] or found


def hashes(vocabulary: list[str]) -> np.ndarray:
    """A stable 64-bit key for each word, so that a search needs no dictionary in memory."""
    digests = b"".join(blake2b(word.encode(), digest_size=8).digest() for word in vocabulary)
    return np.frombuffer(digests, "<u8")
