import numpy as np
import pytest

from dureader.answering.scorer import Scorer
from dureader.errors import InputError
from dureader.logistic import Head, sigmoid, softmax
from model.fitting import fit_chance, fit_choice


def test_a_chance_head_recovers_the_odds_that_made_its_labels():
    generator = np.random.default_rng(0)
    x = generator.normal(5, 3, 4000)
    labels = generator.random(len(x)) < sigmoid(0.5 * x - 2)
    head = fit_chance([{"x": value} for value in x], labels, 0.01)
    assert (head.weights["x"], head.bias) == pytest.approx((0.5, -2), abs=0.15)


def test_a_choice_head_recovers_its_weights():
    generator = np.random.default_rng(0)
    groups = [{"a": generator.normal(size=n), "b": generator.normal(size=n)} for n in [2, 5] * 800]
    drawn = (generator.multinomial(1, softmax(2 * one["a"] - one["b"])) > 0 for one in groups)
    assert fit_choice(groups, list(drawn), 0.01).weights == pytest.approx(
        {"a": 2, "b": -1}, abs=0.2
    )


def test_hidden_units_learn_what_a_weighted_sum_cannot():
    points = np.random.default_rng(0).normal(size=(600, 2))
    rows, labels = [{"a": a, "b": b} for a, b in points], points.prod(axis=1) > 0
    right = [
        ((fit_chance(rows, labels, 0.1, n).chances(rows) > 0.5) == labels).mean() for n in (0, 6)
    ]
    assert right[0] < 0.65 and right[1] > 0.9


def test_heads_are_stored_by_the_names_of_their_features(tmp_path):
    scorer = Scorer(passage=Head({"later": 1.5}, 0.5))
    scorer.save(tmp_path / "scorer.json")
    assert Scorer.load(tmp_path / "scorer.json") == scorer
    with pytest.raises(InputError, match="'later'"):
        scorer.passage({"answerable": 0.0})
