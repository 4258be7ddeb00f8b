"""Exact match and F1 as CMRC 2018 defines them."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from dureader.scoring.rouge import require_list

_IGNORED = str.maketrans("", "", "-:_*^/\\~`+=，。：？！“”；’《》·、「」（）－～『』")
# CMRC splits what is not Chinese with NLTK. This keeps its common rules: these marks stand
# alone, except a comma before a digit and a full stop inside a word.
_LETTER = r"""[^\s\u4e00-\u9fa5;@#$%&?!()\[\]{}<>",.‘«»„\u2012-\u2015]"""
_TOKEN = re.compile(rf"\.{{2,}}|(?:{_LETTER}|,(?=\d)|\.(?={_LETTER}))+|\S")


def squad_em(prediction: str, references: Sequence[str]) -> float:
    """1 if the prediction is a reference, letter case and listed punctuation aside."""
    return float(bool(prediction) and _normalise(prediction) in map(_normalise, references))


def squad_f1(prediction: str, references: Sequence[str]) -> float:
    """The best F1, from 0 to 1, of the longest run of tokens shared with a reference."""
    require_list(references)
    predicted = _TOKEN.findall(_normalise(prediction))
    matcher = SequenceMatcher(b=predicted, autojunk=False)
    best = 0.0
    for reference in set(references):
        wanted = _TOKEN.findall(_normalise(reference))
        matcher.set_seq1(wanted)
        if shared := matcher.find_longest_match().size:
            best = max(best, 2 * shared / (len(predicted) + len(wanted)))
    return best


def _normalise(text: str) -> str:
    return text.lower().strip().translate(_IGNORED)
