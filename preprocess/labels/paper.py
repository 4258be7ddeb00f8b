"""The paper's four-step locator: find matching runs, merge the close ones, keep the best."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

# The paper gives neither figure.
_MIN_MATCHED_WORDS = 3
_SHORT_ANSWER_WORDS = 2


@dataclass
class _Interval:
    start: int
    end: int
    matched: set[int]
    """Positions in the answer that the interval's runs cover."""


class PaperLocator:
    def __init__(self, texts: Sequence[Sequence[str]], max_gap: int) -> None:
        self._texts = [[(i, w) for i, w in enumerate(text) if _meaningful(w)] for text in texts]
        self._max_gap = max_gap

    def locate(self, reference: Sequence[str]) -> list[tuple[int, int, int]]:
        """The best span as (text, word start, word end). A very short answer gets one a text."""
        answer = [word for word in reference if _meaningful(word)]
        candidates = []
        for t, text in enumerate(self._texts):
            intervals = self._merge(_runs(text, answer))
            best = max(intervals, key=lambda interval: len(interval.matched), default=None)
            if best and len(best.matched) >= min(_MIN_MATCHED_WORDS, len(answer)):
                candidates.append((-len(best.matched), t, best.start, best.end))
        kept = candidates if len(answer) <= _SHORT_ANSWER_WORDS else sorted(candidates)[:1]
        return [(t, start, end) for _, t, start, end in kept]

    def _merge(self, runs: Iterator[_Interval]) -> list[_Interval]:
        intervals: list[_Interval] = []
        for run in runs:
            if intervals and run.start - intervals[-1].end <= self._max_gap:
                if not run.matched <= intervals[-1].matched:
                    intervals[-1].end = run.end
                    intervals[-1].matched |= run.matched
            else:
                intervals.append(run)
        return intervals


def _meaningful(word: str) -> bool:
    return any(character.isalnum() for character in word)


def _runs(text: list[tuple[int, str]], answer: list[str]) -> Iterator[_Interval]:
    """Scan the text, and yield the longest run of the answer's words at each shared word."""
    places = defaultdict(list)
    for j, word in enumerate(answer):
        places[word].append(j)
    i = 0
    while i < len(text):
        best = range(0)
        for j in places.get(text[i][1], ()):
            n = 1
            while i + n < len(text) and j + n < len(answer) and text[i + n][1] == answer[j + n]:
                n += 1
            best = max(best, range(j, j + n), key=len)
        if best:
            yield _Interval(text[i][0], text[i + len(best) - 1][0] + 1, set(best))
        i += max(len(best), 1)
