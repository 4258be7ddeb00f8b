"""Both built-in models answer by a document's structure. Every text here is model-written."""

import json
import random

import pytest

from dureader.files import answer_sources, extract
from dureader.retrieval import Index, build_index

CITIES = [
    "北京",
    "上海",
    "广州",
    "深圳",
    "成都",
    "杭州",
    "南京",
    "武汉",
    "西安",
    "长沙",
    "青岛",
    "厦门",
    "昆明",
    "沈阳",
    "济南",
    "合肥",
]
FEES = ("住宿费", "伙食费", "交通费")
AMOUNTS = iter(random.Random(0).sample(range(100, 999), 3 * len(CITIES)))
RATES = {city: {fee: f"{next(AMOUNTS)}元" for fee in FEES} for city in CITIES}
ALLOWANCES = "# 差旅标准\n\n| 城市 | 住宿费 | 伙食费 | 交通费 |\n|---|---|---|---|\n" + "".join(
    f"| {city} | {' | '.join(own.values())} |\n" for city, own in RATES.items()
)
MERGED = """<h1>套餐</h1><table>
<tr><th>系列</th><th>档位</th><th>赠品</th><th>月租</th></tr>
<tr><td rowspan=2>家庭版</td><td>基础</td><td></td><td>59元</td></tr>
<tr><td>高级</td><td>路由器</td><td>129元</td></tr>
<tr><td rowspan=2>校园版</td><td>基础</td><td></td><td>19元</td></tr>
<tr><td>高级</td><td></td><td>39元</td></tr></table>"""
YEARS = {"电冰箱": "六", "洗衣机": "四", "热水器": "八", "微波炉": "两"}
PRODUCTS = "".join(
    f"# {name}\n\n请放在平稳干燥的地面上使用。整机保修期为{years}年。\n\n"
    for name, years in YEARS.items()
)
WATTS = {"TR-210": 900, "TR-215": 1200, "TR-220": 1500, "TR-2100": 2300, "TR-230": 2000}
MODELS = "\n".join(f"{code}型烤箱的额定功率为{watts}瓦。" for code, watts in WATTS.items())
DIGITS = "一二三四五六七八九"
NUMERALS = [*DIGITS, "十", *(f"十{d}" for d in DIGITS), "二十", *(f"二十{d}" for d in DIGITS)]
ARTICLES = [
    f"第{numeral}条 读者借阅{n}号书库的图书，应当遵守第十条的规定。\n逾期的，每册每日缴纳{n}角。"
    for n, numeral in enumerate(NUMERALS, 1)
]
STEPS = """1. 打开设置，进入账户页面。
2. 点击安全中心。
3. 选择修改密码。
4. 输入旧密码和新密码。
5. 点击保存。"""
GUIDE = f"""# 网盘使用指南

网盘可以保存照片和文档，很多用户会定期修改密码。

## 修改密码

修改密码的步骤如下：

{STEPS}

喜欢本站就点个赞吧，欢迎转发！

## 卸载客户端

卸载客户端时，可运行下列命令之一：

```
netdisk uninstall
netdisk uninstall --purge
```

## 容量

免费容量为10GB。
"""
FAQ = {
    "如何开具发票？": "在订单页点击申请，三个工作日内发到邮箱。",
    "发票可以重开吗？": "抬头写错的，三十天内联系客服处理。",
    "如何修改发票抬头？": "进入账户设置，在开票信息里编辑。",
    "发票多久寄到？": "纸质的一般需要一周。",
}


def ask(reader, question, files, **options):
    sources = [one for name, text in files.items() for one in extract(name, text.encode())]
    return answer_sources(reader, question, sources, **options)


def shown(result):
    assert not result.abstains
    return result.answers[0]


@pytest.mark.parametrize(
    ("city", "fee"), [("成都", "住宿费"), ("合肥", "交通费"), ("青岛", "伙食费")]
)
def test_a_lookup_gives_the_cell_with_its_row_and_column(built_in, city, fee):
    answer = shown(ask(built_in, f"{city}的{fee}是多少？", {"差旅.md": ALLOWANCES}))
    assert answer.text == RATES[city][fee]
    assert answer.section == ("差旅标准", city, fee)


@pytest.mark.parametrize(
    ("question", "cell"), [("家庭版高级的月租是多少", "129元"), ("校园版高级的月租是多少", "39元")]
)
def test_merged_and_empty_cells_keep_their_columns(built_in, question, cell):
    assert shown(ask(built_in, question, {"套餐.html": MERGED})).text == cell
    assert shown(built_in.answer(question, [MERGED])).text == cell


@pytest.mark.parametrize("name", YEARS)
def test_a_heading_says_what_its_section_is_about(built_in, name):
    answer = shown(ask(built_in, f"{name}保修多久？", {"保修.md": PRODUCTS}))
    assert f"{YEARS[name]}年" in answer.text
    assert answer.section == (name,)


@pytest.mark.parametrize("typed", ["TR-215", "tr230", "TR-210", "ＴＲ－２１００"])
def test_a_model_number_matches_exactly(built_in, typed):
    watts = {"TR-215": 1200, "tr230": 2000, "TR-210": 900}.get(typed, 2300)
    assert f"{watts}瓦" in shown(built_in.answer(f"{typed}的额定功率是多少？", [MODELS])).text


def test_a_model_number_is_shown_as_the_documents_spell_it(built_in):
    assert built_in.answer("tr220功率多少", [MODELS]).question == "TR-220功率多少"


