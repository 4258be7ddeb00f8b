import pytest
from hypothesis import given
from hypothesis import strategies as st

from dureader import Reader
from dureader.errors import InputError
from dureader.extractors.baselines import BASELINES

SENTENCE = "这一句话正好十个字。"
MANUAL = "感谢选购本产品。\n请先阅读说明。整机的保修期是两年。电池另计。\n如有问题请联系客服。"


def answers(name, question, documents):
    return [answer.text for answer in Reader.load(name).answer(question, documents).answers]


def test_lead_ends_with_the_sentence_of_the_250th_character():
    assert answers("lead", "什么", ["", SENTENCE * 40, "短。"]) == [SENTENCE * 25, "短。"]
    assert answers("lead", "什么", ["多" + SENTENCE * 40]) == ["多" + SENTENCE * 24 + SENTENCE]


def test_selected_paragraph_is_the_one_most_like_the_question():
    found = answers("selected_paragraph", "保修期是多久", [SENTENCE, MANUAL])
    assert found[0] == "请先阅读说明。整机的保修期是两年。电池另计。"


def test_sliding_window_gives_the_sentence_with_the_rare_words():
    found = answers("sliding_window", "保修期是多久", ["是的，是的，是的，是的。", MANUAL])
    assert found[0] == "整机的保修期是两年。"


@pytest.mark.parametrize("name", BASELINES)
@given(st.text("保修期a。 \n", max_size=5), st.lists(st.text("保修期两年a。 \n😀"), max_size=3))
def test_answers_are_slices_best_first(name, question, documents):
    result = Reader.load(name).explain(question, documents, top_k=5).result
    assert bool(result.answers) == bool(question.strip() and "".join(documents).strip())
    for answer in result.answers:
        assert answer.text == documents[answer.document][answer.start : answer.end]
    scores = [answer.score for answer in result.answers]
    assert scores == sorted(scores, reverse=True)


def test_a_folder_comes_before_a_baseline_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lead").mkdir()
    with pytest.raises(InputError, match="neither a model nor a run"):
        Reader.load("lead")
