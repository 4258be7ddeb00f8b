import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.training.loop import best_epoch
from model.training.optimiser import direct_rate, learning_rate
from model.training.parallel import cpu_processes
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


def test_a_short_run_warms_up_throughout_while_the_direct_path_learns_at_once():
    settings = TrainSettings(warm_up=100, halve_every=1000)
    rates = [learning_rate(settings, step, 10) for step in (9, 99, 500)]
    assert rates == pytest.approx([1e-5, 1e-3, 1e-3])
    assert direct_rate(settings, 0, 10) == 0.04
    assert direct_rate(settings, 0, 2500) == pytest.approx(0.004)


def test_the_automatic_batch_grows_with_the_data_to_the_papers():
    sizes = map(TrainSettings(batch_size="auto").questions_per_update, (1, 96, 10_142, 270_000))
    assert list(sizes) == [2, 4, 12, 24]


@pytest.mark.parametrize(
    ("cores", "settings", "expected"),
    [
        (2, {}, 2),
        (64, {}, 8),
        (3, {"batch_size": 4}, 2),
        (16, {"batch_size": 3}, 3),
        (4, {"threads": 4}, 1),
        (1, {"processes": 3}, 3),
    ],
)
def test_every_core_that_can_help_gets_a_process(cores, settings, expected, monkeypatch):
    monkeypatch.setattr("model.training.parallel.default_threads", lambda: cores)
    assert cpu_processes(TrainSettings(**settings), 1000) == expected


def test_the_best_epoch_is_the_first_with_the_top_score_or_else_the_last():
    history = [{"epoch": e, "rouge_l": score} for e, score in enumerate([1, 3, 3, 2], 1)]
    assert best_epoch(history)["epoch"] == 2
    assert best_epoch([metrics | {"rouge_l": None} for metrics in history])["epoch"] == 4
