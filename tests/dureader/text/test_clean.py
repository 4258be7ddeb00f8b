import hashlib

import pytest
from hypothesis import given

from dureader.text.clean import clean, display, fold
from tests.dureader.text.messy import messy_text


@pytest.mark.parametrize(
    ("original", "shown"),
    [
        ("<p>先烧水</p><p>再<strong>下面</strong></p>", "先烧水\n再下面"),
        ('看图<img src="a.png" />吧<BR>好', "看图吧\n好"),
        ("甲&nbsp;乙&amp;丙&amp;lt;丁&#20013;", "甲 乙&丙<丁中"),
        ("一\r\n\r\n二\r三", "一\n二\n三"),
        ("零\u200b宽\u3000空格\ud800", "零宽 空格\ufffd"),
        ("用<vector>，当a<b and c>d时", "用<vector>，当a<b and c>d时"),
        ("<section>甲<script>if (a<b) c()</script><!-- 注 -->乙</section>丙", "甲乙\n丙"),
        ("<style>p {}</style>用<script>和<!--开头", "用<script>和<!--开头"),
        ("寿命为10<sup>6</sup>次，面积8m<sup>2</sup>", "寿命为10^6次，面积8m2"),
        ("<td>10</td><td>6</td>", "10 6"),
        ("&lt;p&gt;是段落", "<p>是段落"),
        ("?a=1&copyright;&b=2", "?a=1&copyright;&b=2"),
    ],
)
def test_markup_goes_and_content_stays(original, shown):
    assert display(original) == shown


def test_radicals_fold_into_their_characters():
    assert fold("⻔口的⻋位可⻓期使⽤") == "门口的车位可长期使用"


def test_variants_of_a_character_fold_into_one():
    assert fold("臺灣ＡＢＣ１，Ok") == "台湾abc1,ok"


@given(messy_text)
def test_folding_keeps_the_length(text):
    assert len(fold(text)) == len(text)


@given(messy_text)
def test_each_cleaned_character_comes_from_its_slice(original):
    cleaned = clean(original)
    assert cleaned.starts.tolist() == sorted(cleaned.starts)
    for character, start, end in zip(cleaned.text, cleaned.starts, cleaned.ends, strict=True):
        assert character in clean(original[start:end]).text


def test_chinese_characters_fold_as_they_did_for_the_models_that_are_saved():
    folded = fold("".join(map(chr, range(0x3400, 0xA000))))
    assert hashlib.sha256(folded.encode()).hexdigest()[:16] == "bd24fe84cd9adec6"
