"""Questions in several parts, asked of both built-in models."""

import pytest

from dureader import Reader
from dureader.files import extract
from dureader.retrieval import Index, build_index

GEAR = """品名,规格,价格,重量
登山杖,单支,65元,280克
睡袋,夏季,180元,0.9公斤
睡袋,冬季,420元,1.6公斤
帐篷,双人,760元,5斤
头灯,充电,88元,95克"""
GUIDE = """# 营地须知

## 入营
营地每天下午两点开始办理入营。

## 用火
篝火只能在河滩的石圈内点燃。

## 垃圾
垃圾须自行带到北门的回收站。"""
FERRY = "# 轮渡\n\n轮渡的票价是12元。轮渡全程需要25分钟。"
CABLE = "# 缆车\n\n缆车的票价是45元。缆车全程需要8分钟。"


def documents(**texts):
    named = ((f"{name}.{'md' if text[0] == '#' else 'csv'}", text) for name, text in texts.items())
    return [one for name, text in named for one in extract(name, text.encode())]


@pytest.mark.parametrize(
    ("question", "operation", "text"),
    [
        ("哪样东西最重", "largest", "帐篷"),
        ("头灯和登山杖哪个便宜", "comparison", "登山杖"),
        ("买3个头灯要多少钱", "product", "264元"),
        ("帐篷比头灯贵多少", "difference", "672元"),
        ("100元以下的有哪些", "filter", "登山杖、头灯"),
    ],
)
def test_a_table_is_worked_out_from_exact_quotes(built_in, question, operation, text):
    (gear,) = documents(装备=GEAR)
    result = built_in.answer(question, [gear])
    assert (result.computed.operation, result.computed.text) == (operation, text)
    assert result.answers[0] == result.parts[0]
    assert all(gear.text[one.start : one.end] == one.text for one in result.parts)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("租3小时皮划艇多少钱", "150元"),
        ("水枪比泳圈贵多少", "7元"),
    ],
)
def test_figures_in_prose_are_worked_out(question, text):
    prose = "皮划艇的租金是每小时50元。\n小卖部的泳圈18元，水枪25元，毛巾12元。"
    result = Reader.load().answer(question, [prose])
    assert result.computed.text == text
    assert all(prose[one.start : one.end] == one.text for one in result.parts)


def test_a_tiered_price_is_that_of_the_band_that_holds_the_count():
    tiers = "徽章数量,单价（元）\n1-19个,9\n20-99个,7\n100个以上,5"
    result = Reader.load().answer("买30个徽章多少钱", documents(报价=tiers))
    assert result.computed.text == "210元"


def test_every_size_of_a_product_is_given(built_in):
    result = built_in.answer("睡袋多少钱", documents(装备=GEAR))
    assert {one.text for one in result.parts} == set(result.entity_answers) == {"180元", "420元"}


@pytest.mark.parametrize("question", ["最贵的皮划艇是哪款", "头灯和皮划艇哪个贵"])
def test_one_cell_is_not_shown_for_what_cannot_be_worked_out(built_in, question):
    result = built_in.answer(question, documents(装备=GEAR))
    assert result.abstains and result.parts == [] and result.computed is None


def test_parts_come_from_several_files_of_an_index_but_only_from_its_view(built_in, tmp_path):
    (tmp_path / "files").mkdir()
    for name, text in (("轮渡.md", FERRY), ("缆车.md", CABLE)):
        (tmp_path / "files" / name).write_text(text, encoding="utf-8")
    build_index([tmp_path / "files"], tmp_path / "index")
    index, question = Index.load(tmp_path / "index"), "轮渡和缆车的票价各是多少"
    result = index.answer(built_in, question)
    assert [one.id for one in result.parts] == ["轮渡.md", "缆车.md"]
    assert len({one.document for one in result.parts}) == 2
    assert result.entity_answers == ("12元", "45元")
    assert index.answer(built_in, question, where={"path": "轮渡.md"}).abstains


def test_a_summary_is_the_outline_or_a_refusal(built_in):
    result = built_in.answer("概括一下这篇文档", documents(须知=GUIDE))
    assert [one.text for one in result.parts] == ["入营", "用火", "垃圾"]
    assert built_in.answer("概括一下这篇文档", documents(轮渡=FERRY)).abstains
