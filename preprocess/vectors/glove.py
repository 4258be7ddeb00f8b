"""GloVe (Pennington et al., 2014): minimises Σ f(X) (w·c + b_w + b_c - log X)² over word pairs.

Two departures: AdaGrad keeps one accumulator a row instead of one a weight, which halves the
memory, and threads work on disjoint rows, so a seed gives the same vectors on any number of cores.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numba
import numpy as np
from safetensors.numpy import load_file
from tqdm import tqdm

from dureader.cpu import cores
from dureader.storage import write_arrays
from preprocess.config import VectorSettings
from preprocess.vectors.cooccurrence import BLOCKS, count_pairs, read_blocks

_X_MAX, _ALPHA, _LEARNING_RATE = 10.0, 0.75, 0.1
_SAVE_EVERY_SECONDS = 120


def train_glove(corpus: np.ndarray, rows: int, settings: VectorSettings, work: Path) -> np.ndarray:
    """One vector for each id below `rows`. A killed run goes on from what it left in `work`."""
    parts = count_pairs(corpus, settings.window, settings.memory_mb, work)
    checkpoint = work / "state.safetensors"
    state = load_file(checkpoint) if checkpoint.exists() else initial_state(rows, settings)
    saved = time.monotonic()
    epochs = range(int(state["epochs"][0]), settings.epochs)
    for epoch in (bar := tqdm(epochs, desc="GloVe", unit="epoch", leave=False, disable=None)):
        bar.set_postfix(loss=f"{train_epoch(state, parts):.4f}")
        state["epochs"][0] = epoch + 1
        if time.monotonic() - saved > _SAVE_EVERY_SECONDS:
            write_arrays(checkpoint, state)
            saved = time.monotonic()
    return state["vectors"].sum(axis=0)


def initial_state(rows: int, settings: VectorSettings) -> dict[str, np.ndarray]:
    """Index 0 of each array is for words and index 1 for contexts."""
    vectors = np.random.default_rng(settings.seed).random((2, rows, settings.size), np.float32)
    vectors -= 0.5
    vectors /= settings.size
    return {
        "vectors": vectors,
        "biases": np.zeros((2, rows), np.float32),
        "squares": np.ones((2, rows, 2), np.float32),
        "epochs": np.zeros(1, np.int64),
    }


def train_epoch(state: dict[str, np.ndarray], parts: list[Path]) -> float:
    """Visit every pair once, and return the mean weighted squared error."""
    step = partial(_descend, state["vectors"], state["biases"], state["squares"])
    loss, pairs = 0.0, 0
    with ThreadPoolExecutor(min(cores(), BLOCKS)) as pool:
        for blocks in map(read_blocks, parts):
            for shift in range(BLOCKS):
                disjoint = [blocks[i * BLOCKS + (i + shift) % BLOCKS] for i in range(BLOCKS)]
                loss += sum(pool.map(step, disjoint))
            pairs += sum(map(len, blocks))
    return loss / max(pairs, 1)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _descend(
    vectors: np.ndarray, biases: np.ndarray, squares: np.ndarray, pairs: np.ndarray
) -> float:
    loss, size = 0.0, vectors.shape[2]
    for pair in pairs:
        i, j = pair.word, pair.context
        word, context = vectors[0, i], vectors[1, j]
        dot = word_norm = context_norm = np.float32(0)
        for k in range(size):
            dot += word[k] * context[k]
            word_norm += word[k] * word[k]
            context_norm += context[k] * context[k]
        error = dot + biases[0, i] + biases[1, j] - np.log(pair.count)
        gradient = min(1.0, (pair.count / _X_MAX) ** _ALPHA) * error
        loss += gradient * error
        squares[0, i, 0] += gradient**2 * context_norm / size
        squares[1, j, 0] += gradient**2 * word_norm / size
        squares[0, i, 1] += gradient**2
        squares[1, j, 1] += gradient**2
        step = _LEARNING_RATE * gradient
        word_step = np.float32(step / np.sqrt(squares[0, i, 0]))
        context_step = np.float32(step / np.sqrt(squares[1, j, 0]))
        for k in range(size):
            w, c = word[k], context[k]
            word[k], context[k] = w - word_step * c, c - context_step * w
        biases[0, i] -= step / np.sqrt(squares[0, i, 1])
        biases[1, j] -= step / np.sqrt(squares[1, j, 1])
    return loss
