import numpy as np
import pytest

from dureader.scoring import compare
from model.report.assessment import Assessment, Outcome
from model.report.tallies import SeedMean, tally_of


def system(name, *seeds):
    runs = ([Outcome("", "a" if right else "b", ["a"], "") for right in seed] for seed in seeds)
    return SeedMean.of(name, [tally_of(Assessment("cloze", 0, 0, outcomes)) for outcomes in runs])


def test_one_seed_has_the_binomial_interval():
    tally = system("a", [1, 0] * 200)
    assert tally.figures() == {"accuracy": 50}
    assert tally.intervals()["accuracy"] == pytest.approx([50 - 4.9, 50 + 4.9], abs=0.7)
    assert tally.select(np.arange(400) % 2 == 0).figures() == {"accuracy": 100}


def test_pairing_shows_a_gain_that_the_separate_intervals_hide():
    before, after = system("a", [0] * 10 + [1, 0] * 195), system("b", [1] * 10 + [1, 0] * 195)
    assert after.intervals()["accuracy"][0] < before.intervals()["accuracy"][1]
    difference = compare(before, after)["accuracy"]
    assert (difference.gain, difference.low > 0) == (pytest.approx(2.5), True)


def test_a_gain_from_one_lucky_seed_is_not_clear():
    usual, lucky = [1, 0] * 200, [1] * 400
    before = system("a", usual, usual, usual)
    assert compare(before, system("b", lucky, lucky, lucky))["accuracy"].low > 40
    difference = compare(before, system("b", usual, usual, lucky))["accuracy"]
    assert (difference.gain, difference.low) == (pytest.approx(50 / 3), 0)
