import csv
import datetime
import io

import openpyxl
import pytest
import xlsxwriter
import xlwt

from dureader import InputError
from dureader.files.folders import read_paths
from dureader.files.number_formats import REGIONAL, shown
from tests.dureader.files.looking import grids, outline, read
from tests.dureader.files.makers import saved, sheet

FEES = [["城市", "住宿", "餐饮"], ["杭州", "", "100"], ["成都, 绵阳", "1,300", "80"]]
SUFFIXES = [".csv", ".tsv", ".xlsx", ".xls"]


def read_rows(suffix, rows):
    return read(f"a{suffix}", sheet(suffix, rows))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_title_a_remark_and_empty_rows_stay_outside_the_table(suffix):
    rows = [["差旅标准"], ["单位：元"], [], *FEES[:2], ["", ""], FEES[2], ["注：含税。"]]
    document = read_rows(suffix, [["", *row] for row in rows])
    assert outline(document) == ["## 差旅标准", "单位：元", "TABLE", "注：含税。"]
    assert grids(document) == [FEES]


@pytest.mark.parametrize("between", [[[]], [[], ["交通"]]])
def test_two_tables_on_one_sheet(between):
    fares = [["车型", "票价"], ["高铁", "553"]]
    assert grids(read_rows(".csv", [*FEES, *between, *fares])) == [FEES, fares]


def test_a_label_reaches_over_the_gaps_in_a_head_of_two_rows():
    below = [["城市", "淡季", "旺季", "午餐", "晚餐"], ["杭州", "300", "500", "40", "60"]]
    document = read_rows(".csv", [["", "住宿", "", "餐饮", ""], *below])
    assert grids(document) == [[["", "住宿", "住宿", "餐饮", "餐饮"], *below]]


def test_an_unnamed_sheet_is_not_part_of_the_one_before():
    book = openpyxl.Workbook()
    book.active.append(["甲"])
    for name in ("说明", "Sheet3"):
        book.create_sheet(name).append(["乙"])
    assert outline(read("a.xlsx", saved(book))) == ["甲", "# 说明", "乙", "# Sheet3", "乙"]


def test_names_and_values_above_a_table_are_not_its_head():
    about = [["部门", "财务"], ["制表", "行政"]]
    assert grids(read_rows(".csv", [*about, [], *FEES])) == [about, FEES]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "rows",
    [
        [["问题", "答案"], ["保修多久？", "两年。"], ["能退吗？", "能。"]],
        [["保修多久？", "两年。"], ["能退吗？", "能。"]],
        [["序号", "Question", "Answer"], ["1", "保修多久？", "两年。"], ["2", "能退吗？", "能。"]],
    ],
)
def test_a_faq_s_questions_are_headings(suffix, rows):
    assert outline(read_rows(suffix, rows)) == ["# 保修多久？", "两年。", "# 能退吗？", "能。"]


def test_names_and_values_stay_a_table():
    rows = [["功率", "900瓦"], ["容量", "1.5升"], ["是否防水？", "否"]]
    assert grids(read_rows(".csv", rows)) == [rows]


@pytest.mark.parametrize("first", ["", "sep={}\r\n", "差旅标准\r\n"])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_any_separator(delimiter, first):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(FEES)
    assert grids(read("a.csv", first.format(delimiter) + stream.getvalue())) == [FEES]


def test_an_open_quotation_is_refused_with_its_line():
    with pytest.raises(InputError, match=r"a\.csv: line 2: a quotation mark is never closed"):
        read("a.csv", 'a,b\n"c,d\ne,f\n')


VALUES = [(0.155, "0.0%"), (1200, '"¥"#,##0.00'), (datetime.date(2024, 3, 5), 'yyyy"年"m"月"d"日"')]
SHOWN = [["型号", "参数", "参数", "参数"], ["型号", "15.5%", "¥1,200.00", "2024年3月5日"]]


def test_xlsx_as_it_is_shown():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        page = book.add_worksheet("报价")
        page.merge_range("A1:A2", "型号")
        page.merge_range("B1:D1", "参数")
        for column, (value, code) in enumerate(VALUES, 1):
            page.write(1, column, value, book.add_format({"num_format": code}))
        page.write_rich_string("A3", "10", book.add_format({"font_script": 1}), "6", "次")
        page.write_formula("B3", "=1+2", None, 3)
        page.write("C3", 45356, book.add_format({"num_format": 31}))
        page.write_comment("A3", "待核")
        book.add_worksheet("底价").hide()
    document = read("a.xlsx", stream.getvalue())
    assert outline(document) == ["# 报价", "TABLE"]
    assert grids(document) == [[*SHOWN, ["10^6次", "3", "2024年3月5日", ""]]]
    assert document.notes == ("the hidden sheet 底价", "cells' comments")


