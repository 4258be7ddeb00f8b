"""Values that commas, semicolons or tabs separate."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import chain

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.builder import Builder, Cell
from dureader.files.limits import Limits
from dureader.files.sheets import add_sheet

_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_AS_TEXT = re.compile(r'="([^"]*)"')
"""How exports keep the zeros at the start of a number."""
_SAMPLE = 20_000
_END = "\0"
"""Follows the last line, and is swallowed if a quotation is still open there."""


def read_delimited(text: str, limits: Limits, usual: str) -> Document:
    """`usual` is the separator that the file's name promises. Programs save others under it."""
    if declared := _DECLARED.match(text):
        delimiter, text = declared[1], text[declared.end() - 1 :]
    else:
        sample = text.lstrip()[:_SAMPLE]
        delimiter = max((usual, *"\t;,|"), key=lambda one: _agreeing_rows(sample, one))
    limits.check_text(len(text) // 2, text.count(delimiter) + text.count("\n") // 2)
    cells, line = [], 1
    try:
        rows = csv.reader(
            chain(io.StringIO(text), [_END]), delimiter=delimiter, skipinitialspace=True
        )
        for number, row in enumerate(rows):
            if row == [_END]:
                break
            if row and row[-1].endswith(_END):
                raise csv.Error("a quotation mark is never closed")
            cells += [Cell(_plain(one), number, column) for column, one in enumerate(row) if one]
            line = rows.line_num + 1
    except (csv.Error, ValueError) as error:
        raise InputError(f"line {line}: {error}. Check its quotation marks.") from error
    builder = Builder(limits)
    add_sheet(builder, cells)
    return builder.document()


def _plain(value: str) -> str:
    return found[1] if value[0] == "=" and (found := _AS_TEXT.fullmatch(value)) else value


def _agreeing_rows(sample: str, delimiter: str) -> int:
    """csv.Sniffer gives up at a title above the head, and at rows of unequal length."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        widths.update(map(len, csv.reader(io.StringIO(sample), delimiter=delimiter)))
    return max((rows for width, rows in widths.items() if width > 1), default=0)
