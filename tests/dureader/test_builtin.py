"""The shipped models on model-written cases, none of which it trained on."""

import opencc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dureader import Reader
from dureader.reading.saved import FAST

BRIDGE = (
    "青石桥位于云溪镇东侧，横跨白沙河。这座桥建成于1937年，由工程师沈立诚主持设计。"
    "桥身全长186米，共有七个桥孔。如今它只供行人通行。"
)
ROUTER = (
    "路由器使用手册\n本产品支持双频无线网络，适合三室一厅的住宅。\n恢复出厂设置的方法\n"
    "1. 接通路由器的电源，等待指示灯常亮。\n2. 用细针按住背面的复位键十秒钟。\n"
    "3. 指示灯全部闪烁后松开按键。\n4. 等待路由器自动重启即可。\n"
    "保修说明\n整机保修两年，电源适配器保修一年。"
)
SOUP = "番茄鸡蛋汤做法简单。番茄切块后下锅炒软，加水煮开，淋入蛋液，最后撒上葱花和盐。"


@pytest.fixture(scope="module")
def reader(built_in):
    return built_in


def best(reader, question, documents):
    return reader.answer(question, documents).answers[0].text


def test_the_models_fit_in_58_mb():
    assert 40e6 < sum(file.stat().st_size for file in FAST.parent.rglob("*")) <= 58e6


def test_a_span_that_the_model_is_sure_of_comes_alone(reader):
    assert best(reader, "青石桥全长多少米", [BRIDGE]) == "186米"


def test_no_name_means_the_model_that_reads_meaning():
    assert (Reader.load().name, Reader.load("fast").name) == ("meaning", "fast")


@pytest.mark.parametrize(("name", "precision"), [("fast", "int8"), ("meaning", "fp32")])
def test_the_other_precision_answers_too(name, precision):
    reader = Reader.load(name, precision=precision)
    assert "1937年" in best(reader, "青石桥是哪一年建成的？", [SOUP, BRIDGE])


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("青石桥是哪一年建成的？", "1937年"),
        ("青石桥是谁设计的？", "沈立诚"),
        ("青石桥全长多少米？", "186米"),
    ],
)
def test_a_fact_gets_a_phrase_and_its_entity(reader, question, answer):
    result = reader.answer(question, [SOUP, BRIDGE], length="short")
    assert answer in result.answers[0].text
    assert len(result.answers[0].text) <= len(answer) + 4
    assert any(answer in entity for entity in result.entity_answers)
    assert result.yesno is None
    assert not result.abstains


@pytest.mark.parametrize("question", ["路由器怎么恢复出厂设置", "请问如何把路由器恢复出厂设置？"])
def test_a_how_to_gets_all_its_steps(reader, question):
    result = reader.answer(question, [ROUTER])
    assert "接通路由器的电源" in result.answers[0].text
    assert "自动重启" in result.answers[0].text
    assert not result.abstains


def test_a_yes_no_question_gets_a_verdict_whatever_top_k(reader):
    documents = ["很多人爱用微波炉热饭。金属容器不能放进微波炉，否则会产生火花。"]
    for top_k in (1, 5):
        result = reader.answer("金属容器能放进微波炉吗", documents, top_k)
        assert result.yesno == "No"
        assert "不能放进微波炉" in result.answers[0].text


def test_it_abstains_off_topic(reader):
    assert reader.answer("青石桥是哪一年建成的？", [SOUP, ROUTER]).abstains
    assert reader.answer("路由器怎么恢复出厂设置", [SOUP]).abstains


def test_removing_the_answer_raises_no_answer(reader):
    cut = BRIDGE.replace("桥身全长186米，共有七个桥孔。", "")
    whole, less = (reader.answer("青石桥全长多少米？", [text]).no_answer for text in (BRIDGE, cut))
    assert less > whole + 0.2


def test_the_last_sentence_of_a_long_document_is_found(reader):
    filler = "".join(f"第{n}天，{SOUP}\n" for n in range(1100))
    assert len(filler) > 50_000
    assert "1937年" in best(reader, "青石桥是哪一年建成的？", [filler + "青石桥建成于1937年。"])
    assert "复位键" in best(reader, "路由器怎么恢复出厂设置", [filler + ROUTER])


def test_traditional_text_reads_as_simplified_does(reader):
    convert, question = opencc.OpenCC("s2t").convert, "青石桥是谁设计的？"
    expected = convert(best(reader, question, [BRIDGE]))
    assert best(reader, convert(question), [convert(BRIDGE)]) == expected


PIECES = st.sampled_from(
    [*"桥谁吗的。，？1a \n😀𠮷", "<p>", "&nbsp;", "怎么", "多少", BRIDGE, ROUTER]
)
TEXTS = st.lists(PIECES, max_size=8).map("".join)


@settings(max_examples=30)
@given(question=TEXTS, documents=st.lists(TEXTS, max_size=4))
def test_any_text_gives_ordered_scored_slices(reader, question, documents):
    result = reader.answer(question, documents, top_k=5)
    scores = [answer.score for answer in result.answers]
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= value <= 1 for value in [*scores, result.no_answer])
    for answer in result.answers:
        assert answer.text == documents[answer.document][answer.start : answer.end] != ""
    assert reader.answer(question, documents, top_k=1).answers == result.answers[:1]


def test_a_how_to_stops_at_the_next_heading(reader):
    assert best(reader, "路由器怎么恢复出厂设置", [ROUTER]).endswith("自动重启即可。")


def test_spaces_around_a_number_do_not_end_a_run():
    reader = Reader.load("fast")
    sentence = "滤芯不能用水清洗，建议每 6 个月更换一次。"
    assert best(reader, "滤芯可以水洗吗？", [f"本机的额定功率是 38 瓦。{sentence}"]) == sentence
