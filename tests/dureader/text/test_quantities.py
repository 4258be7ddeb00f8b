from decimal import Decimal

import pytest

from dureader.text.quantities import bands, heading_unit, quantities


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("毛重七公斤", [("七公斤", 7, "公斤")]),
        ("K200售价1.2万元", [("1.2万元", 12000, "元")]),
        ("￥1,280", [("￥1,280", 1280, "元")]),
        ("涨了１５％", [("１５％", 15, "%")]),
        ("2千克或3千元", [("2千克", 2, "千克"), ("3千元", 3000, "元")]),
        ("500 mL，共3", [("500 mL", 500, "ml"), ("3", 3, "")]),
        ("一般在三楼，张三负责", [("三楼", 3, "楼")]),
        ("零下5℃", [("零下5℃", -5, "℃")]),
    ],
)
def test_quantities_are_slices_with_a_value_and_a_unit(text, expected):
    found = quantities(text)
    assert [(text[one.start : one.end], one.value, one.unit) for one in found] == expected


def test_units_convert_within_their_dimension_only():
    (weight,) = quantities("3斤")
    assert weight.to("kg") == Decimal("1.5")
    assert weight.to("") == 3
    assert weight.to("米") is None


@pytest.mark.parametrize(
    ("band", "inside", "outside"),
    [
        ("5-10公斤", ["5公斤", "14斤", "10", "7000g"], ["11公斤", "7米", "7斤"]),
        ("500g~2kg", ["1斤", "2公斤"], ["400克"]),
        ("6-\n12 小时", ["8小时"], ["5小时"]),
        ("至少要2台", ["2"], ["1"]),
        ("30以上", ["30", "31件"], ["29"]),
        ("不足5", ["4.9"], ["5"]),
        ("满1年不满10年", ["1年", "18个月"], ["10年", "6个月"]),
        ("三年以上十年以下", ["5年"], ["2年", "11年"]),
        ("超过3天但不超过7天", ["7天", "一周"], ["3天"]),
        ("5-10万元", ["6万"], ["6000元"]),
        ("5000-2万元", ["6000元"], ["3万元"]),
        ("10kg（不含）以下", ["9kg"], ["10kg"]),
        ("100（不含）-200（含）", ["200"], ["100"]),
        ("3＜里程≤8公里", ["8km"], ["3km"]),
        ("≥60分", ["60分"], ["59分"]),
        ("不低于20%", ["20%"], ["19%"]),
    ],
)
def test_a_band_holds_the_quantities_between_its_ends(band, inside, outside):
    text = f"凡是{band}的"
    (found,) = bands(text)
    assert text[found.start : found.end] == band
    assert [one for one in inside + outside if found.holds(quantities(one)[0])] == inside


@pytest.mark.parametrize("text", ["", "售价25元", "2024-03", "型号A-10"])
def test_other_numbers_make_no_band(text):
    assert bands(text) == []


@pytest.mark.parametrize(
    ("heading", "value", "unit"),
    [
        ("金额（万元）", 10000, "元"),
        ("净重/kg", 1, "kg"),
        ("净重(千克)", 1, "千克"),
        ("租金（元/月）", 1, "元"),
        ("人口（万）", 10000, ""),
        ("单位：亿元", 10**8, "元"),
        ("价格（含税）", 1, ""),
    ],
)
def test_a_heading_says_what_one_stands_for(heading, value, unit):
    found = heading_unit(heading)
    assert (found.value, found.unit) == (value, unit)
