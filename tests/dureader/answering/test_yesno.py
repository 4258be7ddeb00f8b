"""Verdicts by the wording alone, as `fast` and bare networks give them. Texts are model-written."""

import opencc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dureader.answering.candidates import Candidate
from dureader.answering.scorer import Scorer
from dureader.answering.verdict.amounts import compare_amounts
from dureader.answering.verdict.judge import judge
from dureader.documents import Document
from dureader.query.parse import parse_query
from dureader.reading.saved import CONFIDENCE, FAST
from dureader.records import VERDICTS

HEADS = Scorer.load(FAST / CONFIDENCE).verdicts


def side(question, text):
    whole = 0, len(text)
    evidence = Candidate(Document(text), 0, *whole, "sentences", whole, ())
    return judge(HEADS, parse_query(question), evidence).side


CASES = [
    # Bare replies.
    ("猫能吃鱼吗", "当然可以。", "Yes"),
    ("猫能吃洋葱吗", "不行，会中毒。", "No"),
    ("新桥通车了没", "还没呢。", "No"),
    # Negation of the predicate, before it and after it.
    ("湿疹会不会传染", "湿疹不具有传染性。", "No"),
    ("该站是否设有电梯？", "该站并未设有电梯。", "No"),
    ("鸵鸟会飞吗", "鸵鸟飞不起来。", "No"),
    ("糖尿病人能吃糖吗", "糖尿病人并不是不能吃糖。", "Yes"),
    ("这种鱼是否具有经济价值", "不具经济价值。", "No"),
    ("每年都有比赛吗", "并非每年都有比赛。", "No"),
    ("这家店倒闭了吗", "没有啊，一直在营业。", "No"),
    # Negation of something else.
    ("经期能吃橘子吗", "经期吃一两个橘子是没有问题的。", "Yes"),
    ("这台电视好不好", "质量不行服务更差。", "No"),
    ("苏州大学是211吗", "苏州大学是211高校，但不是985。", "Yes"),
    ("不吃早饭会胖吗", "长期不吃早饭容易发胖。", "Yes"),
    ("这款耳机好用吗", "非常不错。", "Yes"),
    ("电池保修吗", "整机保修两年，电池不在保修范围内。", "No"),
    # Antonyms.
    ("科目一难吗", "很简单。", "No"),
    ("这里的房子贵不贵", "一点也不便宜。", "Yes"),
    ("酵母和泡打粉一样吗", "两者有本质区别。", "No"),
    ("定金和订金有区别吗", "两者不一样。", "Yes"),
    ("刷单兼职是真的吗", "都是骗人的。", "No"),
    ("狗能吃葡萄吗", "葡萄对狗来说是有毒的。", "No"),
    ("这种药有效吗", "吃了也没用。", "No"),
    # Negated questions.
    ("孕妇不能吃西瓜吗", "孕妇可以吃西瓜。", "No"),
    ("飞机上不能用充电宝吗", "飞行全程不得使用充电宝。", "Yes"),
    ("飞机上不能用充电宝吗", "是的。", "Yes"),
    # Hedges and conditions.
    ("喝牛奶会长痘吗", "不一定，因人而异。", "Depends"),
    ("孕妇能吃西瓜吗", "可以吃，但是不要吃太多。", "Yes"),
    ("会有高原反应吗", "有的人没事，有的人头疼。", "Depends"),
    # Echoes and hearsay.
    ("兔子能洗澡吗", "兔子能洗澡吗？兔子能不能洗澡？兔子不能洗澡。", "No"),
    ("兔子能吃草吗", "兔子能不能吃草\n兔子可以吃草。", "Yes"),
    ("社保会清零吗", "很多人以为社保会清零，其实不会。", "No"),
]


@pytest.mark.parametrize(("question", "evidence", "verdict"), CASES)
def test_verdict_in_both_scripts(question, evidence, verdict):
    traditional = opencc.OpenCC("s2t").convert
    assert side(question, evidence) == verdict
    assert side(traditional(question), traditional(evidence)) == verdict


def test_unrelated_negations_do_not_add_up_to_a_verdict():
    assert side("兔子能吃草吗", "兔子可以吃草。" + "今天没下雨。" * 50) == "Yes"


TEXT = st.text("能不是否有没会吗的了好很大和一样但除外☑?，。\n a(\\\ud800😀", max_size=30)


@given(TEXT, TEXT)
def test_any_text_gets_a_verdict(question, evidence):
    assert side(question, evidence) in VERDICTS


@pytest.mark.parametrize(
    ("question", "text", "verdict"),
    [
        ("铝箔可以放进微波炉吗？", "铝箔不能放进微波炉。", "No"),
        ("访客能使用健身房吗", "访客不得使用健身房。", "No"),
        ("信鸽可以带上渡轮吗", "除信鸽外，禽类一律不得带上渡轮。", "Yes"),
        ("活鸡可以带上渡轮吗", "除信鸽外，禽类一律不得带上渡轮。", "No"),
        ("丝绸能烘干吗", "各种面料都能烘干，丝绸除外。", "No"),
        ("是否接种过疫苗", "是否接种过疫苗 □是 ☑否", "No"),
    ],
)
def test_a_plain_statement_gets_its_verdict_from_either_model(built_in, question, text, verdict):
    assert built_in.answer(question, [text]).yesno == verdict


def test_another_subjects_statement_gives_no_verdict(built_in):
    assert built_in.answer("丙线有夜班车吗", ["甲线有夜班车。"]).yesno is None


@pytest.mark.parametrize(
    ("claim", "text", "relation"),
    [
        ("能带三个家属", "每人最多带2个家属", "beyond"),
        ("能插64g的卡", "支持32g至128g的卡", "within"),
        ("十六岁能报名", "年满18周岁方可报名", "beyond"),
        ("票价是30元", "票价为三十元", "same"),
        ("票价是30块", "票价为45元", "other"),
    ],
)
def test_amounts_are_compared(claim, text, relation):
    found = [name for name, value in compare_amounts(claim, text).items() if value]
    assert found == ["amount", f"amount_{relation}"]
