import io
import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from dureader import InputError
from dureader.documents import Kind
from dureader.files import Limits
from tests.dureader.files.looking import grids, outline, read, texts
from tests.dureader.files.makers import saved, word

NAMESPACES = nsdecls("w", "m", "r")
BODY = "加水后按下开关，等待指示灯变绿。"


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def add(document, *contents):
    for content in contents:
        document.element.body.insert(-1, parse_xml(f"<w:p {NAMESPACES}>{content}</w:p>"))
    return document


def of(document, **options):
    return read("a.docx", saved(document), **options)


def text_of(*contents):
    return of(add(docx.Document(), *contents)).text


def rewritten(data, changes):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(stream, "w") as new:
        for name in {*old.namelist(), *changes}:
            content = old.read(name) if name in old.namelist() else b""
            new.writestr(name, changes.get(name, bytes)(content))
    return stream.getvalue()


def linked(kind, target):
    link = f'<Relationship Id="x" Type="urn:x/{kind}" Target="{target}"/></Relationships>'.encode()
    return {"word/_rels/document.xml.rels": lambda xml: xml.replace(b"</Relationships>", link)}


def numbered(levels, paragraphs, overrides=""):
    """List 90 has the levels, and 91 overrides too. A paragraph is (list, depth, text)."""
    document = docx.Document()
    rules = document.part.numbering_part.element
    scheme = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{pattern}"/>{"".join(more)}</w:lvl>'
        for depth, (start, form, pattern, *more) in enumerate(levels)
    )
    uses = '<w:abstractNumId w:val="90"/>'
    rules.append(
        parse_xml(f'<w:abstractNum {NAMESPACES} w:abstractNumId="90">{scheme}</w:abstractNum>')
    )
    rules.append(parse_xml(f'<w:num {NAMESPACES} w:numId="90">{uses}</w:num>'))
    rules.append(parse_xml(f'<w:num {NAMESPACES} w:numId="91">{uses}{overrides}</w:num>'))
    for name, depth, text in paragraphs:
        place = f'<w:ilvl w:val="{depth}"/><w:numId w:val="{name}"/>'
        add(document, f"<w:pPr><w:numPr>{place}</w:numPr></w:pPr>{run(text)}")
    return of(document)


def labels(document):
    return [line.split()[0] for line in document.text.split("\n")]


@pytest.mark.parametrize(
    ("form", "start", "shown"),
    [
        ("chineseCountingThousand", 99, ["九十九", "一百", "一百零一"]),
        ("japaneseCounting", 109, ["一百零九", "一百一十", "一百一十一"]),
        ("decimalEnclosedCircleChinese", 1, ["①", "②", "③"]),
        ("ideographTraditional", 1, ["甲", "乙", "丙"]),
        ("chineseLegalSimplified", 9, ["玖", "壹拾", "壹拾壹"]),
        ("ideographDigital", 9, ["九", "一〇", "一一"]),
        ("upperRoman", 3, ["III", "IV", "V"]),
        ("lowerLetter", 26, ["z", "aa", "bb"]),
        ("decimalZero", 8, ["08", "09", "10"]),
    ],
)
def test_numbers_are_spelt_as_word_shows_them(form, start, shown):
    assert labels(numbered([(start, form, "%1")], [(90, 0, BODY)] * 3)) == shown


def test_levels_restart_and_empty_paragraphs_count():
    levels = [(1, "chineseCounting", "第%1条"), (1, "lowerLetter", "(%2)")]
    places = [(0, BODY), (1, BODY), (1, BODY), (0, ""), (0, BODY), (1, BODY)]
    document = numbered(levels, [(90, *place) for place in places])
    assert labels(document) == ["第一条", "(a)", "(b)", "第三条", "(a)"]
    assert [text.count("\n") for text in texts(document, Kind.ARTICLE)] == [2, 1]


def test_articles_count_on_through_chapters_if_told_to():
    levels = [
        (1, "chineseCounting", "第%1章"),
        (1, "chineseCounting", "第%2条", '<w:lvlRestart w:val="0"/>'),
        (1, "decimal", "%2.%3", "<w:isLgl/>"),
    ]
    document = numbered(levels, [(90, depth, BODY) for depth in (0, 1, 0, 1, 2)])
    assert labels(document) == ["第一章", "第一条", "第二章", "第二条", "2.1"]


