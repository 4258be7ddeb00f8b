"""Excel's workbooks, with merged cells and with numbers as they are shown."""

import io
import re
import struct
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import xlrd
from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.xml.functions import fromstring

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.archives import is_old_format, office_archive
from dureader.files.builder import Builder, Cell
from dureader.files.limits import Limits
from dureader.files.number_formats import EPOCHS, REGIONAL, shown
from dureader.files.scripts import Place
from dureader.files.sheets import Font, Sheet, written

# They say what saving the workbook would lose, and it is never saved.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")

_UNREAD = {
    "cells' comments": re.compile(r"xl/comments"),
    "pictures, charts and text boxes": re.compile(r"xl/drawings/drawing"),
}
_PLACES = {"superscript": Place.ABOVE, "subscript": Place.BELOW, 1: Place.ABOVE, 2: Place.BELOW}
_XLS_FILTER_MODE, _XLS_END = 0x9B, 0x0A
"""The numbers of the records that say a filter is set, and that end a sheet."""
_LAST_ROW = 1 << 20


def read_excel(data: bytes, limits: Limits) -> Document:
    """Either format, under either name."""
    builder = Builder(limits)
    if is_old_format(data):
        _read_xls(data, builder)
    else:
        _read_xlsx(data, builder)
    return builder.document()


def _text(value: Any, code: str, font: Font, epoch: Any, sheet: Sheet) -> str:
    """A cell's value as it is shown. Rich text comes as a list of its runs."""
    if isinstance(value, bool):
        value = str(value).upper()
    if isinstance(value, str | list):
        text = written([(value, font)] if isinstance(value, str) else value, code)
    else:
        text = written([(shown(value, code, epoch), font)])
    if value and not text:
        sheet.note("values that their format hides")
    return text


