"""Which examples each step, process and pass takes. It all follows from the seed."""

from collections.abc import Iterator, Sequence

import numpy as np


def batches(count: int, batch_size: int, seed: int, epoch: int) -> list[np.ndarray]:
    order = np.random.default_rng([seed, epoch]).permutation(count)
    return [order[start : start + batch_size] for start in range(0, count, batch_size)]


def share(batch: np.ndarray, sizes: np.ndarray, rank: int, processes: int) -> list[int]:
    """One process's part of a batch, with the words spread evenly. It may be empty."""
    parts: list[list[int]] = [[] for _ in range(processes)]
    loads = np.zeros(processes)
    for index in sorted(batch.tolist(), key=lambda index: -sizes[index]):
        lightest = int(loads.argmin())
        parts[lightest].append(index)
        loads[lightest] += sizes[index]
    return parts[rank]


def passes(
    indices: Sequence[int] | np.ndarray, sizes: np.ndarray, max_words: int
) -> Iterator[list[int]]:
    """Runs of whole examples of at most `max_words`, which bounds the memory of a pass."""
    part: list[int] = []
    words = 0
    for index in indices:
        if part and words + sizes[index] > max_words:
            yield part
            part, words = [], 0
        part.append(int(index))
        words += sizes[index]
    if part:
        yield part
