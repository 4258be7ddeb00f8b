"""Only what a sheet's author sees is read, in each of Excel's formats."""

import io

import openpyxl
import pytest
import xlsxwriter
import xlwt

from tests.dureader.files.looking import grids, read
from tests.dureader.files.makers import saved

STOCK = [["品名", "进价", "售价"], ["台灯", "21", "45"], ["旧款", "9", "19"], ["书架", "52", "98"]]
SEEN = [["品名", "售价"], ["台灯", "45"], ["书架", "98"]]


def workbook(fill, rows=STOCK):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        page = book.add_worksheet("库存")
        for number, row in enumerate(rows):
            page.write_row(number, 0, row)
        fill(book, page)
    return stream.getvalue()


def hide(_, page):
    page.set_row(2, options={"hidden": True})
    page.set_column(1, 1, options={"hidden": True})


def hidden_xls():
    book = xlwt.Workbook()
    page = book.add_sheet("库存")
    for number, row in enumerate(STOCK):
        for column, text in enumerate(row):
            page.write(number, column, text)
    page.row(2).hidden = page.col(1).hidden = True
    return saved(book)


def filtered(_, page):
    page.autofilter(0, 0, 3, 2)
    page.filter_column_list(0, ["台灯", "书架"])
    page.write_row(5, 0, ["底价", "1", "2"])
    for number in (2, 5):
        page.set_row(number, options={"hidden": True})


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls"])
def test_hidden_rows_and_columns_are_left_out_and_listed(name):
    document = read(name, workbook(hide) if name == "a.xlsx" else hidden_xls())
    assert grids(document) == [SEEN]
    assert document.notes == ("hidden columns on 库存", "hidden rows on 库存")


def test_rows_that_a_filter_hides_are_kept():
    document = read("a.xlsx", workbook(filtered))
    assert (grids(document), document.notes) == ([STOCK], ("hidden rows on 库存",))


@pytest.mark.parametrize("has_condition", [True, False])
def test_a_table_s_own_filter_counts_once_it_has_a_condition(has_condition):
    def fill(_, page):
        page.add_table(0, 0, 3, 2, {"columns": [{"header": one} for one in STOCK[0]]})
        page.set_row(2, options={"hidden": True})

    book = openpyxl.load_workbook(io.BytesIO(workbook(fill)))
    if has_condition:
        book.active.tables["Table1"].autoFilter.add_filter_column(0, ["台灯", "书架"])
    assert ("旧款" in read("a.xlsx", saved(book)).text) == has_condition


def test_a_merged_cell_shows_while_any_of_it_does():
    def fill(_, page):
        page.merge_range("A2:A3", "台灯")
        page.write("A3", "被盖住的")
        page.set_row(1, options={"hidden": True})

    document = read("a.xlsx", workbook(fill))
    assert grids(document) == [[STOCK[0], ["台灯", "9", "19"], STOCK[3]]]
    assert "values under merged cells on 库存" in document.notes


def test_struck_ticked_and_blanked_cells():
    def fill(book, page):
        crossed, plain = book.add_format({"font_strikeout": True}), book.add_format({"bold": True})
        page.write_rich_string(1, 0, crossed, "88", plain, "66元")
        page.write_rich_string(1, 1, "70", plain, "50元", crossed)
        page.write(1, 2, 35, crossed)
        page.write(2, 0, "R", book.add_format({"font_name": "Wingdings 2"}))
        page.write(2, 1, 12, book.add_format({"num_format": ";;;"}))
        page.write(2, 2, "乙", book.add_format({"num_format": '@"座"'}))

    document = read("a.xlsx", workbook(fill, STOCK[:1]))
    assert grids(document)[0][1:] == [["~~88~~66元", "~~70~~50元", "~~35~~"], ["☑", "", "乙座"]]
    assert document.notes == ("values that their format hides on 库存",)


def test_struck_cells_in_the_old_format():
    book = xlwt.Workbook()
    page = book.add_sheet("Sheet1")
    page.write_rich_text(0, 0, [("88", xlwt.easyfont("struck_out on")), "66元"])
    page.write(0, 1, 35, xlwt.easyxf("font: struck_out on"))
    assert read("a.xls", saved(book)).text == "~~88~~66元 | ~~35~~"


def test_a_picture_that_wps_put_in_a_cell_is_listed():
    def fill(_, page):
        page.write_formula(1, 1, '_xlfn.DISPIMG("ID_7F",1)', None, '=DISPIMG("ID_7F",1)')

    document = read("a.xlsx", workbook(fill))
    assert grids(document)[0][1] == ["台灯", "", "45"]
    assert document.notes == ("pictures in cells on 库存",)
