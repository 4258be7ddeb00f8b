import pytest

from dureader import InputError
from model.networks import network_settings
from model.networks.feature_classifier import FeatureClassifier, candidate_features
from preprocess.choice.question import ChoiceQuestion
from preprocess.config import load_config

PASSAGE = ["老虎", "追", "狐狸", "。", "那只", "狐狸", "跑进", "森林", "。", "农民", "看见", "了"]
QUESTION = ["老虎", "看见", "那只", "xxxxx", "跑进", "山洞"]
ITEM = ChoiceQuestion(PASSAGE, QUESTION, [["狐狸"], ["老虎"], ["农民"]], ["狐狸"], True)


def test_the_features_of_three_candidates():
    found = candidate_features(ITEM)
    assert found["in_question"] == [False, True, False]
    assert found["frequency"] == pytest.approx([0.2314, 0, 0], abs=1e-4)
    assert found["position"] == pytest.approx([10 / 12, 1, 3 / 12])
    assert found["n_gram"] == [[True, True, False, False, True], [False] * 5, [False] * 5]
    # The second 狐狸 is 5, 5, 1 and 1 words from four of the question's five cues.
    assert found["distance"][0] == pytest.approx((4 - 12 / 30) / 5)
    assert found["co_occurrence"] == [[True, 0.4], [False, 0], [True, 0.2]]


def test_the_ablation_blanks_one_feature_and_must_leave_one():
    def table(without):
        settings = network_settings(load_config("feature_classifier", [f"model.without={without}"]))
        return FeatureClassifier(settings, None).describe(ITEM)

    assert (table([]) != table(["n_gram"])).any(axis=0).nonzero()[0].tolist() == [3, 4, 7]
    with pytest.raises(InputError, match="keep at least one feature"):
        table(list(candidate_features(ITEM)))
