"""The structure that is inferred from where a PDF puts its text. The samples are model-written."""

import io

import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from dureader.documents import Kind
from dureader.retrieval.passages import split
from tests.dureader.files.looking import grids, outline, read, texts
from tests.dureader.files.makers import FONT, MANUAL, drawn_pdf

BODY = MANUAL[1]
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
LOOKS = {
    "ruled": GRID,
    "open sides": [
        ("INNERGRID", *GRID[0][1:]),
        ("LINEABOVE", *GRID[0][1:]),
        ("LINEBELOW", *GRID[0][1:]),
    ],
    "ruled rows": [("LINEBELOW", *GRID[0][1:])],
    "three rules": [("LINEBELOW", (0, n), (-1, n), 1, "black") for n in (0, -1)],
    "bare": [],
}


def placed(*pages, finish=None):
    """Each page is a list of (x, y, text), with a size and a font if they are not the usual."""

    def draw(canvas):
        for x, y, text, *look in pages[canvas.getPageNumber() - 1]:
            canvas.setFont(*(look[::-1] if len(look) > 1 else (FONT, *(look or [12]))))
            canvas.drawString(x, y, text)
        if finish:
            finish(canvas)

    return read("a.pdf", drawn_pdf(*[[]] * len(pages), finish=draw))


def downward(*lines):
    return [
        (72, 740 - 34 * n, *([line] if isinstance(line, str) else line))
        for n, line in enumerate(lines)
    ]


def tabled(rows, style, widths=(90, 90, 150), **options):
    look = ParagraphStyle("cell", fontName=FONT, fontSize=10, leading=13, wordWrap="CJK")
    table = Table(
        [[Paragraph(text, look) for text in row] for row in rows], widths, style=style, **options
    )
    stream = io.BytesIO()
    SimpleDocTemplate(stream, pagesize=(500, 420)).build(
        [Paragraph(BODY, look), table, Paragraph(BODY, look)]
    )
    return read("a.pdf", stream.getvalue())


def test_headings_come_from_sizes_and_numbering():
    lines = [("手册", 22), ("一、安装", 16), ("（一）准备", 16), BODY, ("二、保养", 16), BODY]
    wanted = ["# 手册", "## 一、安装", "### （一）准备", BODY, "## 二、保养", BODY]
    assert outline(placed(downward(*lines))) == wanted


def test_headings_come_from_weight():
    def stroked(canvas):
        for y, text in ((774, "安装"), (706, "保养")):
            canvas.drawString(72, y - 20, text, mode=2)

    source = placed([(72, 730, BODY), (72, 660, BODY)], finish=stroked)
    assert outline(source) == ["# 安装", BODY, "# 保养", BODY]


def test_headings_come_from_the_outline():
    def bookmarks(canvas):
        for level, title in enumerate(("安装", "准备")):
            canvas.bookmarkPage(title)
            canvas.addOutlineEntry(title, title, level)

    source = placed(downward("安装", "1.1 准备", BODY), finish=bookmarks)
    assert outline(source) == ["# 安装", "## 1.1 准备", BODY]


def test_a_letterhead_leaves_numbered_headings_to_be_found():
    lines = [("某某公司文件", 30), ("关于除垢的通知", 20), "一、范围", BODY, "二、方法", BODY]
    found = texts(placed(downward(*lines)), Kind.HEADING)
    assert found == ["关于除垢的通知", "一、范围", "二、方法"]


def test_bullets_may_be_characters_or_drawn_and_nest_by_their_indent():
    lines = [
        (72, 740, "1. 加水。"),
        (110, 720, "用冷水。"),
        (100, 700, "● 勿过线。"),
        (72, 680, "2. 开机。"),
    ]
    source = placed(lines, finish=lambda canvas: canvas.circle(102, 724, 2, 0, 1))
    assert outline(source) == ["- 1. 加水。", "-- 用冷水。", "-- 勿过线。", "- 2. 开机。"]


def test_code_keeps_its_lines_and_indents():
    code = [(72, 710, "if ready:", 10, "Courier"), (96, 698, "brew(cups=2)", 10, "Courier")]
    source = placed([(72, 740, BODY), *code, (72, 670, BODY)])
    assert outline(source) == [BODY, "`if ready:\n    brew(cups=2)", BODY]


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("align", ["TOP", "MIDDLE"])
def test_a_table_keeps_wrapped_and_empty_cells_in_their_rows(look, align):
    rows = [
        ["部件", "保修期", "说明"],
        ["加热管", "五年", MANUAL[4]],
        ["滤网", "", "属于耗材"],
        ["水泵以及与水泵相连的管路", "三年", "凭发票"],
        ["外壳", "一年", ""],
    ]
    source = tabled(rows, [*LOOKS[look], ("VALIGN", (0, 0), (-1, -1), align)])
    assert grids(source) == [rows]
    assert outline(source) == [BODY, "TABLE", BODY]