@pytest.mark.parametrize("code", ["TR-219", "TR-21", "QX-210"])
def test_an_absent_model_is_refused(built_in, code):
    assert built_in.answer(f"{code}的额定功率是多少？", [MODELS]).abstains


@pytest.mark.parametrize(
    ("question", "number"),
    [("第十条规定了什么？", 10), ("第10条的内容", 10), ("借阅规则第二十一條", 21), ("第1条", 1)],
)
def test_an_article_comes_whole_and_alone(built_in, question, number):
    result = ask(built_in, question, {"借阅规则.txt": "\n".join(ARTICLES)})
    assert shown(result).text == ARTICLES[number - 1]


@pytest.mark.parametrize("question", ["第九十条规定了什么？", "《民法典》第十条规定了什么？"])
def test_an_article_that_is_not_there_is_refused(built_in, question):
    assert ask(built_in, question, {"借阅规则.txt": "\n".join(ARTICLES)}).abstains


@pytest.mark.parametrize("question", FAQ)
@pytest.mark.parametrize("keys", [("title", "text"), ("question", "answer")])
def test_a_faqs_question_gets_its_own_answer(built_in, question, keys):
    lines = "".join(json.dumps(dict(zip(keys, pair, strict=True))) + "\n" for pair in FAQ.items())
    assert shown(ask(built_in, question.rstrip("？"), {"faq.jsonl": lines})).text == FAQ[question]


@pytest.mark.parametrize("question", ["怎么修改密码", "请问如何修改网盘的密码？", "修改密码的步骤"])
def test_a_how_to_gets_every_step_and_no_more(built_in, question):
    assert shown(ask(built_in, question, {"指南.md": GUIDE})).text.endswith(STEPS)


def test_a_lead_in_keeps_its_code(built_in):
    answer = shown(ask(built_in, "怎么卸载客户端？", {"指南.md": GUIDE}))
    assert answer.text.endswith("netdisk uninstall\nnetdisk uninstall --purge")


@pytest.mark.parametrize(
    ("question", "text", "answer"),
    [
        ("期末在册员工总数是多少？", "期末在册员工总数 48,217\n期末退休员工总数 0", "48,217"),
        ("这份报告是谁撰写的？", "这份报告由𠮷川明撰写，于三月发布。", "𠮷川明"),
    ],
)
def test_a_span_never_cuts_a_number_or_a_name(built_in, question, text, answer):
    assert answer in built_in.answer(question, [text], length="short").answers[0].text


def test_part_of_a_word_is_found_in_an_index(built_in, tmp_path):
    (tmp_path / "说明.txt").write_text("整机质保期为两年。", encoding="utf-8")
    (tmp_path / "设备.txt").write_text("每位员工配发一台台式电脑。", encoding="utf-8")
    build_index([tmp_path], tmp_path / "index")
    index = Index.load(tmp_path / "index")
    assert "两年" in index.answer(built_in, "质保多久？").answers[0].text
    assert [hit.id for hit in index.search("电脑", 1)] == ["设备.txt"]


@pytest.mark.parametrize("order", [1, -1])
def test_the_later_version_answers_and_the_earlier_is_listed(built_in, order):
    rule = (
        "# 停车管理办法\n\n第一条 本办法适用于园区内的车辆。\n\n第二条 访客车辆的免费停放时间为{}。"
    )
    files = [("停车管理办法(2019-05-01).md", rule.format("两小时"))]
    files.append(("停车管理办法(2023-03-15).md", rule.format("三小时")))
    result = ask(built_in, "访客车辆的免费停放时间是多久？", dict(files[::order]))
    assert "三小时" in shown(result).text
    assert "两小时" in result.answers[1].text
    dated = ask(built_in, "2019年的办法里，访客车辆的免费停放时间是多久？", dict(files[::order]))
    assert "两小时" in dated.answers[0].text


def test_length_decides_and_a_question_mark_does_not(built_in):
    texts = ["青石桥位于云溪镇东侧。这座桥建成于1937年，由工程师沈立诚主持设计。"]
    short, long = (
        built_in.answer("青石桥是哪一年建成的", texts, length=length).answers[0].text
        for length in ("short", "long")
    )
    assert short == "1937年"
    assert "这座桥建成于1937年，由工程师沈立诚主持设计。" in long
    asked = (built_in.answer(f"青石桥是哪一年建成的{mark}", texts) for mark in ("", "？", "?"))
    assert len({(*result.answers, result.no_answer) for result in asked}) == 1


def test_every_way_in_gives_the_same_answers(built_in, tmp_path):
    files = {"保修.md": PRODUCTS, "差旅.md": ALLOWANCES, "指南.md": GUIDE}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    build_index([tmp_path], tmp_path / "index")
    index = Index.load(tmp_path / "index")
    for question in ("热水器保修多久", "西安的伙食费", "怎么修改密码"):
        direct, stored = ask(built_in, question, files), index.answer(built_in, question)
        explanation = built_in.explain(question, index)
        assert explanation.result == stored
        assert direct.no_answer == pytest.approx(stored.no_answer, abs=1e-4)
        excerpts = index.retrieve(question)
        for one, other in zip(direct.answers, stored.answers, strict=True):
            assert (one.id, one.start, one.end, one.section) == (
                other.id,
                other.start,
                other.end,
                other.section,
            )
            excerpt = excerpts[other.document]
            assert excerpt.text[other.start - excerpt.start : other.end - excerpt.start] == one.text
        first, best = explanation.considered[0], stored.answers[0]
        assert first.document == best.document
        assert first.start < best.end and best.start < first.end
