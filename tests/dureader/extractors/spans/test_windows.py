from itertools import pairwise
from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from dureader.documents import Document
from dureader.extractors.spans.features import feature_width
from dureader.extractors.spans.inputs import Example, Tokens, describe, group_rows
from dureader.extractors.spans.material import analyse
from dureader.extractors.spans.settings import FeatureGroup, ReadingSettings
from dureader.extractors.spans.windows import choose_windows
from tests.dureader.text.messy import messy_text

FILLER = "今天街上的人很多，大家都在买菜。"
QUESTION, ANSWER = "青藏铁路哪一年通车？", "青藏铁路于2006年全线通车。"


def chosen_texts(texts, **settings):
    settings = ReadingSettings(**settings)
    material = analyse(QUESTION, [Document(text) for text in texts], settings)
    return [
        texts[d][slice(*material.documents[d].char_span(start, end))]
        for d, start, end in choose_windows(material, settings)
    ]


def test_the_last_sentence_of_a_long_text_is_read():
    assert any(text.endswith(ANSWER) for text in chosen_texts([FILLER * 3000 + ANSWER]))


def test_the_last_sentence_of_the_last_of_200_documents_is_read():
    assert chosen_texts([FILLER * 5] * 199 + [FILLER * 200 + ANSWER])[-1].endswith(ANSWER)


def test_the_papers_selection_takes_the_start_of_the_first_documents():
    texts = ["苹果 香蕉 葡萄", "", "西瓜", ANSWER]
    found = chosen_texts(texts, selection="lead", max_passages=2, max_passage_words=2)
    assert found == ["苹果 香蕉", "西瓜"]


def test_a_long_question_keeps_its_start_and_its_end():
    words = analyse("请问" + FILLER * 99 + "谁最高", [], ReadingSettings()).question
    assert (len(words), words[0], words[-1]) == (50, "请问", "最高")


@given(messy_text, st.lists(messy_text, max_size=4), st.integers(1, 4), st.integers(1, 12))
def test_passages_keep_to_the_limits_and_have_features(question, texts, count, size):
    groups = get_args(FeatureGroup)
    settings = ReadingSettings(max_passages=count, max_passage_words=size, features=groups)
    material = analyse(question, [Document(text, title=text) for text in texts], settings)
    passages = choose_windows(material, settings)
    assert len(passages) <= count
    assert bool(passages) == any(material.documents)
    assert all(0 < p.size <= size for p in passages)
    assert all(a.document < b.document or a[2] <= b[1] for a, b in pairwise(passages))
    for words, features in describe(material, passages, settings):
        assert features.shape == (len(words), feature_width(groups))


@given(st.lists(st.lists(st.integers(1, 500), max_size=5), max_size=8), st.booleans())
def test_grouping_reads_every_passage_once_with_little_padding(lengths, whole):
    examples = [Example(None, [Tokens(range(n), None, None) for n in own]) for own in lengths]
    groups = list(group_rows(examples, whole))
    wanted = [(e, p) for e, own in enumerate(lengths) for p in range(len(own))]
    assert sorted(row for group in groups for row in group) == wanted
    for group in groups:
        sizes = [lengths[e][p] for e, p in group]
        if whole:
            assert sizes == lengths[group[0].example]
        else:
            assert max(sizes) * len(sizes) - sum(sizes) <= 250
