"""Values worked by hand, and agreement with a textbook implementation."""

import random
from difflib import SequenceMatcher

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.scoring import plain_python
from dureader.errors import InputError
from dureader.scoring import AnswerSet, Scorer, evaluate, rouge_l, score_answers, squad_f1

texts = st.text("甲乙a \n\0😀", max_size=12) | st.just("甲\ud800乙")
groups = st.lists(texts, min_size=1, max_size=3).filter(lambda group: group != [""])


def assert_agrees(pairs):
    predictions, references = zip(*pairs, strict=True)
    expected = plain_python(predictions, references) | {"count": len(pairs)}
    assert score_answers(predictions, references, squad=False) == pytest.approx(expected, abs=1e-9)


@given(st.lists(st.tuples(texts, groups), min_size=1, max_size=6))
def test_scores_agree_with_the_textbook(pairs):
    assert_agrees(pairs)


def test_a_corpus_of_several_chunks_agrees_with_the_textbook():
    draw = random.Random(0)
    words = ["".join(draw.choices("甲乙丙", k=draw.randint(1, 15))) for _ in range(900)]
    assert_agrees([(words[n], words[n + 1 : n + 3]) for n in range(0, 900, 3)])


def test_precision_and_recall_take_different_references():
    assert rouge_l("甲乙丙丁", ["甲乙"]) == pytest.approx(2.44 * 0.5 / (1 + 1.44 * 0.5))
    assert rouge_l("甲乙丙丁", ["甲乙", "甲乙丙丁戊己"]) == 1


@pytest.mark.parametrize(
    ("prediction", "references", "f1"),
    [
        ("《红楼梦》。", ["红楼梦"], 1),
        ("甲乙丙丁", ["甲乙戊丁"], 0.5),  # The shared run must be unbroken.
        ("北京", ["上海", "北京市"], 0.8),
        ("New York市", ["york市"], 0.8),
        ("1,234.5米", ["1,234米"], 0.5),
        ("50%", ["50"], 2 / 3),
        ("", ["。"], 0),
    ],
)
def test_squad_f1(prediction, references, f1):
    assert squad_f1(prediction, references) == pytest.approx(f1)


def test_em_and_f1_average_over_the_questions_that_have_references():
    scores = score_answers(
        ["Ω-Force。", "北京", "", "甲"], [["ωforce"], ["北京市"], ["。"], []], True
    )
    assert (scores["em"], scores["f1"], scores["count"]) == pytest.approx((100 / 3, 60, 3))


@pytest.mark.parametrize("references", [[], [[]]])
def test_nothing_to_score_gives_zeros(references):
    scores = score_answers(["甲"] * len(references), references, squad=True)
    assert scores == {"rouge_l": 0, "bleu_4": 0, "em": 0, "f1": 0, "count": 0}


@pytest.mark.parametrize("name", ["2018", "2019"])
def test_files_that_stop_the_competition_scorers_are_scored(name):
    references = {"1": AnswerSet(("可以的", "不行"), labels=("Yes",), type="YES_NO")}
    assert evaluate({}, references, Scorer(name))["bleu_4"] == 0
    report = evaluate({"1": AnswerSet(("可以",), labels=("Yes",))}, references, Scorer(name))
    assert report["rouge_l"] == pytest.approx(100 * 2.44 * 0.8 / (0.8 + 1.44))


def test_a_string_is_not_taken_for_a_list_of_references():
    for score in (rouge_l, squad_f1, lambda text, group: score_answers([text], [group], False)):
        with pytest.raises(TypeError, match="list of strings"):
            score("甲", "甲乙")


def test_a_strange_label_stops_only_the_tasks_that_split_by_label():
    references = {"1": AnswerSet(("不知道",), labels=("maybe",), type="YES_NO")}
    assert evaluate(references, references, Scorer("2018"))["rouge_l"] == 100
    with pytest.raises(InputError, match="question 1 has the label 'maybe'"):
        evaluate(references, references, Scorer(task="yesno"))


@given(st.text("甲乙丙", min_size=1, max_size=40), st.text("甲乙丙", max_size=40))
def test_f1_counts_the_longest_run_that_difflib_finds(prediction, reference):
    shared = SequenceMatcher(None, prediction, reference, autojunk=False).find_longest_match().size
    assert squad_f1(prediction, [reference]) == 2 * shared / len(prediction + reference)
