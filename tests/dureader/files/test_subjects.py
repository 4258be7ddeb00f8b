"""Names in running heads and breadcrumbs, and whole procedures. The samples are model-written."""

import docx
import pytest

from dureader.retrieval.passages import split
from tests.dureader.files.looking import outline, read
from tests.dureader.files.makers import MANUAL, saved
from tests.dureader.files.test_layout import downward, placed

BODY = MANUAL[1]
MODELS = {
    "青松A1": "水箱的容量为两升。",
    "青松B7": "水箱的容量为三升。",
    "白桦C2": "水箱的容量为五升。",
}


def paths(document):
    return {passage.text: passage.path for passage in split(document)}


def test_a_pdf_s_running_head_joins_its_title():
    pages = [
        [(72, 800, "青松A1说明书", 9), (480, 800, f"第{n}页", 9), *downward(BODY)] for n in (1, 2)
    ]
    document = placed(*pages)
    assert (document.title, document.text.split()) == ("青松A1说明书 > a", [BODY] * 2)


@pytest.mark.parametrize("count", [2, 3])
def test_look_alike_pages_are_told_apart_by_their_heads(count):
    models = list(MODELS.items())[:count]
    document = placed(
        *([(72, 800, name, 9), *downward(("参数", 16), text)] for name, text in models)
    )
    assert paths(document) == {text: f"a > {name} > 参数" for name, text in models}
    assert [page for _, page in document.pages] == list(range(1, count + 1))


def test_heads_that_repeat_the_headings_add_nothing():
    pages = [[(72, 800, name, 9), *downward((name, 16), text)] for name, text in MODELS.items()]
    assert paths(placed(*pages)) == {text: f"a > {name}" for name, text in MODELS.items()}


def test_the_date_of_printing_is_no_name():
    assert placed(*[[(72, 800, "2025/3/4 9:30 AM", 9), *downward(BODY)]] * 2).title == "a"


def test_word_s_sections_are_told_apart_by_their_headers():
    document = docx.Document()
    for number, (name, text) in enumerate(MODELS.items()):
        section = document.add_section() if number else document.sections[0]
        section.header.is_linked_to_previous = False
        section.header.paragraphs[0].text = f"家电手册\t{name}\t第1页"
        document.add_heading("参数")
        document.add_paragraph(text)
    expected = {text: f"家电手册 > a > {name} > 参数" for name, text in MODELS.items()}
    assert paths(read("a.docx", saved(document))) == expected


@pytest.mark.parametrize(
    "trail",
    [
        '<nav aria-label="Breadcrumb"><a href="/">首页</a><a href="/a">青松A1</a></nav>',
        '<div class="crumbs">当前位置：<a href="/">首页</a> &gt; 青松A1 &gt; 参数</div>',
        '<div>您的位置：<a href="/">首页</a> &gt; <a href="/a">青松A1</a> &gt; 参数</div>',
        '<p><a href="/">首页</a> » <a href="/a">青松A1</a> » 参数</p>',
    ],
)
def test_a_breadcrumb_joins_the_title(trail):
    assert read("a.html", f"<title>参数</title>{trail}<p>{BODY}").title == "青松A1 > 参数"


def in_markdown(lines):
    return read("a.md", "\n\n".join(f"**{text}**" if bold else text for text, bold in lines))


def in_word(lines):
    document = docx.Document()
    for text, bold in lines:
        document.add_paragraph().add_run(text).bold = bold
    return read("a.docx", saved(document))


def in_pdf(lines):
    """Two pages, with bold type drawn twice."""
    pages = []
    for part in (lines[:4], lines[4:]):
        texts = downward(*(text for text, _ in part))
        pages.append(
            [
                (x + 0.3 * n, y, text)
                for (x, y, text), (_, bold) in zip(texts, part, strict=True)
                for n in range(1 + bold)
            ]
        )
    return placed(*pages)


@pytest.mark.parametrize("write", [in_markdown, in_word, in_pdf])
@pytest.mark.parametrize("numbers", [("第一步 ", "第二步 ", "第三步 "), ("1. ", "2. ", "3. ")])
def test_bold_steps_stay_one_list(write, numbers):
    steps = [
        number + text
        for number, text in zip(numbers, ("清洗水箱", "装入滤芯", "接通电源"), strict=True)
    ]
    lines = [("安装的步骤如下：", False)]
    for step in steps:
        lines += [(step, True), (BODY, False)]
    lines[5:5] = [("小心烫伤", True), (BODY, False)]
    found = outline(write(lines))
    assert [line for line in found if line[0] in "#-"] == [f"- {step}" for step in steps]


def test_bold_numbered_titles_that_are_no_procedure_stay_headings():
    lines = [
        ("各型号如下：", False),
        ("1. 青松", True),
        (BODY, False),
        ("2. 白桦", True),
        (BODY, False),
    ]
    assert outline(in_word(lines))[1::2] == ["# 1. 青松", "# 2. 白桦"]


def test_a_lead_in_inside_a_step_does_not_end_the_list():
    text = "1.打开设置。\n有两种方式：\n（1）按住旋钮。\n（2）点击图标。\n2.选择语言。"
    assert [line.split()[0] for line in outline(read("a.txt", text)) if " " in line] == [
        "-",
        "--",
        "--",
        "-",
    ]
