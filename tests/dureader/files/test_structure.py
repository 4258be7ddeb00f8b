"""Structure that is inferred: from plain text and pasted HTML, and from any format's numbering."""

import pytest

from dureader.documents import Kind
from dureader.files.structure import structured
from tests.dureader.files.looking import grids, inferred, outline, read, texts
from tests.dureader.files.makers import MANUAL

WRAPPED = f"{MANUAL[2][:22]}\n{MANUAL[2][22:44]}\n{MANUAL[2][44:]}"
# Each is the text's own outline: the marks are stripped off before it is read.
OUTLINES = {
    "chapters": "# 第一章 总则|## 第一节 范围|正文。|# 第二章 罚则|正文。",
    "Chinese numbers": "# 一、概述|正文。|# 二、安装|## （一）开箱|正文。|## （二）通电|正文。",
    "dotted numbers": "# 1 概述|## 1.1 用途|正文。|## 1.2 规格|正文。|# 2 安装|正文。",
    "steps": "步骤如下：|- 1. 加水|-- （1）打开盖子|-- （2）倒入清水|- 2. 开机|- 3. 等待",
    "steps with remarks": "- 1. 加水|不要超过刻度。|- 2. 开机|按住三秒。",
    "a list of names": "材料：|- 一、面粉|- 二、鸡蛋|- 三、牛奶|以上拌匀。",
    "one numbered line": "- 一、概述|正文。",
    "numbered sentences": "- 一、先断电，再清洗。|正文。|- 二、晾干后装回。|正文。",
    "bullets": "- • 甲|- ● 乙",
    "quantities": "2.3寸屏幕|正文。|2.4寸屏幕|正文。|3 个月",
    "marked questions": "# 问：保修多久|答：两年。|# Q2: 能退吗？|A: 能。",
    "bare questions": "# 保修多久？|两年。|# 能退吗？|能。",
    "a rhetorical question": "天很蓝。|为什么呢？|因为散射。",
    "a list of questions": "自查：|有电吗？|有水吗？|都有即可。|盖好了吗？|放平了吗？|然后开机。",
    "a chapter that is cited": "第三章介绍了安装，请先阅读。|正文。",
    "prices": "拿铁……28|美式……22|摩卡……30",
}


