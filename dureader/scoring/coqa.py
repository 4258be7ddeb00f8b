"""Exact match and F1 as CoQA's official script defines them, with Chinese split by character."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

from dureader.data.coqa import closed_answer

_IDEOGRAPH = re.compile(r"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
_WIDE = re.compile(r"[\u3001-\u303f\uff01-\uff65]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
_ASCII_MARKS = str.maketrans("", "", string.punctuation)


def coqa_em(prediction: str, references: Sequence[str]) -> float:
    return _leaving_one_out(lambda one, other: float(one == other), prediction, references)


def coqa_f1(prediction: str, references: Sequence[str]) -> float:
    """From 0 to 1, over bags of tokens."""
    return _leaving_one_out(_f1, prediction, references)


def _leaving_one_out(
    score: Callable[[list[str], list[str]], float], prediction: str, references: Sequence[str]
) -> float:
    """The mean, over each reference left out, of the best score against the others."""
    predicted = _tokens(prediction)
    *others, best = sorted(score(predicted, _tokens(reference)) for reference in references)
    return (best * len(others) + others[-1]) / len(references) if others else best


def _f1(predicted: list[str], wanted: list[str]) -> float:
    if not predicted or not wanted:
        return float(predicted == wanted)
    return 2 * (Counter(predicted) & Counter(wanted)).total() / (len(predicted) + len(wanted))


def _tokens(text: str) -> list[str]:
    """A text without Chinese is split exactly as the official script does."""
    text = closed_answer(text) or text.lower()
    if _IDEOGRAPH.search(text) or _WIDE.search(text):
        text = _NOT_ASCII.sub(lambda one: " " if _is_mark(one[0]) else one[0], text)
        return _IDEOGRAPH.sub(r" \g<0> ", text.translate(_ASCII_MARKS)).split()
    return _ARTICLE.sub(" ", text.translate(_ASCII_MARKS)).split()


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("P")
