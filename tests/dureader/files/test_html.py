import pytest

from dureader import InputError
from dureader.documents import Kind
from tests.dureader.files.looking import grids, outline, read, texts

FEES = "<table><tr><th>城市<th>住宿<tr><td>杭州<td>400</table>"
LINKS = "<a href=a.html>安装</a><br><a href=b.html>维护</a><br><a href=/c>退货</a>"
CASES = {
    "entities": ("<p>甲&amp;乙<b>丙</b><br>丁", ["甲&乙丙", "丁"]),
    "wrapped": ("<p>two\n words 和\n汉字</p>", ["two words 和汉字"]),
    "unseen": ("<nav>首页</nav><style>p{}</style><p hidden>甲<i>乙</i></p><!-- 丙 -->丁", ["丁"]),
    "hidden void": ("<p>甲<embed hidden src=a.mid>乙<p>丙<source hidden>丁", ["甲乙", "丙丁"]),
    "after the body": ("<html><body>甲</body></html><p>乙", ["甲", "乙"]),
    "ruby": ("<ruby>汉<rt>hàn</rt></ruby>字", ["汉字"]),
    "unclosed": ("<font>甲" * 3000 + "乙", ["甲" * 3000 + "乙"]),
    "headings": (
        "<h1>甲<a class=headerlink href=#a>¶</a></h1>乙<h3>丙<br>丁</h3>戊",
        ["# 甲", "乙", "### 丙 丁", "戊"],
    ),
    "lists": (
        "<ol start=2><li><p>甲<p>又<ol type=a><li>乙<li value=27>丙</ol><li>丁<ul><li>戊</ul></ol>",
        ["- 2. 甲", "-- 又", "-- a. 乙", "-- aa. 丙", "- 3. 丁", "-- 戊"],
    ),
    "list styles": (
        "<ol type=I start=14><li>甲</ol>"
        "<ol style='list-style-type:cjk-ideographic' start=101><li>乙</ol>"
        "<ol reversed start=3><li>丙<li>丁</ol><ol reversed><li>戊</ol>",
        ["- XIV. 甲", "- 一百零一、乙", "- 3. 丙", "- 2. 丁", "- 戊"],
    ),
    "an empty item counts": ("<ol><li><li>甲</ol>乙", ["- 2. 甲", "乙"]),
    "code": ("<pre>\na  b\n\n  <b>c</b><br>d</pre>", ["`a  b\n\n  c\nd"]),
    "terms": ("<dl><dt>功率<dd>900瓦</dl>", ["功率", "- 900瓦"]),
    "details": ("<details><summary>能退吗？</summary>能。</details>", ["# 能退吗？", "能。"]),
    "contents": ("<ul><li><a href=#a>甲</a><li><a href=#b>乙</a></ul><p>正文", ["正文"]),
    "menu": (f"<p>正文</p>{LINKS}", ["正文"]),
    "links that answer": (f"<p>请看：</p>{LINKS}", ["请看：", "安装", "维护", "退货"]),
    "chosen by a script": (
        "按<span><span hidden>⌘</span><span hidden><b>Ctrl</b></span></span>键"
        "<span><span hidden>密</span></span>",
        ["按Ctrl键"],
    ),
    "layout": (
        f"<table><tr><td>左栏<td><h2>差旅</h2><p>如下</p>{FEES}<tr><td>页脚<td></table>",
        ["左栏", "## 差旅", "如下", "TABLE", "页脚"],
    ),
    "one column": ("<table><tr><td><ol><li>甲</ol><tr><td>乙</table>", ["- 1. 甲", "乙"]),
    "caption": (FEES.replace("<tr>", "<caption>标准</caption><tr>", 1), ["标准", "TABLE"]),
}


@pytest.mark.parametrize("case", CASES)
def test_blocks(case):
    html, blocks = CASES[case]
    assert outline(read("a.html", html)) == blocks


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("寿命为10<sup>6</sup>次", "寿命为10^6次"),
        ("10<sup>-</sup><sup>3</sup>和2<sup>n+1</sup>", "10^-3和2^(n+1)"),
        ("共5<sup><a href='#n'>1</a></sup>台，6<sup>[2]</sup>台", "共5[1]台，6[2]台"),
        ("见<sup>1</sup>2020年", "见^(1)2020年"),
        ("8m<sup>2</sup>，H<sub>2</sub>O，101<sub>2</sub>，1<sup>st</sup>", "8m²，H2O，101_2，1st"),
        ("售价<del>100</del>80元", "售价~~100~~80元"),
        ("取<math><mfrac><mn>2</mn><mn>3</mn></mfrac></math>杯", "取2/3杯"),
        ("取<math><msup><mn>10</mn><mn>6</mn></msup></math>个", "取10^6个"),
    ],
)
def test_no_mark_makes_another_number(name, html, text):
    assert read(name, html).text == text


def test_merged_and_empty_cells_keep_their_columns():
    document = read(
        "a.html",
        "<table><thead><tr><td rowspan=2>城市<td colspan=2>住宿<tr><td>淡季<td>旺季</thead>"
        "<tr><td rowspan=2>杭州<td><td><p>500<p>含早<tr><td>300<td></table>",
    )
    assert grids(document) == [
        [
            ["城市", "住宿", "住宿"],
            ["城市", "淡季", "旺季"],
            ["杭州", "", "500 含早"],
            ["杭州", "300", ""],
        ]
    ]
    assert [b.level for b in document.blocks if b.kind == Kind.CELL] == [1] * 4 + [0] * 5


@pytest.mark.parametrize("name", ["a.html", "a.txt"])
def test_absurd_spans_are_clamped(name):
    html = "<table><tr><td rowspan=999999999>甲<td colspan=99999999>乙<tr><td rowspan=x>丙</table>"
    table = read(name, html).blocks[0]
    assert (table.kind, table.rows, table.columns) == (Kind.TABLE, 2, 1001)


@pytest.mark.parametrize("name", ["a.html", "a.txt"])
def test_a_table_s_area_stays_in_proportion_to_its_cells(name):
    def heights(html):
        return [b.rows for b in read(name, f"<table>{html}</table>").blocks if b.kind == Kind.CELL]

    assert heights("<tr><td rowspan=0>甲" + "<td>乙<tr>" * 299 + "<td>丙")[0] == 300
    assert max(heights("<tr><td rowspan=0>甲<td>乙" * 300)) == 12


def test_a_table_in_a_table_keeps_its_rows():
    assert grids(read("a.html", f"<table><tr><td>左<td>{FEES}</table>")) == grids(
        read("a.html", FEES)
    )
    labelled = read("a.html", f"<table><tr><th>项目<th>标准<tr><td>差旅<td>{FEES}</table>")
    assert texts(labelled, Kind.CELL)[2:] == ["差旅", "城市：杭州 住宿：400"]


def test_tags_left_open_without_end_are_refused():
    assert read("a.html", "<b>字</i>" * 1000).text == "字" * 1000
    with pytest.raises(InputError, match=r"a\.html: its tags nest"):
        read("a.html", "<b>字</i>" * 100_000)
