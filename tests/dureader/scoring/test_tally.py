import numpy as np
import pytest

from dureader.errors import InputError
from dureader.scoring import AnswerSet, Scorer, compare, score_answers


def tally_of(right, questions=400):
    """A system that answers the first `right` questions exactly and the others not at all."""
    references = {str(n): AnswerSet(("甲乙丙丁戊",)) for n in range(questions)}
    return Scorer().tally(dict(list(references.items())[:right]), references)


def test_the_interval_is_the_binomial_one_and_repeats():
    tally = tally_of(200)
    assert tally.intervals()["rouge_l"] == pytest.approx([50 - 4.9, 50 + 4.9], abs=0.6)
    assert tally.intervals() == tally.intervals() != tally.intervals(seed=1)


def test_a_draw_scores_as_the_corpus_that_it_stands_for():
    predictions, references = ["甲乙丙丁", "一二三四五六"], [("甲乙丙丁戊",), ("一二三四",)]
    tally = Scorer().tally(
        {str(n): AnswerSet((text,)) for n, text in enumerate(predictions)},
        {str(n): AnswerSet(group) for n, group in enumerate(references)},
    )
    drawn = tally.weighted(np.array([[2.0, 1.0]]))
    direct = score_answers(predictions + predictions[:1], references + references[:1], False)
    for name in ("rouge_l", "bleu_4"):
        assert drawn[name] == pytest.approx([direct[name]])


def test_pairing_detects_a_gain_that_the_separate_intervals_hide():
    baseline, candidate = tally_of(200), tally_of(212)
    assert candidate.intervals()["rouge_l"][0] < baseline.figures()["rouge_l"]
    difference = compare(baseline, candidate)["rouge_l"]
    assert difference[:3] == pytest.approx((3, 3 - 1.67, 3 + 1.67), abs=0.4)
    assert difference.p_value < 0.01


def test_a_system_does_not_differ_from_itself():
    assert compare(tally_of(200), tally_of(200))["bleu_4"] == (0, 0, 0, 1)


def test_a_comparison_needs_the_same_questions():
    with pytest.raises(InputError, match="same questions"):
        compare(tally_of(1, questions=3), tally_of(1, questions=4))
