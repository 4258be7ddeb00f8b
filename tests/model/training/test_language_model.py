import numpy as np
import paddle
import pytest

from dureader import InputError
from model.training.language_model import fit_language_model
from model.training.run import train
from preprocess.config import VectorSettings
from preprocess.options import resolve_config

SETTINGS = VectorSettings(elmo_size=16, elmo_updates=60)
WORDS = 10


def test_it_learns_a_text_that_has_an_order_and_cannot_peek_at_one_without():
    ordered = np.tile(np.arange(2, WORDS), 100)
    shuffled = np.random.default_rng(0).integers(2, WORDS, 20_000)
    assert fit_language_model(ordered, WORDS, SETTINGS)[1][-1] < 0.3
    assert fit_language_model(shuffled, WORDS, SETTINGS)[1][-1] > 0.97 * np.log(WORDS - 2)


def test_each_half_sees_only_its_own_side_of_a_word():
    model, _ = fit_language_model(
        np.arange(WORDS), WORDS, VectorSettings(elmo_size=3, elmo_updates=1)
    )
    words = paddle.to_tensor([[2, 3, 4, 5, 6, 0], [2, 3, 9, 5, 6, 7]])
    first, second = model(words, paddle.to_tensor([5, 5]))[-1].numpy()[:, :5]
    changed = np.abs(first - second).reshape(5, 2, 3).max(axis=2) > 1e-6
    assert changed.T.tolist() == [[0, 0, 1, 1, 1], [1, 1, 1, 0, 0]]


def test_a_reader_without_word_vectors_refuses_it(cloze_file, tmp_path):
    config = resolve_config(
        "feature_classifier", None, [f"data.train={cloze_file}", "vectors.elmo_size=2"]
    )
    with pytest.raises(InputError, match=r"--set vectors.elmo_size=2: .* cannot use ELMo"):
        train(config, tmp_path)
