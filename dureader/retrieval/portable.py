"""Passages and structure in a form that survives a store which keeps only text and strings."""

import json
import zlib
from dataclasses import replace

from dureader.documents import Block, Document, Kind
from dureader.retrieval.passages import Passage

_VERSION = 1
_CELL_BREAK = " | "


def self_contained(passage: Passage) -> Document:
    """Its title, headings and lead or column labels, each on a line. Its own text comes last."""
    whole, parts = passage.document, _Parts()
    if whole.title and whole.title not in passage.section:
        parts.text = f"{whole.title}\n"
    inside = [passage.article] if passage.article and passage.start > passage.reach[0] else []
    for level, heading in enumerate([*passage.section, *inside], 1):
        parts.add(Kind.HEADING, heading, "\n", level)
    if passage.lead:
        parts.add(Kind.PARAGRAPH, whole.text[slice(*passage.lead)], "\n")
    (_add_row if passage.kind == Kind.ROW else _add_blocks)(parts, passage)
    shift = len(parts.text) - passage.start
    pages = tuple((at + shift, n) for at, n in whole.pages if passage.start < at < passage.end)
    text, page = parts.text + passage.text, whole.page_at(passage.start)
    return replace(whole, text=text, page=page, blocks=tuple(parts.blocks), pages=pages)


def structure_of(document: Document) -> str:
    fields = [_VERSION, _checksum(document.text), list(document.blocks), document.pages]
    return json.dumps(fields, separators=(",", ":"))


def with_structure(document: Document, structure: object) -> Document:
    """The document as it is, unless `structure` was made from this very text."""
    if not str(structure).startswith(f"[{_VERSION},{_checksum(document.text)},"):
        return document
    *_, rows, pages = json.loads(str(structure))
    blocks = tuple(Block(Kind(kind), *rest) for kind, *rest in rows)
    return replace(document, blocks=blocks, pages=tuple(map(tuple, pages)))


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


class _Parts:
    def __init__(self) -> None:
        self.text = ""
        self.blocks: list[Block] = []

    def add(self, kind: Kind, text: str, after: str, *place: int) -> None:
        self.blocks.append(Block(kind, len(self.text), len(self.text) + len(text), *place))
        self.text += text + after


def _moved(block: Block, passage: Passage, to: int) -> Block:
    start, end = max(block.start, passage.start), min(block.end, passage.end)
    return block._replace(start=start - passage.start + to, end=end - passage.start + to)


def _add_blocks(parts: _Parts, passage: Passage) -> None:
    blocks = list(passage.document.blocks_from(passage.start, passage.end - 1))
    first = blocks[0].start if blocks else passage.end
    if opening := passage.document.text[passage.start : first].rstrip():  # A block that was cut.
        blocks.insert(0, Block(Kind.PARAGRAPH, passage.start, passage.start + len(opening)))
    parts.blocks += [_moved(block, passage, len(parts.text)) for block in blocks]


def _add_row(parts: _Parts, passage: Passage) -> None:
    """A table of two rows. Cells that name the row from outside the passage go in front of it."""
    table = passage.table
    number = table.row_at(passage.start)
    row = table.rows[number]
    own = [cell for cell in row if cell.end >= passage.start and cell.start <= passage.end]
    naming = [cell for cell in row if cell not in own and (cell.row < number or cell is row[0])]
    labels = [" ".join(map(table.text, table.column_labels(cell))) for cell in naming + own]
    for title in table.titles(number):
        parts.add(Kind.HEADING, table.text(title)[:120], "\n", len(parts.blocks) + 1)
    start, first, line = len(parts.text), len(parts.blocks), 0
    if any(labels):
        parts.blocks.append(Block(Kind.ROW, start, start + len(_CELL_BREAK.join(labels))))
        for column, label in enumerate(labels):
            parts.add(Kind.CELL, label, _CELL_BREAK, 1, line, column)
        parts.text, line = parts.text.removesuffix(_CELL_BREAK) + "\n", 1
    row_start, at = len(parts.text), len(parts.blocks)
    for column, cell in enumerate(naming):
        parts.add(Kind.CELL, table.text(cell)[:120], _CELL_BREAK, cell.level, line, column)
    for column, cell in enumerate(own, len(naming)):
        moved = _moved(cell, passage, len(parts.text))
        parts.blocks.append(moved._replace(row=line, column=column, rows=1, columns=1))
    end = len(parts.text) + len(passage.text)
    parts.blocks.insert(at, Block(Kind.ROW, row_start, end, row=line))
    parts.blocks.insert(first, Block(Kind.TABLE, start, end, rows=line + 1, columns=len(labels)))
