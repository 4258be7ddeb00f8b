"""Trains ELMo's language model on the training text, once for all runs that share a cache."""

from pathlib import Path

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.nn import functional
from safetensors.numpy import load_file
from tqdm import trange

from dureader.extractors.spans.vocabulary import UNKNOWN
from dureader.storage import write_arrays
from model.networks.elmo import LanguageModel
from model.networks.layers import seed_everything
from model.saving import weights_of
from preprocess.cache import digest, turn_to_write
from preprocess.config import VectorSettings
from preprocess.store import Store

_ROWS, _LENGTH, _RATE = 32, 48, 0.01
_PREDICTED_WORDS = 2000  # Ids go by frequency. Rarer words are read, but predicted as unknown.


def language_model_weights(
    cache: Path, words: int, settings: VectorSettings
) -> dict[str, np.ndarray]:
    key = digest([settings.elmo_size, settings.elmo_updates, settings.seed])
    with turn_to_write(file := cache / f"elmo-{key}.safetensors"):
        if not file.exists():
            model, _ = fit_language_model(Store(cache / "train").corpus, words, settings)
            write_arrays(file, weights_of(model))
    return load_file(file)


def fit_language_model(
    corpus: np.ndarray, words: int, settings: VectorSettings
) -> tuple[LanguageModel, list[float]]:
    """The model, and its loss at each update, from stretches drawn at random."""
    seed_everything(settings.seed)
    generator, length = np.random.default_rng(settings.seed), min(_LENGTH, len(corpus))
    model = LanguageModel(words, settings.elmo_size)
    output = nn.Linear(settings.elmo_size, min(words, _PREDICTED_WORDS))
    adam = paddle.optimizer.Adam(
        _RATE,
        parameters=[*model.parameters(), *output.parameters()],
        grad_clip=nn.ClipGradByGlobalNorm(1),
    )
    losses = []
    for step in trange(settings.elmo_updates, desc="Language model", leave=False, disable=None):
        starts = generator.integers(len(corpus) - length + 1, size=(_ROWS, 1))
        loss = _loss(model, output, corpus[starts + np.arange(length)].astype(np.int64))
        loss.backward()
        adam.set_lr(_RATE * (1 - step / settings.elmo_updates))
        adam.step()
        adam.clear_grad()
        losses.append(float(loss))
    return model, losses


def _loss(model: LanguageModel, output: nn.Linear, words: np.ndarray) -> Tensor:
    lengths = paddle.full([len(words)], words.shape[1], "int64")
    ahead, back = model(paddle.to_tensor(words), lengths)[-1].chunk(2, axis=2)
    known = np.where(words < _PREDICTED_WORDS, words, UNKNOWN)
    logits = output(paddle.concat([ahead[:, :-1], back[:, 1:]]))
    targets = paddle.to_tensor(np.concatenate([known[:, 1:], known[:, :-1]]))
    return functional.cross_entropy(logits, targets)
