"""Exact match and F1 as CMRC 2018 defines them."""

import re
from collections.abc import Sequence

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
    runs = _Runs(predicted)
    best = 0.0
    for reference in set(references):
        wanted = _TOKEN.findall(_normalise(reference))
        if shared := runs.longest_in(wanted):
            best = max(best, 2 * shared / (len(predicted) + len(wanted)))
    return best


class _Runs:
    """Every run of a text's tokens, as a suffix automaton. difflib is quadratic on repeats."""

    def __init__(self, tokens: Sequence[str]) -> None:
        # For each state: where a token leads, the state of its next shorter ends, its longest run.
        moves: list[dict[str, int]] = [{}]
        shorter, longest, state = [-1], [0], 0
        for token in tokens:
            new = len(moves)
            moves.append({})
            shorter.append(0)
            longest.append(longest[state] + 1)
            while state >= 0 and moves[state].setdefault(token, new) == new:
                state = shorter[state]
            if state >= 0:
                shorter[new] = known = moves[state][token]
                if longest[known] > longest[state] + 1:
                    moves.append(dict(moves[known]))
                    shorter.append(shorter[known])
                    longest.append(longest[state] + 1)
                    shorter[known] = shorter[new] = new + 1
                    while state >= 0 and moves[state].get(token) == known:
                        moves[state][token] = new + 1
                        state = shorter[state]
            state = new
        self._moves, self._shorter, self._longest = moves, shorter, longest

    def longest_in(self, tokens: Sequence[str]) -> int:
        state = length = best = 0
        for token in tokens:
            while state and token not in self._moves[state]:
                state = self._shorter[state]
                length = self._longest[state]
            if token in self._moves[state]:
                state, length = self._moves[state][token], length + 1
            best = max(best, length)
        return best


def _normalise(text: str) -> str:
    return text.lower().strip().translate(_IGNORED)
