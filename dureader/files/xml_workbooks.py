"""Workbooks in the XML Spreadsheet 2003 format, which report servers export as .xls."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.builder import Builder, Cell
from dureader.files.number_formats import shown
from dureader.files.scripts import Place
from dureader.files.sheets import Font, Sheet, written

_NAMED_FORMATS = {
    "General Number": "General",
    "General Date": "yyyy/m/d h:mm",
    "Long Date": "yyyy年m月d日",
    "Medium Date": "yyyy/m/d",
    "Short Date": "yyyy/m/d",
    "Long Time": "h:mm:ss",
    "Medium Time": "h:mm AM/PM",
    "Short Time": "h:mm",
    "Currency": "¥#,##0.00",
    "Euro Currency": "€#,##0.00",
    "Fixed": "0.00",
    "Standard": "#,##0.00",
    "Percent": "0.00%",
    "Scientific": "0.00E+00",
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
}
_Styles = dict[str, tuple[str, Font]]


def read_xml_workbook(book: Any, builder: Builder) -> Document:
    styles = {_get(style, "ID"): _style(style) for style in book.iterfind("{*}Styles/{*}Style")}
    for number, page in enumerate(book.iterchildren("{*}Worksheet")):
        sheet = Sheet(_get(page, "Name"), number == 0, builder)
        if "Hidden" in (page.findtext("{*}WorksheetOptions/{*}Visible") or ""):
            builder.notes.append(f"the hidden sheet {sheet.name}")
            continue
        try:
            _fill(sheet, page, styles)
        except ValueError as error:
            raise InputError(f"the sheet {sheet.name} is damaged: {error}") from error
        sheet.write()
    builder.notes += ["cells' comments"] * (book.find(".//{*}Comment") is not None)
    return builder.document()


def _get(element: Any, name: str, default: str = "") -> str:
    qualified = f"{{urn:schemas-microsoft-com:office:spreadsheet}}{name}"
    return default if element is None else element.get(qualified) or element.get(name, default)


def _style(style: Any) -> tuple[str, Font]:
    code, font = _get(style.find("{*}NumberFormat"), "Format"), style.find("{*}Font")
    look = Font(_get(font, "FontName"), _get(font, "StrikeThrough") == "1")
    return _NAMED_FORMATS.get(code, code), look


def _placed(parent: Any, path: str, more: str) -> Iterator[tuple[range, Any]]:
    """Each row, column or cell follows the one before it, unless it has an Index."""
    stop = 0
    for element in parent.iterfind(path):
        start = int(_get(element, "Index", str(stop + 1))) - 1
        stop = start + 1 + int(_get(element, more, "0"))
        yield range(start, stop), element


def _fill(sheet: Sheet, page: Any, styles: _Styles) -> None:
    columns = _placed(page, "{*}Table/{*}Column", "Span")
    sheet.hidden_columns += [places for places, one in columns if _get(one, "Hidden") == "1"]
    is_filtered = page.find("{*}AutoFilter/{*}AutoFilterColumn") is not None
    for rows, row in _placed(page, "{*}Table/{*}Row", "Span"):
        sheet.hidden_rows += [rows] * (_get(row, "Hidden") == "1" and not is_filtered)
        for places, cell in _placed(row, "{*}Cell", "MergeAcross"):
            if (data := cell.find("{*}Data")) is not None:
                text = _text(data, *styles.get(_get(cell, "StyleID"), ("", Font())))
                tall, wide = 1 + int(_get(cell, "MergeDown", "0")), places.stop - places.start
                sheet.add(Cell(text, rows.start, places.start))
                sheet.merges += [(rows.start, places.start, tall, wide)] * (tall * wide > 1)


def _text(data: Any, code: str, font: Font) -> str:
    text, kind = "".join(data.itertext()).strip(), _get(data, "Type")
    if text and kind in ("Number", "DateTime"):
        value = float(text) if kind == "Number" else datetime.fromisoformat(text)
        return written([(shown(value, code), font)])
    if kind == "Boolean":
        return "TRUE" if text == "1" else "FALSE"
    return written(_runs(data, font), code)


def _runs(element: Any, font: Font) -> Iterator[tuple[str, Font]]:
    """Rich text is written as HTML."""
    tag = str(element.tag).rpartition("}")[2]
    place = {"Sup": Place.ABOVE, "Sub": Place.BELOW}.get(tag, font.place)
    font = Font(font.name, font.is_struck or tag == "S", place)
    yield element.text or "", font
    for child in element:
        yield from _runs(child, font)
        yield child.tail or "", font
