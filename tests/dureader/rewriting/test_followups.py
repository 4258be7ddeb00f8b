import opencc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dureader.documents import Document
from dureader.errors import InputError
from dureader.pipeline import Request, open_collection, parse
from dureader.retrieval import Index

# Model-written.
TEXTS = {
    "shop/风扇.md": """# 风扇

## 台扇

台扇的保修期是一年。台扇重2公斤。

## 落地扇

落地扇的保修期是三年。落地扇重6公斤。落地扇的价格为399元。

## 吊扇

吊扇的保修期是五年。吊扇可以调速，重9公斤。
""",
    "hr/假期.md": """# 假期

## 婚假

婚假有13天，须在登记后一年内休完。申请婚假要提交结婚证。

## 病假

病假每年最多30天。申请病假要提交诊断证明。试用期内病假最多5天。
""",
    "hr/办公.md": """# 办公

## 工牌

工牌由行政部发放，补办工牌收费20元。

## 行政部

行政部在三楼，电话是8021。

## 财务部

财务部在五楼，电话是8055。打印机卡纸时，先打开后盖。
""",
}
DOCUMENTS = [Document(text, id=name) for name, text in TEXTS.items()]
INDEX = Index.of(DOCUMENTS)


def read_as(question, history, source=INDEX, where=None):
    request = Request(question, source, history=history, where=where)
    return next(iter(parse(request, open_collection(request)))).text


@pytest.mark.parametrize(
    ("history", "typed", "kept", "dropped"),
    [
        (["台扇的保修期是多久？"], "那落地扇呢？", ["落地扇的保修期是多久"], "台扇"),
        (["落地扇的保修期是多久？"], "价格呢", ["落地扇", "价格"], "保修"),
        (["婚假有几天？"], "要提交什么材料？", ["婚假", "提交什么材料"], "几天"),
        (["吊扇的保修期是多久？"], "它能调速吗", ["吊扇", "能调速吗"], "保修"),
        (["病假最多几天"], "如果是试用期呢？", ["试用期", "病假", "几天"], "如果"),
        (["台扇多重", "落地扇呢", "那吊扇呢"], "它的保修期是多久", ["吊扇的保修期"], "落地"),
        (
            [{"question": "工牌由哪个部门发放？", "answer": "行政部"}],
            "它的电话是多少？",
            ["行政部的电话"],
            "工牌",
        ),
    ],
)
def test_a_follow_up_is_made_to_stand_alone(history, typed, kept, dropped):
    question = read_as(typed, history)
    assert all(words in question for words in kept), question
    assert dropped not in question
    assert read_as(typed, history, DOCUMENTS) == question


PRICES = "零件,单价,仓库\n螺栓,2元,东库\n垫圈,1元,西库\n轴承,45元,南库\n齿轮,80元,北库\n"


@pytest.mark.parametrize(
    ("turns", "meant"),
    [
        (["螺栓的单价是多少？", "那垫圈呢？"], "垫圈的单价是多少"),
        (["螺栓的单价是多少？", "那垫圈呢？", "轴承呢", "那齿轮呢"], "齿轮的单价是多少"),
        (["请问哪个仓库有螺栓", "轴承呢"], "请问哪个仓库有轴承"),
        (["螺栓的仓库是哪个", "那垫圈呢", "单价呢"], "垫圈的单价"),
    ],
)
def test_a_fragment_replaces_the_label_of_its_own_kind(indexed, readings, turns, meant):
    assert readings(turns[-1], indexed({"零件.csv": PRICES}), turns[:-1]) == [meant]


@pytest.mark.parametrize("typed", ["多少钱", "保修多久", "多重"])
@pytest.mark.parametrize("product", ["台扇", "落地扇", "吊扇"])
def test_a_bare_question_is_still_about_the_last_product(typed, product):
    assert read_as(typed, [f"{product}能调速吗"]).startswith(product)


@pytest.mark.parametrize("typed", ["病假几天", "工牌谁发", "财务部电话", "卡纸怎么办", "产假几天"])
@pytest.mark.parametrize("before", ["婚假几天", "吊扇的保修期是多久"])
def test_a_short_question_on_a_new_topic_is_first_read_as_typed(typed, before):
    assert read_as(typed, [before]) == typed


def test_traditional_characters_stay_as_typed():
    traditional = opencc.OpenCC("s2t").convert
    history, typed = [traditional("吊扇的保修期是多久？")], traditional("那麼落地扇呢")
    assert read_as(typed, history) == traditional("落地扇的保修期是多久")


@pytest.mark.parametrize(
    "typed", ["打印机卡纸了怎么办？", "病假每年最多几天", "那财务部在几楼呢？", "工牌 补办 收费"]
)
@pytest.mark.parametrize("history", [["婚假有几天？"], ["台扇多重", "落地扇呢"]])
def test_a_change_of_topic_is_left_alone(history, typed):
    assert read_as(typed, history) == typed


def test_the_reader_answers_the_whole_question(built_in):
    result = built_in.answer("那吊扇呢？", INDEX, history=["台扇的保修期是多久？"], length="long")
    assert "五年" in result.answers[0].text
    assert "一年" not in result.answers[0].text


def test_the_filter_still_holds(built_in):
    result = built_in.answer("吊扇呢", INDEX, history=["台扇多重"], where={"path": "hr/*"})
    assert all(answer.id.startswith("hr/") for answer in result.answers)


TEXT = st.text("那呢它的吗这个多少台扇保修 ,？。\na1(\\\ud800😀", max_size=12)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(TEXT, st.lists(TEXT | st.fixed_dictionaries({"question": TEXT, "answer": TEXT}), max_size=3))
def test_any_turns_give_a_question_made_of_their_words_or_the_documents(typed, history):
    said = [one if isinstance(one, str) else "".join(one.values()) for one in history]
    for source in (DOCUMENTS[:1], []):
        words = "".join([typed, " ", *said, *(one.text for one in source)])
        assert set(read_as(typed, history, source)) <= set(words)


def test_the_longest_history_is_read_only_in_part():
    long = {"question": "台扇" * 10_000, "answer": "呢" * 20_000}
    assert len(read_as("它多重", [long] * 100)) < 150


@pytest.mark.parametrize(
    ("history", "message"),
    [
        ("台扇多重", "'history' must be a list of turns, not str"),
        ([3], r"history\[0\] must be a question or \{question, answer\}, not int"),
        (["甲", {"answer": "乙"}], r"history\[1\].question must be a string"),
        ([{"question": "甲", "answer": 1}], r"history\[0\].answer must be a string"),
        ([{"role": "user", "content": "甲"}], "has the key 'content'"),
        (["甲"] * 101, "101 turns, and the limit is 100"),
        (["甲" * 20_001], "20,001 characters, and the limit is 20,000"),
    ],
)
def test_a_bad_history_is_refused(history, message):
    with pytest.raises(InputError, match=message):
        read_as("那吊扇呢", history)


@pytest.mark.parametrize("history", [None, [], [" "], [{"question": "？", "answer": None}]])
def test_an_empty_history_changes_nothing(history):
    assert read_as("那吊扇呢", history) == "那吊扇呢"
