"""Finds the run of whole words with the best ROUGE-L against a reference, exactly.

With L the common subsequence's length, ROUGE-L is (1 + g²) L / (|span| + g² |reference|). For a
fixed price a character, one alignment pass finds the span with the highest L - price |span|.
Setting the price to that span's ratio and repeating reaches the best ratio in a few passes
(Dinkelbach's method), each linear in the text's length.
"""

from collections.abc import Sequence

import numba
import numpy as np

GAMMA_SQUARED = 1.2**2


class RougeLocator:
    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        """A span never crosses from one of `texts` into the next."""
        words = [word for text in texts for word in text]
        self._codes = _codes("".join(words))
        self._word_ends = np.cumsum([len(word) for word in words], dtype=np.int64)
        self._firsts = np.cumsum([0, *map(len, texts)])
        self._opens = np.isin(np.arange(len(words)), self._firsts)

    def locate(self, reference: Sequence[str]) -> list[tuple[int, int, int]]:
        """The best span as (text, word start, word end), or none if no character is shared."""
        codes = _codes("".join(reference))
        start, end = _best_span(self._codes, self._word_ends, self._opens, codes)
        if end == 0:
            return []
        text = int(np.searchsorted(self._firsts, start, side="right")) - 1
        return [(text, start - int(self._firsts[text]), end - int(self._firsts[text]))]


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32)


@numba.njit(cache=True)
def _best_span(
    text: np.ndarray, word_ends: np.ndarray, opens: np.ndarray, reference: np.ndarray
) -> tuple[int, int]:
    best, best_ratio, price = (0, 0), 0.0, 0.25
    for _ in range(32):
        start, end, gain = _align(text, word_ends, opens, reference, price)
        length = word_ends[end - 1] - (word_ends[start - 1] if start else 0) if end else 0
        common = round(gain + price * length)
        ratio = common / max(length + GAMMA_SQUARED * len(reference), 1.0)
        if ratio > best_ratio + 1e-12:
            best, best_ratio, price = (start, end), ratio, ratio
        elif best_ratio > 0 or price < 1e-9:
            break
        else:  # The price was so high that a word without a match was the cheapest.
            price = 1e-10
    return best


@numba.njit(cache=True)
def _align(
    text: np.ndarray, word_ends: np.ndarray, opens: np.ndarray, reference: np.ndarray, price: float
) -> tuple[int, int, float]:
    # gains[j]: the best L - price |span| of a span that ends here, against reference[:j].
    gains = np.zeros(len(reference) + 1)
    starts = np.zeros(len(reference) + 1, dtype=np.int64)
    best_start, best_end, best_gain, position = 0, 0, -np.inf, 0
    for word in range(len(word_ends)):
        for j in range(len(gains)):
            if gains[j] <= 0 or opens[word]:
                gains[j], starts[j] = 0.0, word
        for character in text[position : word_ends[word]]:
            diagonal, diagonal_start = gains[0], starts[0]
            gains[0] -= price
            for j in range(1, len(gains)):
                above, above_start = gains[j], starts[j]
                gain, start = above - price, above_start
                if character == reference[j - 1] and diagonal + 1 - price > gain:
                    gain, start = diagonal + 1 - price, diagonal_start
                if gains[j - 1] > gain:
                    gain, start = gains[j - 1], starts[j - 1]
                gains[j], starts[j] = gain, start
                diagonal, diagonal_start = above, above_start
        position = word_ends[word]
        if gains[-1] > best_gain + 1e-13:
            best_start, best_end, best_gain = starts[-1], word + 1, gains[-1]
    return best_start, best_end, best_gain if best_end else 0.0
