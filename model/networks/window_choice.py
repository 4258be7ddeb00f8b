"""The sliding window of MCTest (Richardson et al. 2013), over characters, with no distance term.

The question and an option make one set. A window as long as that set slides over the passage and
sums log(1 + 1 / count in the passage) over the members that it covers. The best window scores.
"""

from collections import Counter

import numpy as np

from model.networks.choosing import ChoiceRule
from preprocess.choice.question import BLANK


class WindowChoice(ChoiceRule):
    def scores(
        self, question: list[str], passage: list[str], candidates: list[list[str]]
    ) -> list[float]:
        text = _characters(passage)
        counts = Counter(text)
        rarity = np.log1p([1 / counts[character] for character in text])
        found = []
        for candidate in candidates:
            wanted = set(_characters(question + candidate))
            gains = rarity * [character in wanted for character in text]
            best = np.convolve(gains, np.ones(len(wanted))).max() if text and wanted else 0
            found.append(round(float(best), 9))  # Or the order of a sum would break ties.
        return found


def _characters(words: list[str]) -> list[str]:
    return [c for word in words if word != BLANK for c in word if c.isalnum()]
