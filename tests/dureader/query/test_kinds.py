import pytest
from hypothesis import given
from hypothesis import strategies as st

from dureader.data.questions import read_questions
from dureader.query.kinds import KINDS, expected_kind, question_type
from dureader.records import QUESTION_TYPES

EXAMPLES = {
    "yesno": [
        "猫能喝牛奶吗",
        "鲸是不是鱼？",
        "該站是否設有電梯？",
        "你吃饭了没",
        "晚上跑步好不",
        "这个药有没有什么副作用",
        "能退票吗？怎么退",
        "原稿还是完整的吗",
    ],
    "time": ["大桥是哪一年通车的？", "他於何時出生？", "樱花节 时间"],
    "quantity": ["鸡蛋煮多久", "钢琴有几个键", "黄金价格", "該縣的人口是多少？"],
    "person": ["你知道这本书的作者是谁吗", "《你好吗》的作者", "有没有人知道谁发明了电话"],
    "place": ["熊猫分布在哪里？", "他是哪个国家的人"],
    "thing": [
        "他学的是物理还是化学？",
        "空调什么牌子好",
        "耳机排行榜",
        "判断是否怀孕的依据是？",
        "該市的決策機構為何?",
        "这座城后来改名为什么？",
    ],
    "method": ["怎么退票？能退吗", "如何判断西瓜是否成熟", "红烧肉的做法", "投影仪连不上"],
    "reason": ["天为什么是蓝的", "為什麼不能空腹喝茶", "头晕是什么原因", "他為甚麼辭職?"],
    "definition": ["什么是黑洞", "内卷是什么意思", "吗啡是什么"],
    "comparison": ["鳄鱼和短吻鳄的区别"],
    "other": ["", "电脑蓝屏", "这所学校怎么样", "绿茶有什么功效"],
}


@pytest.mark.parametrize(
    ("question", "kind"), [(question, kind) for kind in KINDS for question in EXAMPLES[kind]]
)
def test_expected_kind(question, kind):
    assert expected_kind(question) == kind


def test_the_type_follows_the_kind():
    questions = ["鲸是鱼吗", "鲸有多重", "鲸怎么呼吸"]
    assert list(map(question_type, questions)) == ["YES_NO", "ENTITY", "DESCRIPTION"]


@given(st.text("吗是不否还什么谁《》?，\n a\ud800😀"))
def test_any_text_has_a_type(question):
    assert question_type(question) in QUESTION_TYPES


def test_agrees_with_the_types_of_real_queries(shared):
    questions = list(read_questions(shared / "data/dureader-demo/testset/search.test.json"))
    assert sum(question_type(q.text) == q.type for q in questions) >= 0.9 * len(questions)
