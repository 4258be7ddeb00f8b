from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dureader.text.numbers import numbers


def values(text):
    return [value for value, _ in numbers(text)]


@pytest.mark.parametrize(
    ("wanted", "wordings"),
    [
        ("2", "2年 两年 兩年 ２年 贰年 貳年 第二条 2.0 ②"),
        ("1500", "1,500 １，５００ 一千五 一千五百 1.5千 壹仟伍佰元"),
        ("105", "一百零五 一〇五"),
        ("25000", "两万五 2.5万 二点五万 二萬五千"),
        ("3200000", "三百二十万 320万"),
        ("120030000", "一亿二千零三万"),
        ("13", "十三天 一十三"),
        ("12.5", "十二点五 百分之十二点五 12.50%"),
        ("10", "十分钟 拾元"),
        ("5", "五千克 5千米 KD-5"),
        ("-5", "温度-5℃ 零下五度 −5"),
        ("0.5", "半年 零点五"),
        ("0", "零元 0"),
    ],
)
def test_one_number_in_each_script_and_width(wanted, wordings):
    for wording in wordings.split():
        assert values(wording) == [Decimal(wanted)], wording


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("一般统一由大陆队伍保管零件，十分重要，千万不要丢", []),
        ("5元-10元，2023-01-02", [5, 10, 2023, 1, 2]),
        ("10⁶次", [10, 6]),
        ("三分之一，1/3", [3, 1, 1, 3]),
        ("八点三十分", [8, 30]),
        ("版本1.2.3", ["1.2.3"]),
        ("1,2,3", [1, 2, 3]),
    ],
)
def test_what_is_a_number(text, wanted):
    assert values(text) == wanted


@given(st.text("0129.,-零一二两十百千万亿点半负分之⁶½٣ ", max_size=30))
def test_any_text_is_read(text):
    assert all(wording for _, wording in numbers(text))
