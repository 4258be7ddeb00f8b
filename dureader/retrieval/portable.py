"""Keeps a passage's context and structure through a document store that holds only strings."""

import json
import zlib
from dataclasses import replace

from dureader.documents import Block, Document, Kind
from dureader.retrieval.passages import Passage

_VERSION = 1
_CELL_BREAK = " | "


def self_contained(passage: Passage) -> Document:
    """A passage as a document of its own.

    The title, the headings, and a list's lead-in or a row's column labels come first, each on a
    line. The passage's own text comes last.
    """
    whole, excerpt = passage.document, _Excerpt()
    if whole.title and whole.title not in passage.section:
        excerpt.text = f"{whole.title}\n"
    inside = [passage.article] if passage.article and passage.start > passage.reach[0] else []
    for level, heading in enumerate([*passage.section, *inside], 1):
        excerpt.add(Kind.HEADING, heading, "\n", level)
    if passage.lead:
        excerpt.add(Kind.PARAGRAPH, whole.text[slice(*passage.lead)], "\n")
    (_add_row if passage.kind == Kind.ROW else _add_blocks)(excerpt, passage)
    shift = len(excerpt.text) - passage.start
    pages = tuple((at + shift, n) for at, n in whole.pages if passage.start < at < passage.end)
    text, page = excerpt.text + passage.text, whole.page_at(passage.start)
    return replace(whole, text=text, page=page, blocks=tuple(excerpt.blocks), pages=pages)


def structure_of(document: Document) -> str:
    """A document's blocks and pages as JSON, with a checksum of its text."""
    fields = [_VERSION, _checksum(document.text), list(document.blocks), document.pages]
    return json.dumps(fields, separators=(",", ":"))


def with_structure(document: Document, structure: object) -> Document:
    """Restore what `structure_of` gave. If the text has been edited since, nothing is restored."""
    if not str(structure).startswith(f"[{_VERSION},{_checksum(document.text)},"):
        return document
    *_, rows, pages = json.loads(str(structure))
    blocks = tuple(Block(Kind(kind), *rest) for kind, *rest in rows)
    return replace(document, blocks=blocks, pages=tuple(map(tuple, pages)))


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


class _Excerpt:
    """The text and the blocks of a document that is being put together."""

    def __init__(self) -> None:
        self.text = ""
        self.blocks: list[Block] = []

    def add(self, kind: Kind, text: str, after: str, *place: int) -> None:
        self.blocks.append(Block(kind, len(self.text), len(self.text) + len(text), *place))
        self.text += text + after


def _moved(block: Block, passage: Passage, to: int) -> Block:
    start, end = max(block.start, passage.start), min(block.end, passage.end)
    return block._replace(start=start - passage.start + to, end=end - passage.start + to)


def _add_blocks(excerpt: _Excerpt, passage: Passage) -> None:
    blocks = list(passage.document.blocks_from(passage.start, passage.end - 1))
    first = blocks[0].start if blocks else passage.end
    if opening := passage.document.text[passage.start : first].rstrip():  # A block that was cut.
        blocks.insert(0, Block(Kind.PARAGRAPH, passage.start, passage.start + len(opening)))
    excerpt.blocks += [_moved(block, passage, len(excerpt.text)) for block in blocks]


def _add_row(excerpt: _Excerpt, passage: Passage) -> None:
    """Add a table of the column labels and the row, with any cells that name the row in front."""
    table = passage.table
    number = table.row_at(passage.start)
    row = table.rows[number]
    own = [cell for cell in row if cell.end >= passage.start and cell.start <= passage.end]
    naming = [cell for cell in row if cell not in own and (cell.row < number or cell is row[0])]
    labels = [" ".join(map(table.text, table.column_labels(cell))) for cell in naming + own]
    for title in table.titles(number):
        excerpt.add(Kind.HEADING, table.text(title)[:120], "\n", len(excerpt.blocks) + 1)
    start, first, line = len(excerpt.text), len(excerpt.blocks), 0
    if any(labels):
        excerpt.blocks.append(Block(Kind.ROW, start, start + len(_CELL_BREAK.join(labels))))
        for column, label in enumerate(labels):
            excerpt.add(Kind.CELL, label, _CELL_BREAK, 1, line, column)
        excerpt.text, line = excerpt.text.removesuffix(_CELL_BREAK) + "\n", 1
    row_start, at = len(excerpt.text), len(excerpt.blocks)
    for column, cell in enumerate(naming):
        excerpt.add(Kind.CELL, table.text(cell)[:120], _CELL_BREAK, cell.level, line, column)
    for column, cell in enumerate(own, len(naming)):
        moved = _moved(cell, passage, len(excerpt.text))
        excerpt.blocks.append(moved._replace(row=line, column=column, rows=1, columns=1))
    end = len(excerpt.text) + len(passage.text)
    excerpt.blocks.insert(at, Block(Kind.ROW, row_start, end, row=line))
    excerpt.blocks.insert(first, Block(Kind.TABLE, start, end, rows=line + 1, columns=len(labels)))
