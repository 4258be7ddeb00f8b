"""The default model is not sure of what its evidence does not say. The texts are model-written."""

import pytest

from dureader import Reader

HANDBOOK = """# 员工手册

## 休假

年假为10天，须提前一周申请。

## 报销

差旅费应在返回后30日内报销，逾期不予受理。

## 门禁

工牌遗失的，到前台补办，工本费20元。
"""


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


@pytest.mark.parametrize(
    ("text", "question", "verdict"),
    [
        ("儿童禁用本药。成人每日服用两次。", "儿童可以服用本药吗？", "No"),
        ("主机保修两年，屏幕保修一年，数据线属于赠品，不在保修范围内。", "数据线保修吗？", "No"),
        ("会员可以免费停车，体验会员不得免费停车。", "体验会员可以免费停车吗？", "No"),
        ("会员可以免费停车，体验会员不得免费停车。", "会员可以免费停车吗？", "Yes"),
        ("云帆物流的总部位于成都市武侯区。", "云帆物流的总部在上海吗？", "No"),
        ("云帆物流的总部位于成都市武侯区。", "云帆物流的总部在成都吗？", "Yes"),
        ("云帆物流的总部位于成都市武侯区。", "云帆物流盈利了吗？", None),
    ],
)
def test_a_verdict_follows_the_evidence(reader, text, question, verdict):
    result = reader.answer(question, [text])
    assert result.yesno == verdict
    assert result.yesno_score is None if verdict is None else result.yesno_score > 0.8


@pytest.mark.parametrize(
    ("text", "absent", "present"),
    [
        ("病假为5天。", "丧假有几天？", "病假有几天？"),
        ("青岚山滑雪场的门票为每人160元。", "颐和园的门票多少钱？", "滑雪场的门票多少钱？"),
        ("会议室的门禁密码是4417。", "公司的财务总监是谁？", "会议室的门禁密码是多少？"),
    ],
)
def test_another_subjects_answer_is_not_shown(reader, text, absent, present):
    assert reader.answer(absent, [text]).abstains
    assert not reader.answer(present, [text]).abstains


@pytest.mark.parametrize(
    ("question", "answer"),
    [("上班的卡丢了怎么办", "前台补办"), ("出差花的钱最晚什么时候能要回来", "30日内")],
)
def test_a_question_in_other_words_finds_its_answer(reader, question, answer):
    assert answer in reader.answer(question, [HANDBOOK]).answers[0].text


def test_documents_that_agree_support_each_other(reader):
    def score(*years):
        texts = [f"据{n}号档案记载，白沙渡口设立于{year}年。" for n, year in enumerate(years, 1)]
        return reader.answer("白沙渡口是哪一年设立的", texts, length="short").answers[0].score

    assert score(1921, 1921, 1921) > score(1921, 1934, 1958)
