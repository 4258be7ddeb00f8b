"""Excel's workbooks, with merged cells and with numbers as they are shown."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

import xlrd
from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.archives import OLE_SIGNATURE, office_archive
from dureader.files.builder import Builder, Cell
from dureader.files.limits import Limits
from dureader.files.number_formats import EPOCHS, REGIONAL, shown
from dureader.files.scripts import Place, on_one_line
from dureader.files.sheets import add_sheet

# They say what saving the workbook would lose, and it is never saved.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")

_UNREAD = {
    "cells' comments": re.compile(r"xl/comments"),
    "pictures, charts and text boxes": re.compile(r"xl/drawings/drawing"),
}
_PLACES = {"superscript": Place.ABOVE, "subscript": Place.BELOW, 1: Place.ABOVE, 2: Place.BELOW}
_UNNAMED = re.compile(r"(?:sheet|工作表) ?\d*", re.IGNORECASE)
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_excel(data: bytes, limits: Limits) -> Document:
    """Either format, under either name."""
    builder = Builder(limits)
    if data.startswith(OLE_SIGNATURE) and _ENCRYPTED not in data:
        _read_xls(data, builder)
    else:
        _read_xlsx(data, builder)
    return builder.document()


def _heading(name: str, is_first: bool) -> str:
    """Sheet2 says nothing either, but ends the section of the sheet before it."""
    return "" if is_first and _UNNAMED.fullmatch(name) else name


class _SheetParser(WorkSheetParser):
    """openpyxl's public readers either drop merged cells or make an object of every place."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        unset = cell["value"] is None and cell["data_type"] == "n"
        return cell | {"unsolved": unset and element.find(FORMULA_TAG) is not None}


def _read_xlsx(data: bytes, builder: Builder) -> None:
    with office_archive(data, builder.limits, "Excel", ".xlsx") as archive:
        book = load_workbook(io.BytesIO(data), read_only=True, keep_links=False, rich_text=True)
        codes = BUILTIN_FORMATS | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
        codes |= REGIONAL
        formats = {n: codes.get(style.numFmtId, "") for n, style in enumerate(book._cell_styles)}
        sheets = {sheet._worksheet_path: sheet for sheet in book.worksheets}
        for number, sheet in enumerate(sheets.values()):
            if sheet.sheet_state != "visible":
                builder.notes.append(f"the hidden sheet {sheet.title}")
                continue
            source = archive.open(sheet._worksheet_path)
            parser = _SheetParser(source, sheet._shared_strings, data_only=True, rich_text=True)
            cells = list(_bounded(_xlsx_cells(parser, sheet, formats, builder), builder.limits))
            ranges = parser.merged_cells.mergeCell if parser.merged_cells else ()
            merges = [(r.min_row, r.min_col, r.size["rows"], r.size["columns"]) for r in ranges]
            add_sheet(builder, cells, merges, _heading(sheet.title, number == 0))
        names = archive.namelist()
        builder.notes += [what for what, part in _UNREAD.items() if any(map(part.match, names))]


def _xlsx_cells(
    parser: _SheetParser, sheet: Any, formats: dict[int, str], builder: Builder
) -> Iterator[Cell]:
    unsolved = []
    for cell in (cell for _, row in parser.parse() for cell in row):
        value = cell["value"]
        if cell["unsolved"]:
            unsolved.append(f"{get_column_letter(cell['column'])}{cell['row']}")
        elif isinstance(value, CellRichText):
            value = on_one_line(
                (run, Place.LINE)
                if isinstance(run, str)
                else (run.text, _PLACES.get(run.font.vertAlign, Place.LINE))
                for run in value
            )
        elif isinstance(value, bool):
            value = str(value).upper()
        elif isinstance(value, int | float):
            value = shown(float(value), formats.get(cell["style_id"], ""), sheet.parent.epoch)
        if value is not None:
            yield Cell(unescape(str(value)), cell["row"], cell["column"])
    if unsolved:
        builder.notes.append(
            f"formulas with no saved result on {sheet.title}, from {unsolved[0]}. "
            "Open the file in a spreadsheet program and save it."
        )


def _bounded(cells: Iterator[Cell], limits: Limits) -> Iterator[Cell]:
    """Many cells can share one long string, so the file's size says too little."""
    characters = 0
    for count, cell in enumerate(cells):
        characters += len(cell.text)
        limits.check_text(characters, count)
        yield cell


def _read_xls(data: bytes, builder: Builder) -> None:
    builder.limits.check_text(blocks=len(data) // 50)
    options = {"formatting_info": True, "ragged_rows": True, "on_demand": True}
    try:
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), **options)
        for number in range(book.nsheets):
            sheet = book.sheet_by_index(number)
            if sheet.visibility:
                builder.notes.append(f"the hidden sheet {sheet.name}")
                continue
            if sheet.cell_note_map:
                builder.notes.append("cells' comments")
            merges = [(r, c, foot - r, end - c) for r, foot, c, end in sheet.merged_cells]
            add_sheet(
                builder,
                _bounded(_xls_cells(sheet), builder.limits),
                merges,
                _heading(sheet.name, number == 0),
            )
            book.unload_sheet(number)
    except InputError:
        raise
    except Exception as error:  # xlrd meets damage with assertions and errors of every kind.
        if "encrypted" in str(error):
            raise InputError("the Excel file is encrypted. Save it without a password.") from error
        raise InputError("the file is damaged, or is no Excel document") from error


def _xls_cells(sheet: Any) -> Iterator[Cell]:
    book = sheet.book
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                continue
            value = sheet.cell_value(row, column)
            if kind == xlrd.XL_CELL_BOOLEAN:
                value = "TRUE" if value else "FALSE"
            elif kind == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code[value]
            elif kind != xlrd.XL_CELL_TEXT:
                key = book.xf_list[sheet.cell_xf_index(row, column)].format_key
                code = REGIONAL.get(key) or book.format_map[key].format_str or ""
                value = shown(value, code, EPOCHS[book.datemode])
            elif runs := sheet.rich_text_runlist_map.get((row, column)):
                starts = [0, *(start for start, _ in runs)]
                places = [0, *(book.font_list[font].escapement for _, font in runs)]
                value = on_one_line(
                    (value[start:end], _PLACES.get(place, Place.LINE))
                    for start, end, place in zip(starts, [*starts[1:], None], places, strict=True)
                )
            yield Cell(value, row, column)
