"""Each visible sentence of a generated document comes out once and in order, in every format."""

import io
import json
import random
import re
import textwrap
from itertools import count, pairwise

import docx
import pptx
import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from dureader.documents import Kind
from dureader.retrieval.passages import split
from dureader.text.clean import display
from tests.dureader.files.looking import read
from tests.dureader.files.makers import FONT, saved, sheet

OPENINGS = ["", "", "", "第{}条 ", "第{}章 ", "{}.1 ", "（{}）", "问：", "答：", "一、"]
ENDINGS = ["。", "。", "？", "", "：", "，并且" + "很" * 90 + "长。"]


def generated(seed):
    """Blocks as (kind, rows of sentences). Each sentence holds its own number."""
    chance, numbers = random.Random(seed), count()

    def sentence():
        opening = chance.choice(OPENINGS).format(chance.randint(1, 3))
        return f"{opening}句{next(numbers)}号{chance.choice(ENDINGS)}"

    blocks = []
    for kind in chance.choices(["heading", "text", "text", "list", "code", "table"], k=15):
        height = 1 if kind in ("heading", "text") else chance.randint(2, 4)
        width = chance.randint(2, 4) if kind == "table" else 1
        rows = [[sentence() for _ in range(width)] for _ in range(height)]
        if min(width, height) > 2:
            rows[-1][1] = ""
        blocks.append((kind, rows))
    return blocks


def as_html(blocks):
    forms = {
        "heading": ("<h2>{}</h2>", "{}", "{}"),
        "text": ("<div><!-- 句999号 --><p>{}</div>", "{}", "<span>{}</span>"),
        "list": ("<ol>{}</ol><script>句999号</script>", "<li>{}", "{}"),
        "code": ("<pre>{}</pre>", "{}\n", "{}"),
        "table": ("<table>{}</table>", "<tr>{}", "<td>{}"),
    }
    return "\n\n".join(
        whole.format("".join(line.format("".join(map(cell.format, row))) for row in rows))
        for kind, rows in blocks
        for whole, line, cell in [forms[kind]]
    )


def as_markdown(blocks):
    parts = []
    for kind, rows in blocks:
        mark = {"heading": "## ", "list": "- ", "table": "| "}.get(kind, "")
        lines = [mark + " | ".join(row) for row in rows]
        if kind == "table":
            lines.insert(1, "|---" * len(rows[0]))
        parts.append("\n".join(["```", *lines, "```"] if kind == "code" else lines))
    return "\n\n".join(parts)


def as_text(blocks):
    return "\n".join(
        "\t".join(row) if kind == "table" else textwrap.fill(row[0], 40)
        for kind, rows in blocks
        for row in rows
    )


def fill(table, rows):
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            table.cell(number, column).text = text


def as_word(blocks):
    document = docx.Document()
    for kind, rows in blocks:
        if kind == "table":
            fill(document.add_table(len(rows), len(rows[0])), rows)
        for (text,) in rows if kind != "table" else ():
            document.add_paragraph(text, {"heading": "Heading 2", "list": "List Number"}.get(kind))
    return saved(document)


def as_pdf(blocks):
    story = []
    for kind, rows in blocks:
        size = 16 if kind == "heading" else 10
        look = ParagraphStyle(
            kind, fontName=FONT, fontSize=size, leading=1.4 * size, spaceAfter=6, wordWrap="CJK"
        )
        cells = [[Paragraph(text, look) for text in row] for row in rows]
        ruled = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
        story += [Table(cells, 85, style=ruled)] if kind == "table" else [row[0] for row in cells]
    stream = io.BytesIO()
    SimpleDocTemplate(stream, pagesize=(500, 500)).build(story)
    return stream.getvalue()


def as_slides(blocks):
    deck = pptx.Presentation()
    for number, (kind, rows) in enumerate(blocks):
        if kind == "heading" or not number:
            shapes = deck.slides.add_slide(deck.slide_layouts[5]).shapes
        if kind == "table":
            fill(shapes.add_table(len(rows), len(rows[0]), 0, 0, 99, 99).table, rows)
        else:
            shape = shapes.title if kind == "heading" else shapes.add_textbox(0, 0, 99, 99)
            shape.text = "\n".join(text for (text,) in rows)
    return saved(deck)


def as_sheet(suffix):
    return lambda blocks: sheet(suffix, [row for _, rows in blocks for row in [*rows, []]])


WRITERS = {
    "a.html": as_html,
    "a.md": as_markdown,
    "html.md": as_html,
    "a.txt": as_text,
    "markdown.txt": as_markdown,
    "html.txt": as_html,
    "a.jsonl": lambda blocks: json.dumps({"question": "何？", "answer": as_markdown(blocks)}),
    "a.docx": as_word,
    "a.pdf": as_pdf,
    "a.pptx": as_slides,
    **{f"a{suffix}": as_sheet(suffix) for suffix in (".csv", ".tsv", ".xlsx", ".xls")},
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_sentence_comes_out_once_and_in_order(name):
    for seed in range(6 if name.endswith(("x", "pdf")) else 40):
        blocks = generated(seed)
        wanted = re.findall(r"句\d+号", str(blocks))
        document = read(name, WRITERS[name](blocks))
        leaves = [b for b in document.blocks if b.kind < Kind.ARTICLE or b.kind == Kind.CELL]
        assert all(one.end <= other.start for one, other in pairwise(leaves)), seed
        covered = "\n".join(document.text[block.start : block.end] for block in leaves)
        assert re.findall(r"句\d+号", covered) == wanted, seed
        searched = "".join(passage.searchable + str(passage.section) for passage in split(document))
        assert set(re.findall(r"句\d+号", display(searched))) == set(wanted), seed