def test_merged_cells_reach_their_rows_and_columns():
    rows = [["地区", "标准", ""], ["", "住宿", "餐费"], ["华东", "300", "80"], ["", "260", "60"]]
    spans = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 2), (0, 3))]
    assert grids(tabled(rows, GRID + spans)) == [
        [
            ["地区", "标准", "标准"],
            ["地区", "住宿", "餐费"],
            ["华东", "300", "80"],
            ["华东", "260", "60"],
        ]
    ]


@pytest.mark.parametrize("look", ["ruled", "ruled rows", "bare"])
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_runs_over_pages_under_one_head(look, repeated):
    rows = [["型号", "功率", "容量"], *([f"KD-{n}", f"{n}00瓦", f"{n}升"] for n in range(1, 33))]
    source = tabled(rows, LOOKS[look], repeatRows=repeated)
    assert grids(source) == [rows]
    assert [source.page_at(source.text.index(f"KD-{n} ")) for n in (1, 20, 32)] == [1, 2, 3]


def test_a_row_that_a_page_cuts_is_one_row():
    rows = [["部件", "保修期", "说明"], ["加热管", "五年", MANUAL[4] * 10], ["滤网", "无", "耗材"]]
    assert grids(tabled(rows, GRID, splitInRow=1, splitByRow=0)) == [rows]


def test_tables_stacked_in_one_frame_keep_their_own_heads():
    rows = [["", "本期", "上期"], ["收入", "5", "4"], ["", "期末", "期初"], ["资产", "9", "8"]]
    assert grids(tabled(rows, GRID)) == [rows[:2], rows[2:]]


def test_a_clipped_cell_and_the_number_beside_it_stay_whole():
    cells = [
        (74, 705, "华东地区第二销售部"),
        (134, 705, "4500"),
        (74, 685, "华南"),
        (134, 685, "3200"),
    ]
    ruled = placed(cells, finish=lambda canvas: canvas.grid([72, 130, 200], [720, 700, 680]))
    assert grids(ruled) == [[["华东地区第二销售部", "4500"], ["华南", "3200"]]]
    assert placed(cells[:2]).text.split() == ["华东地区第二销售部", "4500"]


def test_a_double_border_makes_no_column_whatever_else_is_drawn():
    def rules(canvas):
        canvas.grid([72, 130, 132, 200], [720, 700, 680])
        canvas.line(126, 100, 126, 200)

    cells = [(74, 705, "华东"), (136, 705, "4500"), (74, 685, "华南"), (136, 685, "3200")]
    assert grids(placed(cells, finish=rules)) == [[["华东", "4500"], ["华南", "3200"]]]


