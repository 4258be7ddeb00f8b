"""Each operation against plain Python, on generated tables. None of it needs a network."""

import random
import re
import sys
from collections import Counter
from decimal import Decimal
from typing import NamedTuple

import pytest

from dureader.answering.parts.frames import list_frame, table_frame
from dureader.answering.parts.operations import OPERATIONS
from dureader.answering.parts.solve import solve
from dureader.files import extract
from dureader.retrieval.passages import split
from dureader.text.quantities import quantities

SEEDS = range(20)
GRAMS = {"克": 1, "g": 1, "斤": 500, "公斤": 1000, "kg": 1000}
NAMES = [colour + thing for colour in "赤橙黄青蓝紫" for thing in ("木箱", "铁桶", "竹筐")]


class Item(NamedTuple):
    name: str
    store: str
    grams: int | None
    price: Decimal


def frame_of(text):
    (document,) = extract("货品.csv", text.encode())
    return table_frame(list(split(document))[-1])


def generated(seed):
    """Weights in mixed units with two blanks, and a totals row that outdoes every other."""
    draw = random.Random(seed)
    items = [
        Item(
            name,
            ("东仓", "西仓")[n % 2],
            250 * draw.randint(1, 30),
            Decimal(draw.randint(1, 900)) / 4,
        )
        for n, name in enumerate(draw.sample(NAMES, draw.randint(7, 14)))
    ]
    for n in draw.sample(range(4, len(items)), 2):
        items[n] = items[n]._replace(grams=None)
    lines = ["品名,仓库,净重,单价（元）"]
    for one in items:
        unit = draw.choice(list(GRAMS))
        weight = f"{one.grams / GRAMS[unit]:g}{unit}" if one.grams else draw.choice(["", "-"])
        lines.append(f"{one.name},{one.store},{weight},{one.price}")
    grams, price = sum(one.grams or 0 for one in items), sum(one.price for one in items)
    lines.append(f"合计,,{grams}克,{price}")
    return items, frame_of("\n".join(lines))


def result(operation, question, frame):
    whole = solve(operation, question, frame)
    return whole and whole.computed and whole.computed.text


