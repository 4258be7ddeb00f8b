"""Which documents count as web pages, and what the built-in models then answer. Model-written."""

import pytest

from dureader.documents import as_documents
from dureader.query.parse import parse_query
from dureader.retrieval.found import Found

NOTES = ["水壶用久了会有水垢。", "今天买了一个新水壶。", "厨房要常通风。"]
STEPS = "倒入白醋和清水，烧开后静置一小时，再用清水冲净，水壶就除垢了。"
INFERRED = f"水壶怎么除垢？\n{STEPS}\n水壶能进洗碗机吗？\n不能，底座不可以沾水。"


@pytest.mark.parametrize(
    ("documents", "wanted"),
    [
        (NOTES, True),
        (NOTES[:1], False),
        ([INFERRED, *NOTES], True),
        ([INFERRED, NOTES[2]], False),
        ([f"# 水壶\n## 除垢\n{STEPS}\n## 水壶怎么放\n倒着放。", *NOTES[1:]], False),
        ([f"<h2>除垢</h2><p>{STEPS}</p><h2>水壶怎么放</h2><p>倒着放。</p>", *NOTES[1:]], False),
        (["| 水壶 | 除垢 |\n|---|---|\n| 玻璃 | 白醋 |\n| 不锈钢 | 柠檬酸 |", *NOTES[1:]], False),
    ],
)
def test_marked_structure_counts_and_a_stray_heading_does_not(documents, wanted):
    assert Found(parse_query("水壶怎么除垢"), as_documents(documents)).are_web_pages == wanted


def test_a_long_answer_from_pages_leaves_out_other_models(built_in):
    pages = [
        "TR-215烤箱的功率是1200瓦，预热很快。",
        "TR-210烤箱的功率是900瓦。TR-220烤箱的功率是1500瓦。",
        "烤箱的功率越大，预热越快。",
    ]
    answers = built_in.answer("TR-210烤箱的功率是多少", pages, length="long").answers
    assert answers[0].text == "TR-210烤箱的功率是900瓦。"
    assert not any("1200" in one.text or "1500" in one.text for one in answers)