def test_two_columns_of_prose_are_no_table():
    text = "".join(MANUAL[1:3]) * 2
    lines = [text[at : at + 16] for at in range(0, len(text), 16)]
    source = placed(
        [(72 + 230 * (n // 6), 700 - 18 * (n % 6), line) for n, line in enumerate(lines)]
    )
    assert outline(source) == [text]


def test_columns_with_headings_and_short_lines_are_read_in_turn():
    def column(x, name):
        lines = [
            (f"{name}部分", 16),
            *(f"{name}组第{n}次除垢请使用柠檬酸溶液。" for n in range(5)),
            "完。",
        ]
        return [(x, *line[1:]) for line in downward(*lines)]

    page = column(72, "甲") + column(320, "乙")
    assert placed(page).text.split() == [line[2] for line in page]


def test_an_upright_watermark_is_no_heading():
    assert outline(placed(*[[(200, 400, "样张", 80), (72, 700, BODY)]] * 2)) == [BODY] * 2


def test_contents_are_left_out_but_not_a_price_list():
    contents = downward("目录", "安装......2", "保养......2")
    prices = ["滤网......12", "滤纸......15", "水箱......80"]
    source = placed(contents, downward(("安装", 16), BODY, ("保养", 16), *prices))
    assert outline(source) == ["# 安装", BODY, "# 保养", *prices]


def test_running_heads_that_name_their_section_become_its_heading():
    names = ["安装"] * 3 + ["保养"] * 3 + ["附录"]
    source = placed(
        *(
            [(72, 800, name), (72, 740, BODY), (290, 90, f"— {n} —")]
            for n, name in enumerate(names, 5)
        )
    )
    assert texts(source, Kind.PARAGRAPH) == [BODY] * 7
    assert texts(source, Kind.HEADING) == list(dict.fromkeys(names))


def test_raised_figures_and_note_marks_make_no_other_number():
    line = [
        (72, 740, "寿命为10"),
        (120, 745, "6", 7),
        (125, 740, "次，最多5"),
        (179, 745, "1", 7),
        (184, 740, "件，"),
    ]
    note = [(72, 103, "1", 6), (76, 100, "不含赠品。", 9)]
    source = placed([*line, *note], [(72, 740, "超出的部分另行收费。")])
    assert source.text == "[1]不含赠品。\n寿命为10^6次，最多5[1]件，超出的部分另行收费。"
    assert [source.page_at(source.text.index(word)) for word in ("赠品", "件", "超出")] == [1, 1, 2]


def test_a_heading_close_under_small_text_is_not_shuffled_into_it():
    source = placed([(72, 740, "本期没有证券投资。", 9), (72, 730, "六、衍生品投资情况", 20)])
    assert source.text == "本期没有证券投资。\n六、衍生品投资情况"


@pytest.mark.parametrize("times", [2, 4])
@pytest.mark.parametrize("by_glyph", [True, False])
def test_bold_that_is_drawn_several_times_is_read_once(times, by_glyph):
    glyphs = [(72 + 6 * n, digit) for n, digit in enumerate("300218")]
    pairs = [(glyph, time) for glyph in glyphs for time in range(times)]

    def draw(canvas):
        text = canvas.beginText()
        for (x, digit), time in pairs if by_glyph else sorted(pairs, key=lambda pair: pair[1]):
            text.setTextOrigin(x + 0.3 * time, 700 + 0.2 * (time % 2))
            text.textOut(digit)
        canvas.drawText(text)

    assert read("a.pdf", drawn_pdf([], finish=draw)).text == "300218"


def test_a_slanted_watermark_is_left_out_and_named():
    def tiles(canvas):
        canvas.rotate(30)
        for place in range(40):
            canvas.drawString(300 + 70 * (place % 5), 440 + 25 * (place // 5), "内部资料")

    source = read("a.pdf", drawn_pdf([BODY], finish=tiles))
    assert (source.text, source.notes) == (BODY, ("slanted text, taken for a watermark (page 1)",))


def test_vertical_writing_reads_downward():
    lines = [
        (300 - 20 * n, 700 - 12 * m, c)
        for n, t in enumerate(MANUAL[3::-3])
        for m, c in enumerate(t)
    ]
    assert placed(lines).text.split() == MANUAL[3::-3]


def test_what_was_typed_into_a_form_is_read():
    stream = io.BytesIO()
    canvas = Canvas(stream)
    canvas.setFont(FONT, 12)
    canvas.drawString(72, 700, "型号：")
    canvas.acroForm.textfield("KD-310", x=110, y=695, height=18, borderWidth=0)
    canvas.showPage()
    canvas.save()
    assert read("a.pdf", stream.getvalue()).text.replace(" ", "") == "型号：KD-310"


def test_a_command_of_short_words_keeps_its_spaces():
    words = [(72, "$"), (84, "ip"), (102, "a"), (114, "ls"), (132, "up")]
    source = placed([*downward(BODY), *((x, 700, word, 10, "Courier") for x, word in words)])
    assert texts(source, Kind.CODE) == ["$ ip a ls up"]


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("rise", [-4, 0, 5])
def test_a_letter_in_another_font_stays_in_its_sentence(last, rise):
    before, letter, after = (
        (72, 700, "传动效率记作"),
        (144, 700 + rise, "η", 12, "Symbol"),
        (151.3, 700, "，一般取九成。"),
    )
    source = placed([before, after, letter] if last else [before, letter, after])
    assert source.text == "传动效率记作η，一般取九成。"


def test_a_fraction_over_a_bar_is_not_one_number():
    line = [(72, 700, "加入2"), (104, 706, "3", 8), (104, 695, "4", 8), (110, 700, "杯水。")]
    source = placed(line, finish=lambda canvas: canvas.line(103, 703.5, 109, 703.5))
    assert source.text == "加入2 3/4杯水。"


@pytest.mark.parametrize("line", [(72, 738, 200, 738), (20, 744, 580, 744)])
def test_an_underline_or_a_grid_line_strikes_nothing_out(line):
    assert placed(downward(BODY[:20]), finish=lambda canvas: canvas.line(*line)).text == BODY[:20]


def test_a_reviewer_s_strike_out_counts():
    def strike(canvas):
        corners = [108, 750, 132, 750, 108, 737, 132, 737]
        canvas.highlightAnnotation("", (108, 737, 132, 750), corners)

    data = drawn_pdf(["运费为十八十二元。"], finish=strike).replace(b"/Highlight", b"/StrikeOut")
    assert read("a.pdf", data).text == "运费为~~十八~~十二元。"


def test_articles_with_dotted_numbers_are_found_and_named_once():
    lines = [
        f"第3.{n}条 借用设备应当在{n}日内归还，逾期的暂停借用资格一个月，并且通报所在部门"
        for n in (4, 5)
    ]
    assert [one.article for one in split(placed(downward(*lines)))] == ["第3.4条", "第3.5条"]
    headed = placed(downward(("3.4 借用", 16), BODY, ("3.5 归还", 16), BODY))
    assert [(*one.section, one.article) for one in split(headed)] == [
        ("3.4 借用", None),
        ("3.5 归还", None),
    ]
