"""A table's cells get the same labels in every format. The sample tables are model-written."""

import io
import random
import re
from itertools import count

import docx
import pptx
import pytest
from reportlab.platypus import PageBreak, SimpleDocTemplate
from reportlab.platypus import Table as PdfTable

from dureader.documents import Kind
from dureader.retrieval.passages import split
from dureader.tables import Table
from tests.dureader.files.looking import grids, read
from tests.dureader.files.makers import FONT, saved, sheet


def as_html(rows):
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"


def as_markdown(rows):
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def filled(table, rows):
    for line, row in zip(table.rows, rows, strict=True):
        for cell, text in zip(line.cells, row, strict=True):
            cell.text = text


def as_word(rows):
    document = docx.Document()
    filled(document.add_table(len(rows), len(rows[0])), rows)
    document.add_paragraph()  # Word never ends a file with a table.
    return saved(document)


def as_slides(rows):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    filled(shapes.add_table(len(rows), len(rows[0]), 0, 0, 9999, 9999).table, rows)
    return saved(deck)


def as_pdf(*pages):
    style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("FONT", (0, 0), (-1, -1), FONT, 9)]
    story = [one for rows in pages for one in (PdfTable(rows, 70, style=style), PageBreak())]
    stream = io.BytesIO()
    SimpleDocTemplate(stream, pagesize=(900, 1000)).build(story)
    return stream.getvalue()


WRITERS = {
    "a.html": as_html,
    "a.md": as_markdown,
    "html.txt": as_html,
    "markdown.txt": as_markdown,
    "tabs.txt": lambda rows: "\n".join("\t".join(row) for row in rows),
    "a.docx": as_word,
    "a.pptx": as_slides,
    "a.pdf": as_pdf,
    **{f"a{s}": lambda rows, s=s: sheet(s, rows) for s in (".csv", ".tsv", ".xlsx", ".xls")},
}


def labels(document):
    """By the text of each cell that ends in 元: its titles, its row's names and its column's."""
    found = {}
    for passage in split(document):
        if passage.kind == Kind.ROW:
            table = passage.table
            row = table.rows[number := table.row_at(passage.start)]
            for cell in (one for one in row if table.text(one).endswith("元")):
                names = [one for one in row if not table.text(one).endswith("元")]
                own = [*table.titles(number), *names, *table.column_labels(cell)]
                found[table.text(cell)] = [*passage.section, *filter(None, map(table.text, own))]
                assert all(label in passage.searchable for label in found[table.text(cell)])
    return found


def generated(seed):
    """A grid with no merged cell, and the labels that a person would give each of its figures."""
    chance, figures, wanted = random.Random(seed), count(100), {}
    measures = chance.sample(
        ["单价", "运费", "押金", "补贴", "月租金", "限额", "手续费", "定价"], 8
    )
    titled, width = chance.random() < 0.5, chance.randint(1, 2)

    def table(number, first):
        title = [f"{'甲乙丙丁'[number]}类清单"] * titled
        head, kinds = [measures.pop() for _ in range(width)], chance.random() < 0.5
        rows = [title] * titled + [[first, *["规格"] * kinds, *head]]
        for section in chance.choice([[[]], [["东区"], ["西区"]]]):
            rows += [section] * bool(section)
            for name in chance.sample(
                ["台灯", "书架", "雨伞", "水壶", "地垫"], chance.randint(2, 3)
            ):
                for at, kind in enumerate(
                    ["小号", "中号", "大号"][: chance.randint(1, 1 + 2 * kinds)]
                ):
                    values = [f"{next(figures)}元" for _ in head]
                    rows.append(["" if at else name, *[kind] * kinds, *values])
                    for value, label in zip(values, head, strict=True):
                        wanted[value] = [*title, *section, name, *[kind] * kinds, label]
        return rows

    def padded(rows, height=0):
        columns = max(map(len, rows))
        return [row + [""] * (columns - len(row)) for row in rows + [[]] * (height - len(rows))]

    if seed % 3 == 0:
        return padded(table(0, "品名")), wanted
    if seed % 3 == 1:
        between = [[]] * chance.randint(0, 1)
        return padded(
            table(0, "品名") + between + table(1, chance.choice(["品名", "货物"]))
        ), wanted
    sides, gap = [table(0, "品名"), table(1, "品名")], [""] * chance.randint(0, 1)
    left, right = (padded(side, max(map(len, sides))) for side in sides)
    return [a + gap + b for a, b in zip(left, right, strict=True)], wanted


