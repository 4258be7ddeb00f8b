import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dureader.query.parse import find_codes
from dureader.query.terms import topic
from dureader.retrieval.terms import Tokens, spelt_keys
from dureader.text.clean import fold

TEXTS = st.text("保修期間𠮷aBｋd30５-_. ，\n😀\ud800", max_size=40)


@given(TEXTS)
def test_tokens_are_characters_and_runs_of_letters_or_digits(text):
    found = list(re.finditer("[保修期间𠮷]|[a-z]+|[0-9]+", fold(text)))
    keys, starts = Tokens(text).grams(1)
    assert starts.tolist() == [match.start() for match in found]
    assert keys.tolist() == spelt_keys([match[0] for match in found]).tolist()


@given(st.text("保修期限", max_size=30))
def test_equal_pairs_and_no_others_have_equal_keys(text):
    keyed = set(zip(pairwise(text), Tokens(text).grams(2).keys.tolist(), strict=True))
    assert len(keyed) == len(dict(keyed)) == len({key for _, key in keyed})


@pytest.mark.parametrize(
    ("text", "count"),
    [("婚假 期限", 2), ("婚，假", 0), ("第 10 条", 2), ("a\nb", 0), ("a-b", 1), ("a  b", 0)],
)
def test_what_parts_a_pair(text, count):
    assert len(Tokens(text).grams(2).keys) == count


@given(TEXTS)
def test_every_code_that_a_question_can_name_is_a_term(text):
    assert set(spelt_keys(find_codes(text)).tolist()) <= set(Tokens(text).codes().keys.tolist())


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        *((text, True) for text in ("KD-310型", "kd310", "ＫＤ ３１０", "是KD_310.", "the KD-310")),
        *((text, False) for text in ("KD-315", "KD-3100", "KD-310S", "AKD-310", "KD\n310")),
    ],
)
def test_a_code_is_one_term_however_it_is_written(text, holds):
    assert (spelt_keys(["kd310"])[0] in Tokens(text).codes().keys) == holds


@pytest.mark.parametrize(
    ("question", "rest"),
    [
        ("请问为什么停电", ["停电"]),
        ("漏水了怎么办", ["漏水了"]),
        ("哪一个房间可以吸烟吗", ["房间可以吸烟"]),
        ("茶几有多长", ["茶几有"]),
        ("怎麼辦", ["怎么办"]),
    ],
)
def test_question_words_are_not_searched_unless_there_is_nothing_else(question, rest):
    assert topic(question).split() == rest
