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
    """One question's F1 as CMRC 2018 defines it, from the longest run of shared tokens.

    Args:
        prediction: The predicted answer.
        references: The reference answers, of which the best counts.

    Example:
        >>> squad_f1("北京", ["北海"])
        0.5
    """
    require_list(references)
    predicted = _TOKEN.findall(_normalise(prediction))
    runs = _SuffixAutomaton(predicted)
    best = 0.0
    for reference in set(references):
        wanted = _TOKEN.findall(_normalise(reference))
        if shared := runs.longest_in(wanted):
            best = max(best, 2 * shared / (len(predicted) + len(wanted)))
    return best


class _SuffixAutomaton:
    """Finds the longest common run of tokens in linear time. difflib is quadratic on repeats."""

    def __init__(self, tokens: Sequence[str]) -> None:
        # For each state: its transitions, its suffix link, and the length of its longest run.
        moves: list[dict[str, int]] = [{}]
        links, longest, state = [-1], [0], 0
        for token in tokens:
            new = len(moves)
            moves.append({})
            links.append(0)
            longest.append(longest[state] + 1)
            while state >= 0 and moves[state].setdefault(token, new) == new:
                state = links[state]
            if state >= 0:
                links[new] = known = moves[state][token]
                if longest[known] > longest[state] + 1:
                    moves.append(dict(moves[known]))
                    links.append(links[known])
                    longest.append(longest[state] + 1)
                    links[known] = links[new] = new + 1
                    while state >= 0 and moves[state].get(token) == known:
                        moves[state][token] = new + 1
                        state = links[state]
            state = new
        self._moves, self._links, self._longest = moves, links, longest

    def longest_in(self, tokens: Sequence[str]) -> int:
        state = length = best = 0
        for token in tokens:
            while state and token not in self._moves[state]:
                state = self._links[state]
                length = self._longest[state]
            if token in self._moves[state]:
                state, length = self._moves[state][token], length + 1
            best = max(best, length)
        return best


def _normalise(text: str) -> str:
    return text.lower().strip().translate(_IGNORED)
