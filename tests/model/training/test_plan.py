import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.training.loop import best_epoch
from model.training.optimiser import learning_rate
from model.training.plan import batches, passes, share
from preprocess.config import TrainSettings

few = st.integers(1, 5)


@given(st.lists(st.integers(1, 99), min_size=1, max_size=20), few, few, st.integers(1, 200))
def test_an_epoch_takes_every_example_once(sizes, batch_size, processes, max_words):
    sizes = np.array(sizes)
    parts = [
        part
        for batch in batches(len(sizes), batch_size, seed=1, epoch=0)
        for rank in range(processes)
        for part in passes(share(batch, sizes, rank, processes), sizes, max_words)
    ]
    assert sorted(index for part in parts for index in part) == list(range(len(sizes)))
    assert all(len(part) == 1 or 0 < sizes[part].sum() <= max_words for part in parts)


def test_the_order_changes_with_the_epoch_and_the_seed():
    orders = {tuple(batches(30, 30, seed, epoch)[0]) for seed in (0, 1) for epoch in (0, 1)}
    assert len(orders) == 4


def test_the_papers_rate_halves_after_each_epoch():
    rates = [learning_rate(TrainSettings(), step, 2) for step in range(5)]
    assert rates == [0.001, 0.001, 0.0005, 0.0005, 0.00025]


def test_the_linear_rate_rises_then_falls_and_stays_positive():
    settings = TrainSettings(schedule="linear", epochs=10)
    rates = [learning_rate(settings, step, 100) for step in range(1000)]
    assert np.argmax(rates) == 30
    assert max(rates) == pytest.approx(0.001, rel=0.01)
    assert 0 < rates[-1] < rates[0] < 0.0001


def test_the_best_epoch_is_the_first_with_the_top_score_or_else_the_last():
    history = [{"epoch": e, "rouge_l": score} for e, score in enumerate([1, 3, 3, 2], 1)]
    assert best_epoch(history)["epoch"] == 2
    assert best_epoch([metrics | {"rouge_l": None} for metrics in history])["epoch"] == 4
