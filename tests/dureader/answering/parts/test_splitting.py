import pytest

from dureader.answering.parts.operations import operation_chances
from dureader.answering.parts.splitting import split


@pytest.mark.parametrize(
    ("question", "operation", "expected"),
    [
        ("轮渡和缆车哪个便宜？", "compare", ["轮渡多少钱", "缆车多少钱"]),
        ("铜壶比铁壶重多少", "difference", ["铜壶多重", "铁壶多重"]),
        ("泳池的水深和水温", "several", ["泳池的水深", "泳池的水温"]),
        ("T10、T20和T30的功率分别是多少", "several", [f"T{n}0的功率是多少" for n in "123"]),
        ("杭州南京出租车起步价各多少", "several", ["杭州出租车起步价多少", "南京出租车起步价多少"]),
        ("泳池几点开放，要带什么？", "several", ["泳池几点开放", "泳池要带什么"]),
        ("船票多少钱几点开船", "several", ["船票多少钱", "船票几点开船"]),
        ("柴油和汽油有啥区别", "several", ["柴油是什么", "汽油是什么"]),
        ("闯灯罚多少钱记几分", "several", ["闯灯罚多少钱", "闯灯记几分"]),
        ("一车最多几人几件行李", "several", ["一车最多几人", "一车最多几件行李"]),
        (
            "会员卡需要存多少才能办，几天能取",
            "several",
            ["会员卡需要存多少才能办", "会员卡几天能取"],
        ),
        ("泳池有哪些课，几点上", "list", ["泳池有哪些课", "泳池几点上"]),
    ],
)
def test_each_thing_gets_a_question_of_its_own(question, operation, expected):
    assert [one.question for one in split(question, operation)] == expected


@pytest.mark.parametrize(
    "question",
    [
        "",
        "和",
        "？？",
        "泳池从几点到几点开放",
        "比",
        "各",
        "存了几张图，怎么导出",
        "相册有几百张图，在哪里删",
    ],
)
def test_one_thing_does_not_come_apart(question):
    assert len(split(question, "several")) < 2


def test_a_conjunction_inside_a_label_parts_nothing():
    assert len(split("本月水费和电费是多少", "several")) == 2
    assert len(split("本月水费和电费是多少", "several", "房租 水费和电费")) < 2


@pytest.mark.parametrize(
    ("question", "operation"),
    [
        ("哪种帐篷最轻", "extreme"),
        ("轮渡和缆车哪个便宜", "compare"),
        ("铜壶比铁壶重多少", "difference"),
        ("买6把铜壶要多少钱", "product"),
        ("泳池几点开放，要带什么", "several"),
        ("哪些帐篷不到3公斤", "list"),
        ("概括一下这份协议", "summary"),
        ("泳池最多能进几个人", "none"),
        ("怎么跟教练约课", "none"),
    ],
)
def test_the_head_picks_the_operation(question, operation):
    chances = operation_chances(question)
    assert max(chances, key=chances.get) == operation
