import tomllib
from importlib.metadata import version
from itertools import pairwise

import pytest
from hypothesis import given

from dureader.text.clean import clean, fold
from dureader.text.segment import MAX_SENTENCE_WORDS, segment
from tests.conftest import ROOT
from tests.dureader.text.messy import messy_text


def plain(text):
    return "".join(fold(clean(text).text).split())


@pytest.mark.parametrize("segmenter", ["rjieba", "jieba", "jieba+classes"])
@given(original=messy_text)
def test_offsets_slice_the_original(segmenter, original):
    words = segment(original, segmenter)
    assert "".join(words.words) == plain(original)
    for i, word in enumerate(words.words):
        piece = original[slice(*words.char_span(i, i + 1))]
        # One entity can stand for two characters, which may fall into two words.
        assert word == plain(piece) or ("&nvlt;" in piece and word in plain(piece))
    assert words.starts.tolist() == sorted(words.starts)
    bounds = words.sentence_bounds.tolist()
    assert (bounds[0], bounds[-1]) == (0, len(words))
    assert all(a < b for a, b in pairwise(bounds))


def test_words_point_past_markup_and_to_traditional_characters():
    original = "😀<p>臺灣</p>\r\n&#21271;京"
    words = segment(original)
    assert words.words == ["😀", "台湾", "北京"]
    assert [original[a:b] for a, b in zip(words.starts, words.ends, strict=True)] == [
        "😀",
        "臺灣",
        "&#21271;京",
    ]
    assert words.opens_paragraph.tolist() == [True, True, True]


def test_sentences_end_at_stops_and_paragraphs_but_not_inside_numbers():
    words = segment("他说：“好。”重3.5克！真的\n是的.完")
    assert words.sentences == ["他说:“好。”", "重3.5克!", "真的", "是的.", "完"]


def test_text_without_stops_is_still_cut_into_sentences():
    bounds = segment("苹果 " * 500).sentence_bounds
    assert max(b - a for a, b in pairwise(bounds)) == MAX_SENTENCE_WORDS


def test_jieba_cuts_the_same_with_word_classes():
    plain, classed = (segment("杭研大厦在北京", name) for name in ("jieba", "jieba+classes"))
    assert (classed.words, classed.tags[-2:]) == (plain.words, ["p", "ns"])


def test_only_one_version_of_each_segmenter_can_be_installed():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"][
        "dependencies"
    ]
    assert {f"{name}=={version(name)}" for name in ("jieba", "rjieba")} <= set(required)