def test_another_list_of_the_scheme_counts_on_unless_its_start_is_overridden():
    levels, paragraphs = [(1, "decimal", "%1.")], [(name, 0, BODY) for name in (90, 90, 91, 91)]
    assert labels(numbered(levels, paragraphs)) == ["1.", "2.", "3.", "4."]
    override = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    assert labels(numbered(levels, paragraphs, override)) == ["1.", "2.", "7.", "8."]


def test_styles_give_headings_items_and_code():
    document = docx.Document()
    document.styles.add_style("小节", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles[
        "Heading 2"
    ]
    for name in ("标题 3", "Source Code"):
        document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    for text, style in [
        *(("手册", "Title"), ("安装", "Heading 1"), ("准备", "小节"), ("工具", "标题 3")),
        *(("加水", "List Number"), ("小心", "List Bullet 2"), ("开机", "List Number")),
        *(("if on:", "Source Code"), ("", "Source Code"), ("    brew()", "Source Code")),
        (BODY, "Heading 1"),
    ]:
        document.add_paragraph(text, style)
    add(document, f'<w:pPr><w:outlineLvl w:val="0"/></w:pPr>{run("保养")}', run(BODY))
    assert outline(of(document)) == [
        *("# 手册", "## 安装", "### 准备", "#### 工具", "- 1. 加水", "-- 小心", "- 2. 开机"),
        *("`if on:\n\n    brew()", BODY, "## 保养", BODY),
    ]


def test_without_styles_headings_are_told_by_size_and_weight():
    document = docx.Document()
    lines = [
        ("手册", 22),
        ("一、安装", 16),
        ("（一）准备", 0),
        (BODY, 0),
        ("（二）接线", 0),
        (BODY, 0),
    ]
    for text, size in lines:
        piece = document.add_paragraph().add_run(text)
        piece.bold, piece.font.size = text != BODY, Pt(size) if size else None
    wanted = ["# 手册", "## 一、安装", "### （一）准备", BODY, "### （二）接线", BODY]
    assert outline(of(document)) == wanted


def test_a_table_keeps_merged_empty_and_long_cells_in_their_places():
    document = docx.Document()
    table = document.add_table(4, 3)
    table.cell(0, 1).merge(table.cell(0, 2)).text = "标准"
    table.cell(1, 0).merge(table.cell(2, 0)).text = "华东"
    table.cell(0, 0).text, table.cell(1, 1).text, table.cell(2, 2).text = "地区", "300元", "80元"
    table.cell(1, 2).text = "含早餐。"
    table.cell(1, 2).add_paragraph("不含税。")
    table.cell(3, 0).text = "其他"
    inner = table.cell(3, 1).add_table(2, 2)
    for place, text in enumerate(("淡季", "100", "旺季", "200")):
        inner.cell(*divmod(place, 2)).text = text
    assert grids(of(document)) == [
        [
            ["地区", "标准", "标准"],
            ["华东", "300元", "含早餐。 不含税。"],
            ["华东", "", "80元"],
            ["其他", "淡季 100；旺季 200", ""],
        ]
    ]


def test_a_bold_first_row_is_marked_and_a_frame_is_no_table():
    document = docx.Document()
    table = document.add_table(2, 2)
    for place, text in enumerate(("城市", "补贴", "苏州", "80元")):
        table.cell(*divmod(place, 2)).paragraphs[0].add_run(text).bold = place < 2
    document.add_table(1, 1).cell(0, 0).text = BODY
    source = of(document)
    assert [block.level for block in source.blocks if block.kind == Kind.CELL] == [1, 1, 0, 0]
    assert outline(source) == ["TABLE", BODY]


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


@pytest.mark.parametrize(
    ("formula", "written"),
    [
        (f"{math(1)}<m:f><m:num>{math(2)}</m:num><m:den>{math(3)}</m:den></m:f>", "1 2/3"),
        (f"<m:f><m:num>{math('a+1')}</m:num><m:den>{math(3)}</m:den></m:f>", "(a+1)/3"),
        (f"<m:sSup><m:e>{math(10)}</m:e><m:sup>{math(-4)}</m:sup></m:sSup>", "10^-4"),
        (f"{math(2)}<m:rad><m:deg/><m:e>{math(3)}</m:e></m:rad>", "2√(3)"),
        (f"{math(2)}<m:d><m:e>{math(3)}</m:e><m:e>{math(4)}</m:e></m:d>", "2(3|4)"),
        (
            f"<m:nary><m:sub>{math(0)}</m:sub><m:sup>{math(1)}</m:sup><m:e>{math(2)}</m:e></m:nary>",
            "∫_(0)^(1) 2",
        ),
        (
            "<m:m>" + f"<m:mr><m:e>{math(1)}</m:e><m:e>{math(2)}</m:e></m:mr>" * 2 + "</m:m>",
            "1, 2; 1, 2",
        ),
    ],
)
def test_an_equation_never_makes_another_number(formula, written):
    assert text_of(f"<m:oMath>{formula}</m:oMath>") == written


def test_superscripts_and_symbols():
    raised = '<w:vertAlign w:val="superscript"/>'
    sign = '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>'
    content = (
        run("寿命") + sign + run("10") + run("6", raised) + run("次，占地2m") + run("2", raised)
    )
    assert text_of(content) == "寿命≥10^6次，占地2m²"


def test_a_footnote_is_marked_and_follows_its_paragraph():
    mark = '<w:r><w:footnoteReference w:id="4"/></w:r>'
    data = saved(add(docx.Document(), run("最多5") + mark + run("件。"), run(BODY)))
    note = f'<w:footnote w:id="4"><w:p>{run("不含赠品。")}</w:p></w:footnote>'
    note = f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>"
    parts = linked("footnotes", "notes.xml") | {"word/notes.xml": lambda _: note}
    assert read("a.docx", rewritten(data, parts)).text == f"最多5[1]件。\n[1] 不含赠品。\n{BODY}"


def test_tracked_changes_are_accepted_and_controls_and_boxes_read():
    changed = f"""{run("保修")}<w:del><w:r><w:delText>一</w:delText><w:br/></w:r></w:del>
        <w:ins>{run("两")}</w:ins><w:sdt><w:sdtContent>{run("年")}</w:sdtContent></w:sdt>
        <w:r><w:pict><w:txbxContent><w:p>{run("请留发票")}</w:p></w:txbxContent></w:pict></w:r>"""
    assert text_of(changed) == "保修两年\n请留发票"


def test_a_list_of_contents_is_left_out_but_not_a_reference():
    def link(text):
        return f'<w:hyperlink w:anchor="_Toc1">{run(text)}</w:hyperlink>'

    entry = link("安装") + "<w:r><w:tab/></w:r>" + run("3")
    assert text_of(entry, run("详见") + link("安装") + run("。")) == "详见安装。"


@pytest.mark.parametrize("target", ["../NULL", "#_top"])
@pytest.mark.parametrize("kind", ["image", "footnotes"])
def test_a_link_to_nowhere_does_no_harm(kind, target):
    assert read("a.docx", rewritten(word([BODY]), linked(kind, target))).text == BODY


def test_what_is_not_read_is_named():
    document = add(docx.Document(), run(BODY) + run("底价", "<w:vanish/>"))
    add(document, '<w:r><w:object><OLEObject xmlns="urn:o"/></w:object></w:r>')
    document.add_comment(document.paragraphs[0].runs[0], "待核")
    source = of(document)
    assert source.text == BODY
    assert [note.split(",")[0] for note in source.notes] == [
        "hidden text",
        "embedded objects",
        "comments",
    ]


def test_styles_that_are_based_on_each_other_end():
    document = docx.Document()
    first, second = (document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH) for name in "ab")
    first.base_style, second.base_style = second, first
    document.add_paragraph(BODY, "a")
    assert of(document).text == BODY


def test_too_much_text_is_refused():
    with pytest.raises(InputError, match="over the limit of 100 characters"):
        read("a.docx", word([BODY] * 10), limits=Limits(characters=100))


def test_a_chart_is_read_as_a_table():
    figures = CategoryChartData(number_format="0%")
    figures.categories = ["春季", "秋季"]
    figures.add_series("出勤率", [0.93, 0.87])
    chart = figures.xml_bytes(XL_CHART_TYPE.COLUMN_CLUSTERED)
    document = add(docx.Document(), '<w:r><chart xmlns="urn:c" r:id="x"/></w:r>')
    changes = linked("chart", "chart1.xml") | {"word/chart1.xml": lambda _: chart}
    source = read("a.docx", rewritten(saved(document), changes))
    assert grids(source) == [[["", "出勤率"], ["春季", "93%"], ["秋季", "87%"]]]
