import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dureader.documents import Document
from dureader.extractors.spans.material import analyse
from dureader.extractors.spans.settings import ReadingSettings
from dureader.extractors.spans.windows import Window
from dureader.records import Question, TextSpan
from dureader.scoring import rouge_l
from preprocess.config import LabelSettings
from preprocess.labels.locate import locate, whole_documents
from preprocess.labels.paper import PaperLocator
from preprocess.labels.rouge import RougeLocator

word = st.text("甲乙丙丁戊😀", min_size=1, max_size=3) | st.sampled_from(["x" * 9, "甲xxxxxxxxx"])


@settings(max_examples=400)
@given(st.lists(st.lists(word, max_size=9), max_size=3), st.lists(word, min_size=1, max_size=5))
def test_the_rouge_locator_equals_brute_force(texts, reference):
    def score(t, start, end):
        assert 0 <= start < end <= len(texts[t])
        return rouge_l("".join(texts[t][start:end]), ["".join(reference)])

    spans = [
        (t, a, b + 1) for t, x in enumerate(texts) for b in range(len(x)) for a in range(b + 1)
    ]
    best = max((score(*span) for span in spans), default=0)
    found = [score(*span) for span in RougeLocator(texts).locate(reference)]
    assert found == pytest.approx([best] if best else [])


def paper(texts, answer, max_gap=2):
    """Each character is a word."""
    return [texts[t][a:b] for t, a, b in PaperLocator(texts, max_gap).locate(answer)]


def test_the_papers_locator_merges_close_runs_only():
    assert paper(["xxabyycdxx"], "abcd") == ["abyycd"]
    assert paper(["abcyyyde"], "abcde") == ["abc"]
    assert paper(["abcyyyde"], "abcde", max_gap=3) == ["abcyyyde"]


def test_the_papers_locator_skips_symbols():
    assert paper(["，ab。cd！"], "“a，bcd”") == ["ab。cd"]
    assert paper(["，。！"], "，。！") == []


def test_the_papers_locator_keeps_the_best_passage_above_a_threshold():
    assert paper(["abc", "xabcdx", "ab"], "abcde") == ["abcd"]
    assert paper(["abxxxxe"], "abcde") == []


def test_the_papers_locator_keeps_every_passage_for_a_very_short_answer():
    assert PaperLocator(["xab", "x", "ab"], 2).locate("ab") == [(0, 1, 3), (2, 0, 2)]


def labelled(question, passages=None, locator="rouge"):
    material = analyse(question.text, question.documents, ReadingSettings())
    passages = passages or whole_documents(material)
    return locate(question, material, passages, LabelSettings(locator=locator), "rjieba")


@pytest.mark.parametrize("locator", ["rouge", "paper"])
def test_every_reference_keeps_its_span_and_the_best_comes_first(locator):
    documents = (Document("其他 苹果 香蕉 葡萄 其他"), Document("<p>输入 C++ (版本?) 结束</p>"))
    answers = ("苹果 香蕉 葡萄 西瓜", "c++ (版本?) 结束", "c++ (版本?) 结束", "")
    labels = labelled(Question(1, "什么", documents, answers=answers), locator=locator)
    assert [label.passage for label in labels] == [1, 0]
    assert labels[0].quality == 1
    assert labels[1][:3] == (0, 1, 4)


def test_given_offsets_widen_to_words_and_count_from_the_passage():
    documents = (Document("北京 上海 北京 广州"),)
    question = Question(1, "哪里", documents, answer_offsets=(TextSpan(0, 7, 8),))
    assert [label[:3] for label in labelled(question)] == [(0, 2, 3)]
    passages = [Window(0, 0, 1), Window(0, 1, 4)]
    assert [label[:3] for label in labelled(question, passages)] == [(1, 1, 2)]
