from datetime import date, timedelta

import pytest

from dureader.query.parse import parse_query
from dureader.rewriting.interpretations import interpretations
from dureader.text.dates import dates

# Model-written.
FILES = {
    "排班.csv": "日期,值班员\n2024-03-09,小岑\n2024-09-03,小邝\n2024-11-02,小蔺\n2024-01-02,小笪\n",
    "水费.csv": "月份,水费\n1月,310元\n2月,280元\n11月,450元\n",
    "仓储.csv": "重量,仓储费\n不足2吨,40元\n2-8吨,90元\n8至20吨,150元\n20吨以上,260元\n",
    "退票.txt": "提前1-6小时退票扣三成；提前7-24小时退票扣一成；提前25-72小时退票免费。",
}


@pytest.fixture(scope="module")
def index(indexed):
    return indexed(FILES)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("二〇二四年十二月三十一日", [(2024, 12, 31)]),
        ("３月９号到2024.9.3", [(None, 3, 9), (2024, 9, 3)]),
        ("11月和十一月份", [(None, 11, None)] * 2),
        ("2024-11的报表，03-09交", [(2024, 11, None), (None, 3, 9)]),
        ("3个月、13月、2月40日", []),
        ("版本3.9、2-8吨、2023-2024年、10.2.3.4", []),
    ],
)
def test_dates_are_read_as_values(text, found):
    assert [one[:3] for one in dates(text)] == found


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("九月三日谁值班", "2024-09-03谁值班"),
        ("2024年3月9号的值班员", "2024-03-09的值班员"),
        ("2024/11/2的值班员", "2024-11-02的值班员"),
        ("十一月的水费", "11月的水费"),
        ("5吨的仓储费", "2-8吨的仓储费"),
        ("五百公斤的仓储费", "不足2吨的仓储费"),
        ("三十吨的仓储费", "20吨以上的仓储费"),
        ("提前10小时退票扣多少", "提前7-24小时退票扣多少"),
    ],
)
def test_a_value_is_restated_as_the_collection_has_it(index, readings, typed, meant):
    assert readings(typed, index) == [meant, typed]


def test_the_users_own_number_stays_in_the_question_that_is_shown(built_in, index):
    result = built_in.answer("我有5吨，仓储费是多少", index, threshold=0)
    assert result.question == "我有5吨（2-8吨），仓储费是多少"


@pytest.mark.parametrize(
    "typed", ["2024-09-03谁值班", "1月的水费", "2-8吨的仓储费", "仓储费一吨多少"]
)
def test_a_value_that_needs_no_restating_is_kept(index, readings, typed):
    assert readings(typed, index) == [typed]


@pytest.mark.parametrize(
    ("typed", "is_absent"),
    [
        ("9月9日谁值班", True),
        ("2023年9月3日谁值班", True),
        ("12月的水费", True),
        ("提前100小时退票", True),
        ("九月三日谁值班", False),
        ("11月的水费", False),
        ("5吨的仓储费", False),
    ],
)
def test_a_value_that_a_list_lacks_is_absent(index, typed, is_absent):
    assert {one.is_absent for one in interpretations(parse_query(typed), [], index)} == {is_absent}


@pytest.mark.parametrize(
    "form", ["{0:%Y-%m-%d}", "{0.year}/{0.month}/{0.day}", "{0.month}月{0.day}日"]
)
def test_any_day_of_a_long_table_is_found(indexed, readings, form):
    days = [date(2024, 1, 1) + timedelta(n) for n in range(366)]
    rows = "".join(f"{form.format(day)},{n % 31}\n" for n, day in enumerate(days))
    index = indexed({"客流.csv": f"日期,客流\n{rows}"})
    for day in days[::37]:
        assert readings(f"{day.month}月{day.day}号的客流", index)[0] == f"{form.format(day)}的客流"
