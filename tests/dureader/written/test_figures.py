import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dureader.written.figures import unsupported


@pytest.mark.parametrize(
    ("question", "quotes", "right", "wrong"),
    [
        ("工龄7年休几天", "不满10年的休5天", "工龄7年可休五天", "可休6天"),
        ("kx-210保修多久", "保修两年", "KX-210保修24个月", "KX-220保修两年"),
        ("保修多久", "保修两年", "Q7 保修2年", "保修7年"),
        ("保修多久", "保修13天", "有一个13天的保修期", "保修13个月"),
        ("能借几本", "最多借12册", "12本", "只能借一本"),
        ("买3个多少钱", "单价160元", "3个共480元", "3个共163元"),
        ("一共多少", "甲35元|乙1.2万元|丙20元", "共12055元", "共12056元"),
        ("重多少", "甲2公斤|乙1500克", "甲重500克", "甲重1498克"),
        ("寄3公斤", "首重1公斤12元，续重每公斤5元", "续重2公斤10元，共22元", "共23元"),
        ("工资8000元交多少", "按8%缴纳", "640元", "800元"),
        ("怎么重启", "1. 关机\n2. 等待\n3. 开机", "1. 关机；2. 开机", "等待5分钟"),
        ("要哪个版本", "需要6.5.1以上", "6.5.1", "6.5.2"),
        ("哪年施行", "自公布之日起施行", "2021年施行", "2022年施行"),
    ],
)
def test_numbers_must_come_from_the_quotes_or_the_question(question, quotes, right, wrong):
    given = question, quotes.split("|"), "Q7 手册（2021年） > 7 售后"
    assert unsupported(right, *given) is None
    assert unsupported(wrong, *given)


def test_sums_are_redone():
    rng = random.Random(0)
    for _ in range(100):
        a, b, count = rng.randrange(500, 900), rng.randrange(100, 200), rng.randrange(2, 9)
        given = f"买{count}台", [f"甲每台{a}元", f"乙每台{b}元"]
        results = {a + b, a - b, a * count, b * count}
        for value in results:
            assert unsupported(f"是{value}元", *given) is None
            if value + 1 not in {a, b, *results}:
                assert unsupported(f"是{value + 1}元", *given) == f"{value + 1}元"


TEXTS = st.text("0129.,-零一二两十万点半负个元天%¥k⁶½٣ ", max_size=20)


@given(TEXTS, TEXTS)
def test_any_text_is_read(text, quote):
    assert (unsupported(text, "", [quote]) or "ok").strip()
