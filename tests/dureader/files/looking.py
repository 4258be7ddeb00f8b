"""A document's blocks, written so that a test can state them."""

from dureader.documents import Document, Kind
from dureader.files import extract
from dureader.files.structure import structured
from dureader.tables import Table


def read(name, content, **options):
    [document] = extract(name, content.encode() if isinstance(content, str) else content, **options)
    return document


def inferred(text):
    document = structured(Document(text))
    assert document.text == text
    return document


def outline(document):
    """A heading has a # for each level, an item a - for each, and code a `. Tables are one word."""
    lines = []
    for kind, start, end, level, *_ in document.blocks:
        marks = {Kind.HEADING: "#" * level + " ", Kind.ITEM: "-" * level + " ", Kind.CODE: "`"}
        if kind == Kind.TABLE:
            lines.append("TABLE")
        elif kind < Kind.ARTICLE:
            lines.append(marks.get(kind, "") + document.text[start:end])
    return lines


def texts(document, kind):
    return [document.text[one.start : one.end] for one in document.blocks if one.kind == kind]


def grids(document):
    """Each table's rows, with a merged cell's text in every place that it covers."""
    found = []
    for block in document.blocks:
        if block.kind == Kind.TABLE:
            table = Table.around(document, block.start, block.start)
            found.append([[""] * block.columns for _ in table.rows])
            for row, cells in zip(found[-1], table.rows.values(), strict=True):
                for cell in cells:
                    row[cell.column : cell.column + cell.columns] = [
                        table.text(cell)
                    ] * cell.columns
    return found
