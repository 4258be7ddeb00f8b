from hypothesis import given
from hypothesis import strategies as st

from dureader.text.clean import fold
from dureader.text.segment import segment

PIECES = ("a", "ab", "##b", "##c", "##cc", "中")


def spelt(text):
    words = segment(text, "wordpiece", PIECES)
    return [tag + word for word, tag in zip(words.words, words.tags, strict=True)]


def test_the_longest_piece_comes_first():
    assert spelt("ABccc中a,,ab") == ["ab", "##cc", "##c", "中", "a", ",", ",", "ab"]


def test_a_word_that_cannot_be_spelt_or_is_too_long_stays_whole():
    assert spelt("abx a" + "b" * 100) == ["abx", "a" + "b" * 100]


@given(st.text("abcxＡ中國#，。 \n😀"))
def test_each_piece_is_its_slice_of_the_text(text):
    words = segment(text, "wordpiece", PIECES)
    assert [fold(text[a:b]) for a, b in zip(words.starts, words.ends, strict=True)] == words.words
    assert "".join(words.words) == "".join(fold(text).split())