def without_marks(case):
    return [line.lstrip("#-").lstrip() for line in OUTLINES[case].split("|")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("case", OUTLINES)
def test_numbering(case, line_end):
    assert outline(inferred(line_end.join(without_marks(case)))) == OUTLINES[case].split("|")


@pytest.mark.parametrize("case", OUTLINES)
def test_a_format_with_no_headings_gets_the_same(case):
    html = "".join(f"<p>{line}" for line in without_marks(case))
    assert outline(read("a.html", html)) == OUTLINES[case].split("|")


MARKED = {
    "hashes": ("# 甲 #\n正文\n## 乙 {#b}\n- 丙", ["# 甲", "正文", "## 乙", "- - 丙"]),
    "a prompt": ("运行\n# yum install vim\n即可", ["运行", "# yum install vim", "即可"]),
    "underlined": ("甲\n====\n正文\n\n乙\n---\n正文\n---", ["# 甲", "正文", "## 乙", "正文"]),
    "fences": ("甲\n```sh\n# 乙\n\n<p>丙\n```\n丁", ["甲", "`# 乙\n\n<p>丙", "丁"]),
    "an open fence": ("```\n甲", ["```", "甲"]),
    "bold": ("**甲**\n正文\n**乙**\n正文", ["# 甲", "正文", "# 乙", "正文"]),
    "set apart": (
        "1. 概述\n正文。\n\n2. 安装\n正文。",
        ["# 1. 概述", "正文。", "# 2. 安装", "正文。"],
    ),
    "one line": ("问：保修多久？ 答：两年。", ["# 问：保修多久？", "答：两年。"]),
    "wrapped": (f"\u3000\u3000{WRAPPED}\n下一段。", [WRAPPED, "下一段。"]),
    "front matter": ("\ufeff--- \r\ntitle: 甲\r\n---\r\n正文", ["正文"]),
    "contents": ("目 录\n概述 ...... 1\n安装\t3\n\n概述\n正文", ["概述", "正文"]),
    "contents with no title": (
        "第一章 甲\n第二章 乙\n第三章 丙\n第一章 甲\n子\n第二章 乙\n丑\n第三章 丙\n寅",
        ["# 第一章 甲", "子", "# 第二章 乙", "丑", "# 第三章 丙", "寅"],
    ),
    "HTML": (
        "<section><H2>甲</H2><!-- 注 --><p>乙<b>丙</b></p><script>if (a<b) c()</script>"
        "<ul><li>丁<ol><li>戊</ol></ul><p><img src=a.png></p><pre>a\n b</pre></section>",
        ["## 甲", "乙<b>丙</b>", "- 丁", "-- 戊", "`a\n b"],
    ),
    "tags in prose": ("用<script>和`<p>`即可\n<h1>很大", ["用<script>和`<p>`即可", "很大"]),
    "tabs after numbers": ("1.\t加水\n2.\t开机", ["- 1.\t加水", "- 2.\t开机"]),
    "pipes in commands": ("ls | wc\nps | grep a", ["ls | wc", "ps | grep a"]),
}


@pytest.mark.parametrize("case", MARKED)
def test_marks(case):
    text, blocks = MARKED[case]
    assert outline(inferred(text)) == blocks


def test_a_shell_prompt_is_no_heading():
    assert not texts(inferred(MARKED["a prompt"][0]), Kind.HEADING)


@pytest.mark.parametrize(
    "table",
    [
        "\t淡季\t旺季\n杭州\t\t500\n成都\t300\t",
        "| | 淡季 | 旺季 |\n|:--|--|--:|\n| 杭州 | | 500 |\n| 成都 | 300 | |",
        "+--+--+--+\n| |淡季|旺季|\n+==+==+==+\n|杭州| |500|\n|成都|300| |\n+--+--+--+",
        "<table><tr><td></td><td>淡季<td>旺季<tr><td><p>杭州</p><td>&nbsp;<td>500"
        "<tr><td>成都<td>300<td></table>",
    ],
)
def test_typed_tables(table):
    document = inferred(f"住宿标准\n{table}\n以上含税。")
    assert outline(document) == ["住宿标准", "TABLE", "以上含税。"]
    assert grids(document) == [[["", "淡季", "旺季"], ["杭州", "", "500"], ["成都", "300", ""]]]


def test_pasted_cells_merge():
    html = '<table><tr><th rowspan="2">甲<th colspan=2>乙<tr><td>丙<td>丁</table>'
    assert grids(inferred(html)) == [[["甲", "乙", "乙"], ["甲", "丙", "丁"]]]


def test_an_article_holds_what_follows_up_to_the_next_or_a_heading():
    articles = [
        "第九条 有下列情形之一的：\n（一）甲；\n（二）乙。\n第三条规定的情形除外。",
        "第十条本法所称丙，是指丁。",
        "第十条之一 戊。",
    ]
    text = "\n".join([*articles, "第二章 附则", "说明。", "第11条 己。"])
    assert texts(inferred(text), Kind.ARTICLE) == [*articles, "第11条 己。"]


def test_numbered_clauses_nest():
    clauses = ["7.9 甲方付款。\n逾期另计。", "7.10 乙方交货。"]
    whole = "\n".join(["第七条 履行", *clauses])
    assert texts(inferred(whole), Kind.ARTICLE) == [whole, *clauses]


def test_an_article_whose_number_is_a_heading():
    document = read("a.md", "## 第一条 范围\n正文。\n## 第二条 自今日起施行。\n## 7.9 保修\n两年。")
    assert texts(document, Kind.HEADING) == ["第一条 范围", "7.9 保修"]
    assert texts(document, Kind.ARTICLE) == [
        "第一条 范围\n正文。",
        "第二条 自今日起施行。",
        "7.9 保修\n两年。",
    ]


def test_only_questions_and_chapters_join_a_format_s_own_headings():
    markdown = "# 甲\n\n**示例**\n\n子\n\n**注意**\n\n丑\n\n# 乙\n\n**能退吗？**\n\n能。"
    assert outline(read("a.md", markdown)) == [
        *("# 甲", "示例", "子", "注意", "丑", "# 乙", "## 能退吗？", "能。")
    ]


def test_a_document_with_blocks_is_left_alone():
    document = read("a.html", "<pre># 甲</pre>")
    assert structured(document) is document
