"""GloVe's co-occurrence counts, within a fixed memory budget.

Pairs are split by hash into parts that each fit one hash table. Each part takes a pass over the
memory-mapped corpus and goes to its own file; a part that overflows is split in two.
"""

from collections.abc import Iterator
from pathlib import Path

import numba
import numpy as np

from dureader.extractors.spans.vocabulary import PADDING, RESERVED
from dureader.storage import atomic_file

PAIR = np.dtype([("word", np.int32), ("context", np.int32), ("count", np.float32)])
BLOCKS = 8
"""Pairs are stored by (word % BLOCKS, context % BLOCKS), so threads can train on disjoint rows."""
_MAX_LOAD = 0.7
# A slot is 16 bytes, and when full it yields two 12-byte pairs.
_BYTES_PER_SLOT = 16 + 24 * _MAX_LOAD


def count_pairs(corpus: np.ndarray, window: int, memory_mb: int, folder: Path) -> list[Path]:
    """Files that together hold every pair once in each direction, weighted by 1 / distance."""
    slots = int(min(memory_mb * 2**20 / _BYTES_PER_SLOT, len(corpus) * window / _MAX_LOAD + 16))
    return list(_parts(np.asarray(corpus), window, slots, folder, 0, 1))


def read_blocks(file: Path) -> list[np.ndarray]:
    """A part's pairs in BLOCKS² blocks. Within a block they are in a random, hashed order."""
    with file.open("rb") as stream:
        ends = np.load(stream)
        return np.split(np.load(stream), ends[:-1])


def _parts(
    corpus: np.ndarray, window: int, slots: int, folder: Path, part: int, parts: int
) -> Iterator[Path]:
    file, overflowed = folder / f"{part}-of-{parts}.pairs", folder / f"{part}-of-{parts}.split"
    if not file.exists() and not overflowed.exists():
        folder.mkdir(parents=True, exist_ok=True)
        keys, counts = np.zeros(slots, np.int64), np.zeros(slots, np.float64)
        if _fill(corpus, window, part, parts, keys, counts):
            with atomic_file(file) as scratch, scratch.open("wb") as stream:
                for array in _by_block(keys, counts):
                    np.save(stream, array)
        else:
            overflowed.touch()
        del keys, counts
    if file.exists():
        yield file
    else:
        yield from _parts(corpus, window, slots, folder, part, 2 * parts)
        yield from _parts(corpus, window, slots, folder, part + parts, 2 * parts)


@numba.njit(cache=True)
def _fill(
    corpus: np.ndarray, window: int, part: int, parts: int, keys: np.ndarray, counts: np.ndarray
) -> bool:
    used, slots = 0, len(keys)
    for i in range(len(corpus)):
        if corpus[i] < RESERVED:
            continue
        for j in range(i + 1, min(i + window + 1, len(corpus))):
            if corpus[j] == PADDING:
                break
            if corpus[j] < RESERVED:
                continue
            key = (np.int64(min(corpus[i], corpus[j])) << 32) | max(corpus[i], corpus[j])
            mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
            if np.int64(mixed >> np.uint64(48)) & (parts - 1) != part:
                continue
            slot = np.int64((mixed >> np.uint64(8)) & np.uint64(2**40 - 1)) % slots
            while keys[slot] != key and keys[slot] != 0:
                slot = (slot + 1) % slots
            if keys[slot] == 0:
                keys[slot] = key
                used += 1
                if used > _MAX_LOAD * slots:
                    return False
            counts[slot] += 1 / (j - i)
    return True


@numba.njit(cache=True)
def _by_block(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sizes = np.zeros(BLOCKS * BLOCKS, np.int64)
    for key in keys:
        if key:
            a, b = key >> 32, key & 0xFFFFFFFF
            sizes[a % BLOCKS * BLOCKS + b % BLOCKS] += 1
            sizes[b % BLOCKS * BLOCKS + a % BLOCKS] += a != b
    ends = np.cumsum(sizes)
    free = ends - sizes
    pairs = np.empty(ends[-1], PAIR)
    for slot, key in enumerate(keys):
        if key:
            a, b = key >> 32, key & 0xFFFFFFFF
            for _ in range(1 if a == b else 2):
                block = a % BLOCKS * BLOCKS + b % BLOCKS
                pair = pairs[free[block]]
                pair.word, pair.context = a, b
                pair.count = counts[slot] * (2 if a == b else 1)
                free[block] += 1
                a, b = b, a
    return ends, pairs