@pytest.mark.parametrize("name", WRITERS)
def test_every_figure_has_its_labels_in_every_format(name):
    for seed in range(12 if name.endswith(("x", "pdf")) else 90):
        rows, wanted = generated(seed)
        assert labels(read(name, WRITERS[name](rows))) == wanted, (seed, rows)


def parsed(lines):
    return [line.split(",") for line in lines.split()]


@pytest.mark.parametrize("name", ["a.html", "a.csv", "tabs.txt"])
@pytest.mark.parametrize(
    "lines",
    [
        "线路,成人价,儿童价 东湖,60元,30元 南山,免费,面议 北岭,90元,45元",
        "品名,单价 台灯, 书架,80元 雨伞,20元",
        "品名,单价 台灯,60元 书架, 雨伞,20元 水壶, 地垫,15元",
        "项目,本期,上期 一、收入,9元,8元 二、补助,, 三、支出,5元,4元",
        "名称,类型,说明 编号,整数,主键 名称,文本,全称 地址,文本,住所",
        "品牌,青禾 重量,200克 颜色,玫瑰金 定价,39元",
        "品牌,青禾 重量,200克 定价,39元",
    ],
)
def test_a_table_that_only_looks_like_several_stays_whole(name, lines):
    rows = parsed(lines)
    assert grids(read(name, WRITERS[name](rows))) == [rows]


def test_an_empty_column_may_only_space_a_table_out():
    rows = parsed("姓名,部门,,职务,津贴 林一,财务,,主管,300元 周二,行政,,专员,200元")
    assert labels(read("a.csv", sheet(".csv", rows)))["200元"] == ["周二", "行政", "专员", "津贴"]


def test_tables_side_by_side_with_heads_of_their_own():
    rows = parsed(
        "城市,房价,,车型,租金 兰州,300元,,轿车,200元 银川,280元,,货车,400元 西宁,260元,,,"
    )
    found = labels(read("a.csv", sheet(".csv", rows)))
    assert (found["280元"], found["400元"]) == (["银川", "房价"], ["货车", "租金"])


def test_sections_nest_and_a_total_is_in_none():
    rows = parsed("班次,票价 平日, 上午, 快车,10元 下午, 快车,12元 假日, 上午, 快车,15元 合计,37元")
    found = labels(read("a.html", as_html(rows)))
    assert found["12元"] == ["平日", "下午", "快车", "票价"]
    assert found["15元"] == ["假日", "上午", "快车", "票价"]
    assert found["37元"] == ["合计", "票价"]


def test_a_name_is_carried_past_a_column_that_counts_the_rows():
    rows = parsed("序号,品名,规格,单价 1,台灯,小号,30元 2,,大号,50元 3,书架,,80元")
    found = labels(read("a.html", as_html(rows)))
    assert found["50元"] == ["2", "台灯", "大号", "单价"]
    assert found["80元"] == ["3", "书架", "单价"]


@pytest.mark.parametrize("name", ["a.html", "a.csv", "tabs.txt"])
@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        ("序号,品名,单价 一,文具, 1,尺,3元 二,食品, 1,糖,7元", "二食品 1 糖 单价"),
        ("序号,品名,单价 ,东库, 1,尺,3元 ,西库, 1,尺,7元", "西库 1 尺 单价"),
        ("品名,单价,运费 东库,东库,东库 尺,3元,1元 西库,西库,西库 尺,7元,2元", "西库 尺 单价"),
        ("品名,单价,运费 2021,, 尺,3元,1元 2022,, 尺,7元,2元", "2022 尺 单价"),
        ("品名,单价 尺,3元 笔,4元 糖,5元 批发, 笔,7元 尺,2元", "批发 笔 单价"),
        ("品名,规格,单价 尺,长,9元 同上,短,7元", "尺 短 单价"),
        ("场地,半天,全天 礼堂,1元,2元 教室,3元,4元 设备,白天,夜间 音箱,7元,8元", "音箱 白天"),
        ("城市,早餐,,线路,单程 兰州,1元,,东线,7元 银川,2元,,西线,8元", "东线 单程"),
        ("姓名,林一,部门,财务 职务,主管,津贴,7元", "津贴"),
    ],
)
def test_other_ways_to_lay_a_table_out(name, lines, wanted):
    found = labels(read(name, WRITERS[name](parsed(lines))))["7元"]
    assert [re.sub(r"\s|<td>", "", label) for label in found] == wanted.split()