def amount(text, unit):
    (found,) = quantities(text)
    return found.to(unit)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_largest_and_smallest_are_those_of_plain_python(seed):
    items, frame = generated(seed)
    weighed = [one for one in items if one.grams]
    east = [one for one in items if one.store == "东仓"]
    for question, pool, pick, key in (
        ("哪件货物最重", weighed, max, lambda one: one.grams),
        ("最轻的是哪个", weighed, min, lambda one: one.grams),
        ("东仓里哪个最便宜", east, min, lambda one: one.price),
    ):
        expected = [one.name for one in pool if key(one) == pick(map(key, pool))]
        whole = solve("extreme", question, frame)
        assert whole.computed.text == "、".join(expected)
        assert [part.text[:3] for part in whole.parts] == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_counts_and_filters_are_those_of_plain_python(seed):
    items, frame = generated(seed)
    assert result("count", "一共有多少件货物", frame) == str(len(items))
    assert result("count", "西仓有几件", frame) == str(len(items) // 2)
    limit = items[0].grams
    for bound, keeps in (
        (f"不超过{limit / 500:g}斤", lambda grams: grams <= limit),
        (f"{limit}克以上", lambda grams: grams >= limit),
        (f"在{limit}g到9公斤之间", lambda grams: limit <= grams <= 9000),
    ):
        expected = [one.name for one in items if one.grams and keeps(one.grams)]
        assert result("list", f"净重{bound}的有哪些", frame) == "、".join(expected)
        assert result("count", f"净重{bound}的有几个", frame) == str(len(expected))


@pytest.mark.parametrize("seed", SEEDS)
def test_sums_and_averages_are_those_of_plain_python(seed):
    items, frame = generated(seed)
    total = amount(result("sum", "净重加起来是多少", frame), "克")
    assert total == sum(one.grams or 0 for one in items)
    total = amount(result("sum", "东仓净重加起来是多少", frame), "克")
    assert total == sum(one.grams or 0 for one in items if one.store == "东仓")
    west = [one.price for one in items if one.store == "西仓"]
    assert amount(result("sum", "西仓的一共多少钱", frame), "元") == sum(west)
    mean = amount(result("average", "西仓的平均单价", frame), "元")
    assert mean == round(sum(west) / len(west), 4)


@pytest.mark.parametrize("seed", SEEDS)
def test_differences_comparisons_and_products_are_those_of_plain_python(seed):
    items, frame = generated(seed)
    one, other = random.Random(seed).sample(items[:4], 2)
    gap = result("difference", f"{one.name}比{other.name}轻多少", frame)
    assert amount(gap, "克") == other.grams - one.grams
    gap = result("difference", f"{one.name}和{other.name}差多少钱", frame)
    assert amount(gap, "元") == abs(one.price - other.price)
    dearer = max(one, other, key=lambda item: item.price)
    assert result("compare", f"{one.name}跟{other.name}哪个贵", frame) == dearer.name
    total = result("product", f"买{seed + 2}个{one.name}要多少钱", frame)
    assert amount(total, "元") == (seed + 2) * one.price


def stock(rows):
    lines = (f"零件{n},{rows if n == rows - 7 else n % 97}" for n in range(rows))
    (document,) = extract("货品.csv", ("品名,库存\n" + "\n".join(lines)).encode())
    return next(split(document))


def test_the_largest_of_50000_rows_is_found():
    assert result("extreme", "哪个库存最多", table_frame(stock(50_000))) == "零件49993"


@pytest.mark.parametrize(
    ("operation", "question"),
    [("extreme", "哪个库存最多"), ("sum", "库存一共多少"), ("list", "库存超过9的有哪些")],
)
def test_the_work_is_linear_in_the_rows(operation, question):
    """Counts the lines of Python that run, which a clock would only estimate."""
    lines, tracer = Counter(), sys.gettrace()

    def count(*_):
        lines[rows] += 1
        return count

    for rows in (300, 600, 1200):
        passage = stock(rows)
        result(operation, question, table_frame(passage))  # Fills the caches.
        sys.settrace(count)
        try:
            assert result(operation, question, table_frame(passage))
        finally:
            sys.settrace(tracer)
    assert 0 < lines[1200] - lines[600] < 2.1 * (lines[600] - lines[300])


MENU = """品名,规格,价格,可外带
乌龙茶,小杯,9元,是
乌龙茶,大杯,12元,是
姜汁奶,小杯,15元,否
芋圆汤,大杯,21元,是"""
SALES = """门店,1月,2月,3月
河东店,30,52,41
河西店,25,20,60"""
LEDGER = """日期,用途,付款人,金额
2024-01-09,饲料,韩梅,200
2024-02-11,兽药,鲁达,75.5
2024-02-20,饲料,韩梅,310
2024-04-02,修棚,鲁达,900"""
CREW = "姓名,年龄,月薪,加班天数\n韩梅,29,7000,0\n鲁达,44,9000,3\n宋河,51,8000,0"
KETTLES = "参数,壶A1,壶A2,壶A3\n容量,1L,1.5L,2L\n功率,800W,1200W,1500W\n售价,59元,89元,129元"


@pytest.mark.parametrize(
    ("table", "operation", "question", "expected"),
    [
        (MENU, "extreme", "第二贵的是哪个", "姜汁奶"),
        (MENU, "extreme", "最便宜的两个是什么", "乌龙茶 小杯、乌龙茶 大杯"),
        (MENU, "extreme", "大杯最贵的要多少钱", "21元"),
        (MENU, "extreme", "可外带的里面20元以内哪个最贵", "乌龙茶 大杯"),
        (MENU, "product", "来4杯大杯乌龙茶多少钱", "48元"),
        (MENU, "product", "2杯姜汁奶加3杯芋圆汤多少钱", "93元"),
        (MENU, "list", "比姜汁奶便宜的有哪些", "乌龙茶 小杯、乌龙茶 大杯"),
        (LEDGER, "sum", "二月一共花了多少", "385.5"),
        (LEDGER, "sum", "1月到2月饲料合计多少", "510"),
        (LEDGER, "count", "2月11日以后有几笔", "3"),
        (CREW, "average", "平均工资是多少", "8000"),
        (CREW, "count", "40岁以上的有几个", "2"),
        (CREW, "list", "加班天数为0的有谁", "韩梅、宋河"),
        (CREW, "sum", "总共多少人", "3"),
        (KETTLES, "count", "一共有几款", "3"),
        (KETTLES, "product", "买2个壶A3多少钱", "258元"),
        (SALES, "difference", "河西店3月是2月的几倍", "3倍"),
        (SALES, "difference", "河西店2月比1月少百分之几", "20%"),
        (SALES, "list", "1月和2月都超过24的有哪些", "河东店"),
        (SALES, "extreme", "河东店哪个月最高", "2月"),
        (SALES, "extreme", "2月哪个门店最少", "河西店"),
        (SALES, "sum", "河西店一共多少", "105"),
        (SALES, "difference", "河东店3月比1月多多少", "11"),
        ("项目,投资（万元）\n码头,120\n栈桥,35.5", "sum", "投资总额是多少", "155.5万元"),
        ("项目,投资（万元）\n码头,120\n栈桥,35.5", "list", "哪些项目投资超过100万", "码头"),
        ("品名,单价\n莲藕,6元/斤\n冬笋,9元/斤", "product", "买2公斤冬笋多少钱", "36元"),
        ("姓名,入职日期\n韩梅,2019-11-02\n鲁达,2019-03-15", "extreme", "谁入职最早", "鲁达"),
    ],
)
def test_worked_examples(table, operation, question, expected):
    assert result(operation, question, frame_of(table)) == expected


@pytest.mark.parametrize(
    ("table", "operation", "question"),
    [
        (MENU, "extreme", "最贵的蛋糕是哪个"),
        (MENU, "extreme", "哪个最重"),
        (MENU, "sum", "退货的价格一共是多少"),
        ("科目,金额\n薪酬,30\n奖金,10\n房租,20\n合计,50", "sum", "金额一共是多少"),
        (MENU, "product", "买3杯乌龙茶多少钱"),
        (MENU, "compare", "乌龙茶和咖啡哪个贵"),
        (MENU, "product", "2杯姜汁奶加3杯咖啡多少钱"),
        (MENU, "extreme", "最贵的和最便宜的是哪个"),
        (LEDGER, "extreme", "谁花的钱最多"),
        (LEDGER, "sum", "3月一共花了多少"),
        (SALES, "difference", "河西店3月比2月多几倍"),
        ("姓名,入职日期,奖金\n韩梅,2019-03-02,5\n鲁达,2020-06-15,8", "extreme", "3月谁奖金最高"),
        ("职级,房费,餐费\n经理,300,80\n专员,200,60", "sum", "总经理的房费和餐费一共多少"),
        (SALES, "extreme", "哪个门店最高"),
        ("品名,单价\n莲藕,6元/斤\n冬笋,9元/公斤", "extreme", "哪个最贵"),
        ("品名,单价\n莲藕,6元/斤\n冬笋,9元/斤", "product", "买3个冬笋多少钱"),
        ("线路,时效\n甲线,3-5天\n乙线,4天", "extreme", "哪条线路最快"),
        ("品名,净含量\n米醋,500ml\n白糖,400g\n料酒,1L", "sum", "净含量加起来是多少"),
        (
            "组别,人员,销售额\n一组,韩梅,5\n一组,鲁达,6\n二组,宋河,8",
            "extreme",
            "哪个组别销售额最高",
        ),
    ],
)
def test_nothing_is_computed_from_a_guess(table, operation, question):
    assert not result(operation, question, frame_of(table))


@pytest.mark.parametrize(
    ("operation", "question", "texts"),
    [
        ("none", "乌龙茶多少钱", ["9元", "12元"]),
        ("none", "价格是多少", ["9元", "12元", "15元", "21元"]),
        ("several", "芋圆汤和姜汁奶的价格", ["21元", "15元"]),
        ("list", "哪些不可外带", ["姜汁奶小杯15元否"]),
    ],
)
def test_every_row_that_is_named_is_quoted(operation, question, texts):
    parts = solve(operation, question, frame_of(MENU)).parts
    assert [re.sub(r"\W", "", part.text) for part in parts] == texts


def test_a_column_that_only_merged_cells_reach_is_no_field():
    rows = (("品名", "售价"), ("竹椅", "40元"), ("藤椅", "95元"))
    html = "".join(f"<tr><td colspan=2>{name}</td><td>{price}</td></tr>" for name, price in rows)
    (document,) = extract("椅子.html", f"<table>{html}</table>".encode())
    assert result("extreme", "哪个最贵", table_frame(list(split(document))[-1])) == "藤椅"


def test_a_list_is_worked_out_as_a_table_is():
    items = "- 登机箱：重2.8公斤，399元\n- 托运箱：重4100克，559元\n- 软包：重3斤，219元"
    (document,) = extract("行李.md", f"可选的行李箱如下：\n\n{items}".encode())
    frame = list_frame(next(split(document)), 0, 5)
    assert result("extreme", "哪款行李箱最重", frame) == "托运箱"
    assert result("list", "400元以下的有哪些", frame) == "登机箱、软包"
    assert result("count", "行李箱有几种", frame) == "3"
    assert result("difference", "托运箱比软包贵多少", frame) == "340元"
    assert result("product", "买2个软包多少钱", frame) == "438元"


def test_any_wording_gets_quotes_or_nothing():
    draw = random.Random(0)
    words = "最 贵 便宜 比 和 ， 的 哪个 谁 多少 几 一共 各 第二 前3 没有 为0的 0 3个 2杯 20元 以上"
    words += (
        " 2月 到 2024年 以后 倍 百分之 是 区别 乌龙茶 姜汁奶 韩梅 金额 河东店 壶A1 售价 加班天数"
    )
    frames, answered = [frame_of(one) for one in (MENU, SALES, LEDGER, CREW, KETTLES)], 0
    for _ in range(400):
        question = "".join(draw.choices(words.split(), k=draw.randint(1, 6)))
        frame = draw.choice(frames)
        if whole := solve(draw.choice(OPERATIONS[:-1]), question, frame):
            answered += bool(whole.parts)
            assert all(one.text.strip() for one in whole.parts)
            assert whole.parts or not whole.computed
    assert answered > 10
