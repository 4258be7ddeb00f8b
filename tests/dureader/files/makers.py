"""Saves text in each format through a real writer. The sample text is model-written."""

import csv
import html
import io

import docx
import openpyxl
import xlwt
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate

FONT = "STSong-Light"
pdfmetrics.registerFont(UnicodeCIDFont(FONT))

MANUAL = [
    "咖啡机使用说明",
    "首次使用前，请先用清水冲洗水箱和滤杯，再接通电源，等待指示灯由红色变为绿色。",
    "本产品的整机保修期为自购买之日起24个月，加热管和水泵等主要部件的保修期为五年，人为损坏不在保修范围之内。",
    "日常维护",
    "每冲泡二百杯应当除垢一次，除垢时请使用柠檬酸溶液，不要使用白醋。",
]


def word(paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def sheet(suffix, rows):
    if suffix in (".csv", ".tsv"):
        stream = io.StringIO()
        csv.writer(stream, "excel" if suffix == ".csv" else "excel-tab").writerows(rows)
        return stream.getvalue().encode()
    book = openpyxl.Workbook() if suffix == ".xlsx" else xlwt.Workbook()
    page = book.active if suffix == ".xlsx" else book.add_sheet("Sheet1")
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            if suffix == ".xlsx":
                page.cell(number + 1, column + 1, text)
            else:
                page.write(number, column, text)
    return saved(book)


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def typeset_pdf(paragraphs, page=(420, 595), **style):
    """A PDF whose lines and pages ReportLab breaks."""
    stream = io.BytesIO()
    look = ParagraphStyle("text", fontName=FONT, fontSize=12, leading=18, wordWrap="CJK", **style)
    story = [Paragraph(html.escape(paragraph), look) for paragraph in paragraphs]
    SimpleDocTemplate(stream, pagesize=page).build(story)
    return stream.getvalue()


def drawn_pdf(*pages, finish=None, **options):
    """A PDF with each page's lines as given. `finish` draws the rest of a page."""
    stream = io.BytesIO()
    canvas = Canvas(stream, **options)
    for lines in pages:
        canvas.setFont(FONT, 12)
        for number, line in enumerate(lines):
            canvas.drawString(72, 740 - 18 * number, line)
        if finish:
            finish(canvas)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def in_every_format(paragraphs):
    body = "".join(f"<p>\n  {html.escape(p[:9])}\n  {html.escape(p[9:])}</p>" for p in paragraphs)
    return {
        "manual.txt": "\n".join(paragraphs).encode(),
        "manual.md": "\n\n".join(paragraphs).encode(),
        "manual.html": f"<title>保修期是多久</title><script>var a;</script>{body}".encode(),
        "manual.docx": word(paragraphs),
        "manual.pdf": typeset_pdf(paragraphs),
    }
