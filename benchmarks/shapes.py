"""Files of ordinary and of awkward shapes, at any size, for the parsers' benchmark."""

import io
import json
from collections.abc import Callable
from typing import NamedTuple

import openpyxl
import pptx
import xlwt

from benchmarks.office_files import GRID, LINE, PARAGRAPH, ROW, docx, pdf
from dureader.files import Limits

SENTENCE = "整机的保修期为两年，自购买之日起计算，人为损坏不在此列。"
UPLOAD = Limits(characters=1_000_000, blocks=100_000)


class Case(NamedTuple):
    name: str
    """Its suffix is the format."""
    make: Callable[[int], str | bytes]
    size: int
    """The usual size, in whatever `make` counts."""
    limits: Limits = Limits()


def repeated(name: str, piece: str, size: int, before: str = "", after: str = "") -> Case:
    """`piece` may hold `{n}`, which counts."""

    def make(count: int) -> str:
        return before + "".join(piece.replace("{n}", str(n)) for n in range(count)) + after

    return Case(name, make, size)


def _squares(count: int) -> str:
    ends = [(8 * n, 8 * count) for n in range(count)]
    return "".join(f"0 {at} m {end} {at} l {at} 0 m {at} {end} l S " for at, end in ends)


def saved(file) -> bytes:
    stream = io.BytesIO()
    file.save(stream)
    return stream.getvalue()


def xlsx(count: int, diagonal: bool = False) -> bytes:
    book = openpyxl.Workbook()
    for n in range(1, count + 1):
        for column in (1, n + 1) if diagonal else range(1, 6):
            book.active.cell(n, column, f"型号{n}" if column == 1 else n * 1.5)
    if diagonal:
        book.active.merged_cells.add(f"A{count}:XFD1000000")
    return saved(book)


def xls(count: int) -> bytes:
    book = xlwt.Workbook()
    sheet = book.add_sheet("报价")
    for n in range(5 * count):
        sheet.write(*divmod(n, 5), n * 1.5)
    return saved(book)


def slides(count: int) -> bytes:
    deck = pptx.Presentation()
    for n in range(count):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = f"第{n}页"
        slide.placeholders[1].text = "\n".join([SENTENCE] * 20)
    return saved(deck)


_ROW = "<tr><td>型号{n}<td>900<td>1.5"
_RECORD = json.dumps({"question": "型号{n}保修多久？", "answer": SENTENCE})
CASES = [
    repeated("articles.txt", f"第{{n}}条 {SENTENCE}\n（一）甲；\n", 1000),
    repeated("short lines.txt", "好\n", 5000),
    repeated("one line.txt", "好", 200_000),
    repeated("spaces.txt", " ", 200_000, "# 甲", "乙\n丙"),
    repeated("contents.txt", "目录\n第{n}章 甲……1\n", 2000),
    repeated("questions.txt", "为什么{n}？\n因为。\n", 2000),
    repeated("open fences.txt", "```a\n", 5000),
    repeated("open tags.txt", "<script><!--<table><a b=", 2000),
    repeated("rules.txt", "-|", 10_000, "甲|乙\n", "丙"),
    repeated("tabs.txt", "型号{n}\t900\t\t1.5\n", 1000),
    repeated("pasted table.txt", _ROW, 1000, "<table>", "</table>"),
    repeated("tall cells.txt", "<tr><td rowspan=0>甲<td>乙", 1000, "<table>", "</table>"),
    repeated("manual.md", f"## 型号{{n}}\n\n{SENTENCE}\n\n1. **甲**\n2. [乙](b.md)\n\n", 200),
    repeated("list.md", "- 好\n", 1000),
    repeated("table.md", "|型号{n}|900|1.5|\n", 400, "|甲|乙|丙|\n|-|-|-|\n"),
    repeated("one paragraph.md", f"{SENTENCE}!\n", 1000),
    repeated("one line.md", f"{SENTENCE}!", 3000),
    repeated("brackets.md", "[甲](<", 1000),
    repeated("open brackets.md", "[", 1000),
    repeated("stars.md", "*甲 _乙 **", 1000),
    repeated("open tags.md", "甲<!--<?<a ", 1000),
    repeated("open blocks.md", "<script>\n\n<pre>\n\n", 500),
    repeated("definitions.md", "[a{n}]: b\n", 1000, after="\n甲"),
    repeated("lazy quotation.md", "> 甲\n乙\n> # 丙\n丁\n", 300),
    repeated("nested quotation.md", "> > # 甲\n> 乙\n", 300),
    repeated("lazy list.md", "- > # 甲\n乙\n", 300),
    repeated("open definitions.md", "[甲\n# 乙\n[丙]: a '\n", 300),
    repeated("spaces.md", " ", 50_000, "!!! 甲\n:::", "乙\n丙"),
    Case("10 MiB list.md", lambda count: "- 好\n" * count, 175_000, UPLOAD),
    repeated("page.html", f"<h2>型号{{n}}</h2><p>{SENTENCE}<ul><li><a href=a>甲</a></ul>", 700),
    repeated("table.html", _ROW, 700, "<table>"),
    repeated("tall cells.html", "<tr><td rowspan=0>甲<td>乙", 1000, "<table>"),
    repeated("stray end tags.html", "<b>字</i>", 10_000),
    repeated("nested tables.html", "<table><tr><th>甲<th>乙<tr><td>丙<td>", 150),
    repeated("nested fractions.html", "<mfrac><mn>1</mn>", 500),
    repeated("attributes.html", " a{n}=1", 5000, "<p", ">甲"),
    repeated("faq.jsonl", _RECORD + "\n", 1000),
    repeated("prices.csv", "型号{n},900,,1.5\n", 1000),
    Case("long cell.html", lambda n: "<table>" + _ROW * n + "<td>" + SENTENCE * 10 * n, 500),
    repeated("one row.csv", "甲{n},", 3000, after="\n乙,丙"),
    Case(
        "diagonal.csv",
        lambda area: "".join(f"甲{',' * n}乙\n" for n in range(int(area**0.5))),
        10**5,
    ),
    Case("prices.xlsx", xlsx, 400),
    Case("diagonal.xlsx", lambda count: xlsx(count, diagonal=True), 700),
    Case("prices.xls", xls, 600),
    Case("talk.pptx", slides, 30),
    Case("manual.docx", lambda count: docx(PARAGRAPH * count), 700),
    Case("merged table.docx", lambda count: docx(f"<w:tbl>{ROW * count}</w:tbl>"), 400),
    Case(
        "one paragraph.docx", lambda n: docx(f"<w:p>{'<w:r><w:t>甲</w:t></w:r>' * n}</w:p>"), 5000
    ),
    Case("swollen.docx", lambda count: docx("<w:p/>" * count), 200_000, UPLOAD),
    Case("manual.pdf", lambda count: pdf(LINE * 30, count), 4),
    Case("long table.pdf", lambda count: pdf(GRID, count), 10),
    Case("aligned table.pdf", lambda n: pdf("(12) Tj 90 0 Td (34) Tj -90 -20 Td " * n), 300),
    Case("one line.pdf", lambda count: pdf("(ab cd) Tj 30 0 Td " * count), 800),
    Case("one spot.pdf", lambda n: pdf("".join(f"({m}) Tj " for m in range(n))), 600),
    Case("scattered.pdf", lambda n: pdf("(a) Tj 0 50 Td (b) Tj 20 -50 Td " * n), 300),
    Case("squared.pdf", lambda n: pdf("(a) Tj ET " + _squares(n) + " BT"), 55),
    Case("shared pages.pdf", lambda count: pdf(LINE * 50, count), 100, UPLOAD),
]
