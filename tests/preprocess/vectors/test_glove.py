from collections import Counter

import numpy as np
import pytest

from dureader.extractors.spans.vocabulary import PADDING, RESERVED
from preprocess.config import VectorSettings
from preprocess.vectors import glove
from preprocess.vectors.cooccurrence import BLOCKS, count_pairs, read_blocks


def plain_counts(corpus, window):
    counts = Counter()
    for text in np.split(corpus, np.flatnonzero(corpus == PADDING)):
        for distance in range(1, window + 1):
            for a, b in zip(text.tolist(), text[distance:].tolist(), strict=False):
                if min(a, b) >= RESERVED:
                    counts[a, b] += 1 / distance
                    counts[b, a] += 1 / distance
    return counts


@pytest.mark.parametrize(("memory_mb", "split"), [(64, False), (1, True)])
def test_counts_equal_a_plain_count_within_any_budget(tmp_path, memory_mb, split):
    generator = np.random.default_rng(0)
    ids = generator.choice([*range(400), 499_999], 15_000)
    corpus = np.where(generator.random(len(ids)) < 0.02, PADDING, ids).astype(np.int32)
    parts = count_pairs(corpus, 5, memory_mb, tmp_path)
    assert (len(parts) > 2) == split
    assert all(part.stat().st_size < memory_mb * 2**20 for part in parts)
    found = []
    for part in parts:
        for number, block in enumerate(read_blocks(part)):
            assert (block["word"] % BLOCKS * BLOCKS + block["context"] % BLOCKS == number).all()
            found += [((a, b), count) for a, b, count in block.tolist()]
    (pairs, counts), expected = zip(*sorted(found), strict=True), plain_counts(corpus, 5)
    assert list(pairs) == sorted(expected)
    np.testing.assert_allclose(counts, [expected[pair] for pair in pairs], rtol=1e-6)


ROWS = RESERVED + 40
SETTINGS = VectorSettings(size=16, window=4, epochs=30)


@pytest.fixture(scope="module")
def topics():
    """Texts that each draw on one of four groups of ten words."""
    generator = np.random.default_rng(0)
    texts = (
        RESERVED
        + 10 * generator.integers(4, size=(400, 1))
        + generator.integers(10, size=(400, 12))
    )
    texts[:, -1] = PADDING
    return texts.ravel().astype(np.int32)


def test_glove_fits_the_log_counts(topics, tmp_path):
    parts, state = count_pairs(topics, 4, 8, tmp_path), glove.initial_state(ROWS, SETTINGS)
    losses = [glove.train_epoch(state, parts) for _ in range(30)]
    assert losses[-1] < losses[0] / 20
    (words, contexts), biases = state["vectors"], state["biases"]
    errors = [
        words[a] @ contexts[b] + biases[0, a] + biases[1, b] - np.log(count)
        for (a, b), count in plain_counts(topics, 4).items()
    ]
    assert np.abs(errors).mean() < 0.2


def test_nearest_neighbours_share_a_topic(topics, tmp_path):
    vectors = glove.train_glove(topics, ROWS, SETTINGS, tmp_path)[RESERVED:]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = (vectors @ vectors.T - 2 * np.eye(40)).argmax(axis=1)
    assert (nearest // 10 == np.arange(40) // 10).mean() >= 0.95


def test_neither_an_interruption_nor_the_cores_change_the_vectors(topics, tmp_path, monkeypatch):
    unbroken = glove.train_glove(topics, ROWS, SETTINGS, tmp_path / "unbroken")
    monkeypatch.setattr(glove, "_SAVE_EVERY_SECONDS", -1)
    monkeypatch.setattr(glove, "cores", lambda: 5)
    glove.train_glove(topics, ROWS, SETTINGS.model_copy(update={"epochs": 3}), tmp_path)
    # Another seed would show if the run started afresh.
    resumed = glove.train_glove(topics, ROWS, SETTINGS.model_copy(update={"seed": 9}), tmp_path)
    np.testing.assert_array_equal(resumed, unbroken)