def test_a_new_head_over_rows_of_words():
    staff = parsed("姓名,部门,职务 林一,财务,主管 周二,行政,专员")
    rooms = parsed("场地,用途,联系人 礼堂,年会,林一 教室,培训,周二")
    assert grids(read("a.docx", as_word(staff + rooms))) == [staff, rooms]


def test_a_table_inside_a_cell_keeps_its_labels():
    document = docx.Document()
    filled(outer := document.add_table(2, 2), parsed("编号,甲1 标准,"))
    filled(outer.cell(1, 1).add_table(2, 3), parsed("城市,早餐,晚餐 兰州,9元,30元"))
    assert "标准 | 城市：兰州 早餐：9元 晚餐：30元" in read("a.docx", saved(document)).text


def test_another_table_on_a_pdf_s_next_page():
    first, more = (
        parsed("场地,日租金,押金 礼堂,900元,500元 教室,200元,100元"),
        [["球场", "1元", "2元"]],
    )
    second = parsed("乐器,半天,全天 钢琴,350元,600元 古筝,120元,200元")
    assert grids(read("a.pdf", as_pdf(first, more, second))) == [first + more, second]


@pytest.mark.parametrize(
    ("lines", "uncertain"),
    [
        ("品名,进货,售出 台灯,30,20 书架,12,10 仓库,东边,西边 雨伞,5,6", {4}),
        ("品名,单价 台灯,30元 书架,80元 ,110元", {3}),
        ("品名,规格,单价 ,小,1元 尺,中,2元 ,大,3元 ,小,4元 笔,中,5元 ,大,6元", {1, 3, 4, 6}),
        ("品名,规格,单价 台灯,小号,30元 ,大号,50元", set()),
    ],
)
def test_rows_whose_labels_are_uncertain(lines, uncertain):
    document = read("a.html", as_html(parsed(lines)))
    assert Table.around(document, 0, 0).uncertain_rows == uncertain


@pytest.mark.parametrize("name", ["a.csv", "a.html", "tabs.txt", "html.txt"])
def test_any_grid_keeps_its_figures_and_its_blocks_in_order(name):
    words = [
        "",
        "",
        "",
        "姓名",
        "部门",
        "单价",
        "同上",
        "一",
        "合计",
        "台灯",
        "东区：",
        "2021",
        "N",
        "N",
    ]
    for seed in range(300):
        chance, figures = random.Random(seed), count(100)
        width, some = chance.randint(2, 6), chance.sample(words, chance.randint(2, len(words)))
        rows = [chance.choices(some, k=width) for _ in range(chance.randint(2, 7))]
        rows = [[f"{next(figures)}元" if one == "N" else one for one in row] for row in rows]
        rows[0][0] = "表"
        document = read(name, WRITERS[name](rows))
        searched = "".join(passage.searchable for passage in split(document))
        assert all(one in searched for row in rows for one in row if "元" in one), seed
        starts = [block.start for block in document.blocks]
        assert starts == sorted(starts), seed


def test_a_row_far_down_a_long_section_keeps_its_name():
    rows = [["品名", "单价"]]
    for section in ("东区", "西区"):
        rows += [[section, ""], *([f"货{n}", f"{n}元"] for n in range(900))]
    document = read("a.csv", sheet(".csv", rows))
    table = Table.around(document, 0, end := len(document.text) - 1)
    assert [table.text(one) for one in table.rows[table.row_at(end)]] == ["西区", "货899", "899元"]
