import pytest

from dureader import InputError
from dureader.files import Limits
from tests.dureader.files.looking import grids, outline, read
from tests.dureader.files.makers import MANUAL

CASES = {
    "inline": ("## 甲\n\n[乙](b.md)和`丙`![图](c.png)", ["## 甲", "乙和丙"]),
    "bold": ("**注意：**请先断电，2 ** 3和4 ** 5除外", ["注意：请先断电，2 ** 3和4 ** 5除外"]),
    "lists": ("1. 甲\n1. 乙\n   - 丙\n\n丁", ["- 1. 甲", "- 2. 乙", "-- 丙", "丁"]),
    "blank": ("运行 git add <file> 即可<br>完成", ["运行 git add <file> 即可", "完成"]),
    "code": ("```\na < b {#c}\n\n::: d\n```", ["`a < b {#c}\n\n::: d"]),
    "a paragraph to a line": ("\n".join(MANUAL), MANUAL),
    "wrapped": (f"{MANUAL[2][:22]}\n{MANUAL[2][22:44]}\n{MANUAL[2][44:]}", [MANUAL[2]]),
    "anchors": ("## 甲 {#a}\n\n![](a.png){: width=70% }\n\n##乙\n丙", ["## 甲", "## 乙", "丙"]),
    "containers": ("::: tip 提示\n甲\n:::\n:::note\n乙\n:::", ["提示", "甲", "乙"]),
    "admonitions": (
        '!!! note "注意"\n\n    甲\n\n    ??? tip\n        - 乙\n\n    ```\n    丙\n    ```\n丁',
        ["注意", "甲", "- 乙", "`丙", "丁"],
    ),
    "alerts": ("> [!WARNING]\n> 甲", ["甲"]),
    "contents": ("[TOC]\n\n- [甲](#甲)\n  - [乙](#乙)\n\n# 甲\n丙", ["# 甲", "丙"]),
    "links to files": (
        "- [甲](a.md)\n- [乙](b.md)\n- [丙](c.md)\n\n丁",
        ["- 甲", "- 乙", "- 丙", "丁"],
    ),
    "footnotes": (
        "共5[^1]台\n\n[^1]: 不含备用机\n[注]: 另计",
        ["共5[1]台", "[1] 不含备用机", "[注] 另计"],
    ),
    "terms": ("功率\n: 900瓦\n\n    - 峰值", ["功率", "- 900瓦", "-- 峰值"]),
    "keys": ("按 ++ctrl+c++ 退出，C++和C++11", ["按 ctrl+c 退出，C++和C++11"]),
    "Markdown in HTML": ('<aside markdown="1">见[手册](a.md)</aside>', ["见手册"]),
    "real scripts": ("<script>\nlet a\n\nlet b\n</script>\n\n<!-- 甲\n\n乙 -->\n丙", ["丙"]),
}


@pytest.mark.parametrize("case", CASES)
def test_blocks(case):
    markdown, blocks = CASES[case]
    assert outline(read("a.md", markdown)) == blocks


@pytest.mark.parametrize(
    "tag",
    ["<title>", "<script>", "<iframe>", "<style>", "<textarea>", "<svg>", "<select>", "<!--", "<?"],
)
@pytest.mark.parametrize("form", ["标签{}的用法", "{}的用法", "<div>{}的用法</div>"])
def test_a_tag_in_prose_hides_nothing(tag, form):
    blocks = outline(read("a.md", form.format(tag) + "\n\n## 其后\n\n正文"))
    assert blocks[0].endswith(f"{tag}的用法")
    assert blocks[1:] == ["## 其后", "正文"]


def test_deep_lists_are_read_whole_or_refused():
    def nested(depth):
        return "".join(f"{'  ' * n}- 第{n}层\n" for n in range(depth)) + "\n结尾"

    assert outline(read("a.md", nested(30)))[-2:] == ["-" * 30 + " 第29层", "结尾"]
    with pytest.raises(InputError, match="nest over"):
        read("a.md", nested(60))


def test_empty_cells_keep_their_columns():
    table = "| 甲 | 乙 | 丙 |\n|---|---|---|\n| 丁 | | a\\|b |"
    assert grids(read("a.md", table)) == [[["甲", "乙", "丙"], ["丁", "", "a|b"]]]


@pytest.mark.parametrize(
    ("opening", "closing"), [("---", "---"), ("--- ", "--- "), ("\n---", "...")]
)
def test_front_matter_gives_the_fields_and_the_title(opening, closing):
    fields = "title: 手册\ndate: 2024-03-05\nversion: 1.10\nrank: 3\ndraft: false\ntags: [甲, no]"
    document = read("a.md", f"{opening}\n{fields}\n{closing}\n正文")
    assert (document.text, document.title) == ("正文", "手册")
    assert document.fields == {
        "title": "手册",
        "date": "2024-03-05",
        "version": "1.10",
        "rank": 3,
        "draft": False,
        "tags": ["甲", "no"],
    }


@pytest.mark.parametrize("fields", ["title: [甲", "a: &a [1]\nb: *a", "a: " + "[" * 600])
def test_unreadable_front_matter_is_reported(fields):
    document = read("a.md", f"---\n{fields}\n---\n正文")
    assert (document.text, document.fields) == ("正文", {})
    assert "front matter" in document.notes[0]


def test_text_between_two_rules_is_no_front_matter():
    assert "请先断电。" in read("a.md", "---\n注意: 如下\n\n请先断电。\n\n---\n正文").text


def test_a_long_list_is_refused_without_being_parsed(monkeypatch):
    monkeypatch.delattr("markdown_it.MarkdownIt.parse")
    with pytest.raises(InputError, match="over the limit"):
        read("a.md", "- 好\n" * 5000, limits=Limits(blocks=1000))


@pytest.mark.parametrize(
    "text", ["展位为3*4*2.5米", "桌面1.2米*0.6米，垫子2米*1米", "电话139****2046"]
)
def test_stars_between_figures_are_no_emphasis(text):
    assert read("a.md", text).text == text


def test_attributes_of_pictures_and_links_are_left_out():
    text = '![](a.png){ width="30%" align=left }点击[下载](b){ .button }，填入 {name}。'
    assert read("a.md", text).text == "点击下载，填入 {name}。"
