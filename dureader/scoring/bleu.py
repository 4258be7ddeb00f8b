"""Character-level corpus BLEU: n-gram counts for many questions at once, and their score."""

from collections.abc import Sequence

import numpy as np

ORDERS = np.arange(1, 5)
# Questions sorted together: enough to hide NumPy's overhead, few enough to stay in cache.
_CHUNK = 128
_CODE_POINT_BITS = 21


def clipped_matches(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> np.ndarray:
    """(questions, 4): predicted n-grams, each counted at most as often as one reference has it.

    The texts must hold no whitespace.
    """
    matches = np.zeros((len(predictions), len(ORDERS)))
    for start in range(0, len(predictions), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        matches[chunk] = _match_chunk(predictions[chunk], references[chunk])
    return matches


def closest_length(prediction: str, references: Sequence[str]) -> int:
    """The reference length nearest to the prediction's; the shorter on a tie."""
    return min((abs(len(text) - len(prediction)), len(text)) for text in references)[1]


def corpus_bleu(
    matches: np.ndarray,
    ngrams: np.ndarray,
    length: np.ndarray,
    reference_length: np.ndarray,
    smoothed: bool,
) -> np.ndarray:
    """(corpora, 4): BLEU-1 to BLEU-4 from summed counts. The plain scorer's is `smoothed`."""
    above, below = (1e-15, 1e-9) if smoothed else (0.0, 0.0)
    precisions = ratio(matches + above, ngrams + below)
    brevity = np.exp(np.minimum(0, 1 - ratio(reference_length + below, length + above)))
    return brevity[:, None] * np.cumprod(precisions, axis=1) ** (1 / ORDERS)


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """`above / below`, and 0 where `below` is 0."""
    return np.divide(above, below, out=np.zeros(above.shape), where=below != 0)


def _match_chunk(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> np.ndarray:
    """Sort all positions by (question, n-gram), then lengthen only the n-grams that matched."""
    # Predictions and references end in different whitespace, so no match runs past an end.
    texts = [text + "\n" for text in predictions]
    texts += [text + " " for group in references for text in group]
    count = len(predictions)
    question_of = np.concatenate(
        [np.arange(count), np.repeat(np.arange(count), [len(group) for group in references])]
    )
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    text_at = np.repeat(np.arange(len(texts)), [len(text) for text in texts])

    matches = np.zeros((count, len(ORDERS)))
    positions, prefixes = np.arange(len(codes)), question_of[text_at]
    for n in range(len(ORDERS)):
        if not len(positions):
            break
        keys = prefixes << _CODE_POINT_BITS | codes[positions + n]
        order = np.argsort(keys, kind="stable")  # Stable, so each text's copies stay together.
        positions = positions[order]
        owners = text_at[positions]
        new_ngram = _changes(keys[order])
        runs = np.flatnonzero(new_ngram | _changes(owners))  # One n-gram in one text.
        copies = np.diff(runs, append=len(positions))
        predicted = owners[runs] < count
        first_runs = np.flatnonzero(new_ngram[runs])
        clipped = np.minimum(
            (copies * predicted)[first_runs], np.maximum.reduceat(copies * ~predicted, first_runs)
        )
        matches[:, n] = np.bincount(question_of[owners[new_ngram]], clipped, minlength=count)
        prefixes = np.cumsum(new_ngram) - 1
        matched = clipped[prefixes] > 0
        positions, prefixes = positions[matched], prefixes[matched]
    return matches


def _changes(values: np.ndarray) -> np.ndarray:
    return np.concatenate([[True], values[1:] != values[:-1]])
