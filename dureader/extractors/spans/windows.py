"""Chooses what the network reads, from the question alone, alike in training and answering.

A passage is an unbroken stretch of one document, so every span in it is a slice of the original.
"""

from typing import NamedTuple

import numpy as np

from dureader.extractors.spans.material import Material
from dureader.extractors.spans.settings import ReadingSettings

# Added to a sentence's relevance, which runs from 0 to 1. Pages tend to answer near their top.
_LEAD_BONUS = 0.25
_LEAD_WORDS = 200
_TITLE_BONUS = 0.2
_FIRST_WINDOW_BONUS = 0.5


class Window(NamedTuple):
    document: int
    token_start: int
    token_end: int

    @property
    def size(self) -> int:
        return self.token_end - self.token_start


def choose_windows(material: Material, settings: ReadingSettings) -> list[Window]:
    if settings.selection == "match":
        return best_windows(material, settings.max_passages, settings.max_passage_words)
    leads = [
        Window(d, 0, min(len(words), settings.max_passage_words))
        for d, words in enumerate(material.documents)
        if words
    ]
    return leads[: settings.max_passages]


def best_windows(material: Material, count: int, size: int) -> list[Window]:
    """Up to `count` windows of whole sentences around the best matches, in reading order.

    Windows do not overlap, and a document's first one counts for more than its later ones.
    """
    windows = []
    for d, words in enumerate(material.documents):
        bounds = words.sentence_bounds
        relevance = material.relevance(d)
        scores = relevance + _LEAD_BONUS * np.exp(-bounds[:-1] / _LEAD_WORDS)
        bonus = _FIRST_WINDOW_BONUS + _TITLE_BONUS * material.overlap(material.titles[d])
        free = np.ones(len(scores), dtype=bool)
        for _ in range(count):
            if not free.any():
                break
            seed = int(np.where(free, scores, -1).argmax())
            first, last = _grow(seed, bounds, free, size)
            free[first:last] = False
            end = min(bounds[last], bounds[first] + size)
            windows.append((-scores[seed] - bonus, Window(d, int(bounds[first]), int(end))))
            bonus = 0
    return sorted(passage for _, passage in sorted(windows)[:count])


def _grow(seed: int, bounds: np.ndarray, free: np.ndarray, size: int) -> tuple[int, int]:
    """Add sentences around the seed, twice as many words after it as before it."""
    first, last = seed, seed + 1
    while True:
        can_precede = first > 0 and free[first - 1] and bounds[last] - bounds[first - 1] <= size
        can_follow = last < len(free) and free[last] and bounds[last + 1] - bounds[first] <= size
        before, after = bounds[seed] - bounds[first], bounds[last] - bounds[seed + 1]
        if can_follow and (after <= 2 * before or not can_precede):
            last += 1
        elif can_precede:
            first -= 1
        else:
            return first, last