class _SheetParser(WorkSheetParser):
    """openpyxl's public readers either drop merged cells or make an object of every place."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        unset = cell["value"] is None and cell["data_type"] == "n"
        cell["is_unsolved"] = unset and element.find(FORMULA_TAG) is not None
        cell["is_picture"] = cell["value"] == "#VALUE!" and "vm" in element.attrib
        return cell


def _read_xlsx(data: bytes, builder: Builder) -> None:
    with office_archive(data, builder.limits, "Excel", ".xlsx") as archive:
        book = load_workbook(archive.fp, read_only=True, keep_links=False, rich_text=True)
        codes = BUILTIN_FORMATS | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
        codes |= REGIONAL
        fonts = {n: _xlsx_font(font, font.name) for n, font in enumerate(book._fonts)}
        styles = {
            number: (codes.get(style.numFmtId, ""), fonts.get(style.fontId, Font()))
            for number, style in enumerate(book._cell_styles)
        }
        pages = {page._worksheet_path: page for page in book.worksheets}
        for number, (path, page) in enumerate(pages.items()):
            if page.sheet_state != "visible":
                builder.notes.append(f"the hidden sheet {page.title}")
                continue
            sheet, source = Sheet(page.title, number == 0, builder), archive.open(path)
            parser = _SheetParser(source, page._shared_strings, data_only=True, rich_text=True)
            _add_xlsx_cells(sheet, parser, styles, book.epoch)
            _add_xlsx_layout(sheet, parser)
            if sheet.hidden_rows:
                sheet.filtered_rows += map(_rows_under_head, _filters(parser, archive, path))
            sheet.write()
        names = archive.namelist()
        builder.notes += [what for what, part in _UNREAD.items() if any(map(part.match, names))]


def _xlsx_font(font: Any, name: str | None) -> Font:
    return Font(name, bool(font.strike), _PLACES.get(font.vertAlign, Place.LINE))


def _add_xlsx_cells(
    sheet: Sheet, parser: _SheetParser, styles: dict[int, tuple[str, Font]], epoch: Any
) -> None:
    unsolved = []
    for cell in (cell for _, row in parser.parse() for cell in row):
        value, (code, font) = cell["value"], styles.get(cell["style_id"], ("", Font()))
        if cell["is_unsolved"]:
            unsolved.append(f"{get_column_letter(cell['column'])}{cell['row']}")
        elif cell["is_picture"]:
            sheet.note("pictures in cells")
        elif value is not None:
            if isinstance(value, CellRichText):  # A run with no font of its own has the cell's.
                value = [
                    (run, font)
                    if isinstance(run, str)
                    else (run.text, _xlsx_font(run.font, run.font.rFont))
                    for run in value
                ]
            text = unescape(_text(value, code, font, epoch, sheet))
            sheet.add(Cell(text, cell["row"], cell["column"]))
    if unsolved:
        sheet.builder.notes.append(
            f"formulas with no saved result on {sheet.name}, from {unsolved[0]}. "
            "Open the file in a spreadsheet program and save it."
        )


def _add_xlsx_layout(sheet: Sheet, parser: _SheetParser) -> None:
    for one in parser.merged_cells.mergeCell if parser.merged_cells else ():
        sheet.merges.append((one.min_row, one.min_col, one.size["rows"], one.size["columns"]))
    for number, row in parser.row_dimensions.items():
        if _is_hidden(row, row.get("customHeight") and row.get("ht")):
            sheet.hidden_rows.append(range(int(number), int(number) + 1))
    for column in parser.column_dimensions.values():
        if _is_hidden(column, column.get("width")):
            first = int(column["min"])
            sheet.hidden_columns.append(range(first, int(column.get("max", first)) + 1))


def _is_hidden(line: dict[str, str], size: str | None) -> bool:
    return line.get("hidden") in ("1", "true") or float(size or 1) == 0


def _filters(parser: Any, archive: zipfile.ZipFile, path: str) -> Iterator[str]:
    """The ranges of the sheet, and of its tables, on which a filter has a condition."""
    own = getattr(parser, "auto_filter", None)
    if own and own.ref and own.filterColumn:
        yield own.ref
    if parser.tables.tablePart:
        targets = {one.Id: one.target for one in get_dependents(archive, get_rels_path(path))}
        for target in {targets[part.id] for part in parser.tables.tablePart}:
            table = fromstring(archive.read(target))
            if table.find("{*}autoFilter/{*}filterColumn") is not None:
                yield table.get("ref")


def _rows_under_head(reference: str) -> range:
    _, head, _, last = range_boundaries(reference)
    # Some writers name only the head, or only the columns.
    return range((head or 1) + 1, last + 1 if last != head else _LAST_ROW + 1)


def _read_xls(data: bytes, builder: Builder) -> None:
    builder.limits.check_text(blocks=len(data) // 50)
    options = {"formatting_info": True, "ragged_rows": True, "on_demand": True}
    try:
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), **options)
        for number in range(book.nsheets):
            page = book.sheet_by_index(number)
            if page.visibility:
                builder.notes.append(f"the hidden sheet {page.name}")
                continue
            if page.cell_note_map:
                builder.notes.append("cells' comments")
            sheet = Sheet(page.name, number == 0, builder)
            _add_xls_cells(sheet, page)
            _add_xls_layout(sheet, page)
            sheet.write()
            book.unload_sheet(number)
    except InputError:
        raise
    except Exception as error:  # xlrd meets damage with assertions and errors of every kind.
        if "encrypted" in str(error):
            raise InputError("the Excel file is encrypted. Save it without a password.") from error
        raise InputError("the file is damaged, or is no Excel document") from error


def _add_xls_cells(sheet: Sheet, page: Any) -> None:
    book = page.book

    def font(number: int) -> Font:
        one = book.font_list[min(number, len(book.font_list) - 1)]
        return Font(one.name, bool(one.struck_out), _PLACES.get(one.escapement, Place.LINE))

    for row in range(page.nrows):
        for column, kind in enumerate(page.row_types(row)):
            if kind in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                continue
            value, style = (
                page.cell_value(row, column),
                book.xf_list[page.cell_xf_index(row, column)],
            )
            if kind == xlrd.XL_CELL_BOOLEAN:
                value = bool(value)
            elif kind == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code[value]
            elif runs := page.rich_text_runlist_map.get((row, column)):
                starts, fonts = zip((0, style.font_index), *runs, strict=True)
                pieces = zip(starts, [*starts[1:], None], fonts, strict=True)
                value = [(value[start:end], font(number)) for start, end, number in pieces]
            code = REGIONAL.get(style.format_key) or book.format_map[style.format_key].format_str
            text = _text(value, code or "", font(style.font_index), EPOCHS[book.datemode], sheet)
            sheet.add(Cell(text, row, column))


def _add_xls_layout(sheet: Sheet, page: Any) -> None:
    sheet.merges += [(r, c, foot - r, end - c) for r, foot, c, end in page.merged_cells]
    sheet.hidden_rows += [range(n, n + 1) for n, one in page.rowinfo_map.items() if one.hidden]
    for number, column in page.colinfo_map.items():
        sheet.hidden_columns += [range(number, number + 1)] * (column.hidden or not column.width)
    if sheet.hidden_rows and _is_filtered(page):
        for name in page.book.name_obj_list:
            if name.scope == page.number and name.name == "_FilterDatabase":
                _, head, stop, _, _ = name.area2d()
                sheet.filtered_rows.append(range(head + 1, stop if stop > head + 1 else _LAST_ROW))


def _is_filtered(page: Any) -> bool:
    """xlrd passes over the record that says so."""
    stream, at, kind = page.book.mem, page.book._sh_abs_posn[page.number], None
    while kind not in (_XLS_FILTER_MODE, _XLS_END):
        kind, size = struct.unpack_from("<HH", stream, at)
        at += 4 + size
    return kind == _XLS_FILTER_MODE