def test_xls_as_it_is_shown():
    book = xlwt.Workbook()
    page = book.add_sheet("报价")
    page.write_merge(0, 1, 0, 0, "型号")
    page.write_merge(0, 0, 1, 3, "参数")
    for column, (value, code) in enumerate(VALUES, 1):
        page.write(1, column, value, xlwt.easyxf(num_format_str=code))
    page.write_rich_text(2, 0, ["10", ("6", xlwt.easyfont("escapement superscript"))])
    page.write(2, 1, True)
    document = read("a.xls", saved(book))
    assert outline(document) == ["# 报价", "TABLE"]
    assert grids(document) == [[*SHOWN, ["10^6", "TRUE", "", ""]]]


def test_a_formula_that_was_never_worked_out_is_reported(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["合计", "=1+2"])
    book.save(tmp_path / "a.xlsx")
    said = []
    read_paths([tmp_path], None, said.append)
    assert said[0].startswith("Skipped in a.xlsx: formulas with no saved result on Sheet, from B1")


def test_far_cells_and_vast_merges_make_a_small_table():
    book = openpyxl.Workbook()
    page = book.active
    page["A1"], page["XFD1"], page["B1000000"], page["XFD1000000"] = "甲乙丙丁"
    page.merged_cells.add("A1:XFC999999")
    assert grids(read("a.xlsx", saved(book))) == [[["甲", "甲", "乙"], ["", "丙", "丁"]]]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (13800138000, "General", "13800138000"),
        (2.675, "0.00", "2.68"),
        (7, "000", "007"),
        (0.5, "#.##", "0.5"),
        (-1234.5, "#,##0.00_);(#,##0.00)", "(1,234.50)"),
        (-3, "0;[Red]0", "-3"),
        (-3, '0"元"', "-3元"),
        (0, '_ * #,##0_ ;_ * \\-#,##0_ ;_ * "-"_ ;_ @_ ', "-"),
        (12, "[$€-407]0.0", "€12.0"),
        (1234567, '0.0,,"M"', "1.2M"),
        (123456, '0\\.0,"万"', "12.3万"),
        (123456, '0!.0,"万"', "12.3万"),
        (13800138000, "000-0000-0000", "138-0013-8000"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (5, '[>=10]"多";0"个"', "5个"),
        (45356.75, "yyyy-mm-dd hh:mm", "2024-03-05 18:00"),
        (45356.75, "上午/下午h时 aaaa", "下午6时 星期二"),
        (1.5, "[h]:mm:ss", "36:00:00"),
        (1, "yyyy/m/d", "1900/1/1"),
        (1e20, "yyyy/m/d", "1e+20"),
        (87654321, '#,##0!.0,"万"', "8,765.4万"),
        (900, '0"."0000"万元"', "0.0900万元"),
        (61.239 / 86400, "m:ss.00", "1:01.24"),
        (59.96 / 86400, REGIONAL[47], "01:00.0"),
        (9.58 / 86400, '[s].00"秒"', "9.58秒"),
        ("五", '@"单元"', "五单元"),
        (5, '"第"@"期"', "第5期"),
        ("待定", "0.00", "待定"),
        ("底价", ";;;", ""),
        (-7, ";;;", ""),
        (45356, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2024年3月5日"),
        (0.75, "[$-x-systime]h:mm:ss\\ AM/PM", "18:00:00"),
        (45356, '[$-404]e"年"m"月"', "113年3月"),
        (45356, "[$-zh-TW]gge-m-d", "民國113-3-5"),
        (45356, '[$-411]ggge"年"', "令和6年"),
        (45356, "[$-804]e.mm.dd dddd", "2024.03.05 星期二"),
        (-0.08, '"涨"0%;"跌"0%', "跌8%"),
        (-8, '[>0]"盈"0;[<0]"亏"0;"平"', "亏8"),
        (-8, '0"元";[Red]0"元"', "-8元"),
        (-80000, '[<=-10000]0!.0,"万";[>=10000]0!.0,"万";0', "-8.0万"),
        (-0.001, "0.00", "0.00"),
        (30, '0"/天"', "30/天"),
        (datetime.datetime(2024, 3, 5, 8), "m月d日h时", "3月5日8时"),
        (datetime.time(8, 30), "h:mm", "8:30"),
    ],
)
def test_number_formats(value, code, text):
    assert shown(value, code) == text
