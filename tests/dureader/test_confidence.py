"""The default model answers what its documents say, and is not sure of what they do not.

The texts are model-written, and none is among those that the model was trained or fitted on.
"""

import pytest

from dureader import Reader

HANDBOOK = """# 员工手册

## 休假

每位正式员工每年享有10天带薪年休假，须提前一周申请。

## 报销

差旅费应在返回后30日内报销，逾期不予受理。

## 门禁

工牌遗失的，到前台补办，工本费20元。
"""
RANKS = """| 军衔 | 取暖补贴 | 探亲天数 |
|---|---|---|
| 船长 | 900元 | 40天 |
| 大副 | 700元 | 35天 |
| 水手 | 420元 | 30天 |
"""
KETTLES = "".join(
    f"# {name}\n\n壶身容积为{size}升。\n\n"
    for name, size in (("听泉", 1.2), ("听泉 Plus", 1.7), ("听泉 Mini", 0.8))
)
FORM = "申请人是否曾在本市参保\n☑是 □否\n配偶是否随迁\n□是 ☑否"


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        (HANDBOOK, "年假多少天", "10天"),
        (HANDBOOK, "补工牌多少钱", "20元"),
        ("《渡口》的编者为林溪，订价为36元。", "卖多少钱", "36元"),
        ("除QX100外，所有型号的机身都可以水洗。", "QX200的机身可以水洗吗", "可以水洗"),
        (RANKS, "大副的取暖补贴", "700元"),
        (KETTLES, "听泉 Plus的容积是多少", "1.7"),
    ],
)
def test_what_the_text_plainly_says_is_shown(reader, text, question, answer):
    result = reader.answer(question, [text])
    assert not result.abstains
    assert answer in result.answers[0].text


@pytest.mark.parametrize(
    ("text", "question"),
    [
        (HANDBOOK, "丧假有几天"),
        (RANKS, "轮机长的取暖补贴是多少"),
        (RANKS, "副船长的取暖补贴是多少"),
        (RANKS, "大副的伙食费是多少"),
        (KETTLES, "听泉 Max的容积是多少"),
        ("青岚山滑雪场的门票为每人160元。", "颐和园的门票多少钱"),
        ("会议室的门禁密码是4417。", "公司的财务总监是谁"),
    ],
)
def test_an_absent_subject_is_refused_however_like_its_neighbour(reader, text, question):
    assert reader.answer(question, [text]).abstains


def test_pasted_pages_on_the_topic_that_lack_the_answer_are_refused(reader):
    pages = [
        "据统计，里斯本去年的平均通勤时间为38分钟。",
        "奥斯陆的地铁每天运营十九个小时。",
        "通勤时间越长，居民的睡眠越少。",
    ]
    assert reader.answer("马德里的平均通勤时间是多少", pages).abstains
    assert not reader.answer("里斯本的平均通勤时间是多少", pages).abstains


@pytest.mark.parametrize(
    ("text", "question", "verdict"),
    [
        ("展厅里严禁使用三脚架，闪光灯请关闭。", "展厅里能用三脚架吗", "No"),
        ("持月票的乘客可以免费换乘轮渡。", "月票能免费换乘轮渡吗", "Yes"),
        ("云帆物流的总部位于成都市武侯区。", "云帆物流的总部在上海吗", "No"),
        (FORM, "申请人是否曾在本市参保", "Yes"),
        (FORM, "配偶是否随迁", "No"),
        ("云帆物流的总部位于成都市武侯区。", "云帆物流盈利了吗", None),
        ("本店不提供室外停车位。", "有室内停车位吗", None),
    ],
)
def test_a_verdict_needs_evidence_of_the_very_thing_asked(reader, text, question, verdict):
    result = reader.answer(question, [text])
    assert result.yesno == verdict
    if verdict:
        assert 0.5 < result.yesno_score <= result.answers[0].score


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
