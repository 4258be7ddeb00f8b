import io

import pptx
import pytest
from lxml import etree
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml.ns import nsdecls, qn

from dureader import InputError
from dureader.files import Limits
from tests.dureader.files.looking import grids, outline, read
from tests.dureader.files.makers import saved

BOX = 0, 0, 900_000, 900_000


@pytest.fixture
def deck():
    return pptx.Presentation()


def add_slide(deck, title=None):
    slide = deck.slides.add_slide(deck.slide_layouts[6 if title is None else 1])
    if title is not None:
        slide.shapes.title.text = title
    return slide


def test_titles_lists_groups_and_notes(deck):
    slide = add_slide(deck, "除垢")
    frame = slide.placeholders[1].text_frame
    frame.text = "加水\n到刻度\n开机"
    first, nested, second = frame.paragraphs
    nested.level = 1
    for paragraph in (first, second):
        etree.SubElement(paragraph._p.get_or_add_pPr(), qn("a:buAutoNum"), type="alphaLcParenR")
    box = (
        slide.shapes.add_group_shape().shapes.add_textbox(0, 6_200_000, 900_000, 500_000).text_frame
    )
    box.text = "寿命为10"
    power = box.paragraphs[0].add_run()
    power.text = "6"
    power.font._element.set("baseline", "30000")
    slide.notes_slide.notes_text_frame.text = "不要用白醋。"
    assert outline(read("a.pptx", saved(deck))) == [
        *("# 除垢", "- a) 加水", "-- 到刻度", "- b) 开机", "寿命为10^6", "不要用白醋。")
    ]


def test_a_slide_s_number_is_its_page_and_skipped_ones_are_reported(deck):
    add_slide(deck, "甲")
    add_slide(deck, "乙").element.set("show", "0")
    picture = io.BytesIO()
    Image.new("L", (2, 2)).save(picture, "PNG")
    add_slide(deck).shapes.add_picture(picture, 0, 0)
    untitled = add_slide(deck)
    for text in ("丙", "正文。"):
        untitled.shapes.add_textbox(*BOX).text = text
    document = read("a.pptx", saved(deck))
    assert outline(document) == ["# 甲", "# 丙", "正文。"]
    assert [document.page_at(block.start) for block in document.blocks] == [1, 4, 4]
    assert (document.notes, document.scanned_pages) == (("the hidden slide 2",), (3,))
    with pytest.raises(InputError, match="4 slides is over the limit"):
        read("a.pptx", saved(deck), limits=Limits(pages=3))


def test_tables_and_charts(deck):
    shapes = add_slide(deck, "销量").shapes
    table = shapes.add_table(2, 3, *BOX).table
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 0).text, table.cell(0, 1).text, table.cell(1, 2).text = "甲", "乙\n丙", "丁"
    figures = CategoryChartData(number_format="0%")
    figures.categories = ["华东", "华南"]
    figures.add_series("去年", (0.4, None))
    figures.add_series("今年", (0.45, 0.3))
    shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *BOX, figures)
    assert grids(read("a.pptx", saved(deck))) == [
        [["甲", "乙 丙", ""], ["甲", "", "丁"]],
        [["", "去年", "今年"], ["华东", "40%", "45%"], ["华南", "", "30%"]],
    ]


def test_a_diagram_s_text(deck):
    slide = add_slide(deck, "流程")
    model = f"<m {nsdecls('a')}><a:p><a:r><a:t>先审批</a:t></a:r></a:p></m>".encode()
    part = Part(PackURI("/ppt/diagrams/data1.xml"), "application/x", deck.part.package, model)
    frame = slide.shapes.add_table(1, 1, *BOX).element
    table = frame.find(".//{*}tbl")
    link = etree.Element("relIds", {qn("r:dm"): slide.part.relate_to(part, "diagramData")})
    table.getparent().replace(table, link)
    assert outline(read("a.pptx", saved(deck))) == ["# 流程", "先审批"]


@pytest.mark.parametrize("order", [range(6), [5, 0, 3, 2, 4, 1], [0, 2, 4, 1, 3, 5]])
def test_cards_are_each_read_to_their_end(deck, order):
    texts = [
        "单人间",
        "每晚180元，不含早餐",
        "双人间",
        "每晚260元，含早餐",
        "套房",
        "每晚520元，含早餐",
    ]
    shapes = add_slide(deck).shapes
    for at in order:
        place = at // 2 * 3_000_000, 1_000_000 + at % 2 * 800_000
        shapes.add_textbox(*place, 2_500_000, 600_000).text = texts[at]
    assert read("a.pptx", saved(deck)).text.split() == texts


def test_a_chart_keeps_its_outer_categories_and_its_number_format(deck):
    data = CategoryChartData(number_format="0.0%")
    for city in ("宁波", "温州"):
        category = data.add_category(city)
        category.add_sub_category("线上")
        category.add_sub_category("门店")
    data.add_series("退货率", [0.07, 0.011, 0.035, 1e-3 / 3])
    add_slide(deck).shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *BOX, data)
    [grid] = grids(read("a.pptx", saved(deck)))
    assert grid[1:] == [
        ["宁波 线上", "7.0%"],
        ["宁波 门店", "1.1%"],
        ["温州 线上", "3.5%"],
        ["温州 门店", "0.0%"],
    ]


def test_comments_are_listed(deck):
    slide = add_slide(deck, "报价")
    part = Part(PackURI("/ppt/comments/comment1.xml"), "text/xml", slide.part.package, b"<a/>")
    slide.part.relate_to(part, "http://schemas.microsoft.com/office/2018/10/relationships/comments")
    assert read("a.pptx", saved(deck)).notes == ("comments on slide 1",)


def test_a_large_picture_beside_text_is_listed(deck):
    picture = io.BytesIO()
    Image.new("L", (9, 9)).save(picture, "PNG")
    add_slide(deck, "报价").shapes.add_picture(picture, 0, 0, 5_000_000, 5_000_000)
    assert read("a.pptx", saved(deck)).notes == ("a large picture on slide 1",)
