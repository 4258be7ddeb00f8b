"""Cuts a document into passages along its structure. An index depends on these cuts."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from dureader.documents import Block, Document, Kind
from dureader.tables import Table
from dureader.text.clean import STRUCK, display
from dureader.text.numbering import ARTICLE_NUMBER

PASSAGE_LENGTH = 260
_MAX_LABEL, _MAX_PATH, _MAX_LEAD = 60, 120, 80
_MAX_CELLS, _START = 100, attrgetter("start")
_CUTS = [re.compile(p) for p in (r"\n", r"[。！？!?；][”’」』）)]*|\.\s", r"[，、,;：:\s]")]
_LAST_SENTENCE = re.compile(r"[^。！？!?\n]*.?\s*$")

Range = tuple[int, int]


class Piece(NamedTuple):
    """A part of what is read of a passage."""

    text: str
    start: int | None = None
    """Where it stands in the document, or None if it only labels the rest."""


@dataclass(frozen=True)
class Passage:
    """Neighbouring blocks under one heading and in one article, or a row of a table."""

    document: Document
    start: int
    end: int
    section: tuple[str, ...]
    """The headings above it, outermost first."""
    reach: Range
    """Its table, its article, or the text between the headings and tables on either side."""
    kind: Kind = Kind.PARAGRAPH
    """`ROW` in a table, `ARTICLE` in an article, and otherwise `PARAGRAPH`."""
    lead: Range | None = None
    """The sentence that introduces its list or code, if that lies in an earlier passage."""
    number: int = 0
    """The position of its document among those searched."""
    score: float = 0.0
    whole_table: Table | None = field(default=None, compare=False, repr=False)
    """Saves building `table` again for each row."""

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]

    @cached_property
    def table(self) -> Table:
        return self.whole_table or Table.around(self.document, self.reach[0], self.start)

    @property
    def article(self) -> str | None:
        """The number of its article as written, unless its heading already starts with that."""
        if self.kind != Kind.ARTICLE:
            return None
        found = ARTICLE_NUMBER.search(self.document.text[self.reach[0] : self.reach[0] + 40])
        is_headed = found and self.section and self.section[-1].startswith(found[0])
        return found[0] if found and not is_headed else None

    @property
    def path(self) -> str:
        """The title and the headings, which often name what the passage is about."""
        names = [_label(self.document.title or ""), *self.section]
        path = " > ".join(dict.fromkeys(filter(None, names)))
        return path if len(path) <= _MAX_PATH else f"{path[:40]}…{path[41 - _MAX_PATH :]}"

    @property
    def pieces(self) -> list[Piece]:
        """What is read after the path: the lead and the text, or each cell after its labels."""
        if self.kind == Kind.ROW:
            return self._cells()
        own = Piece(self.text, self.start)
        if self.lead is None:
            return [own]
        return [Piece(self.document.text[slice(*self.lead)], self.lead[0]), Piece("\n"), own]

    @property
    def searchable(self) -> str:
        return f"{self.path}\n{''.join(piece.text for piece in self.pieces)}"

    def _cells(self) -> list[Piece]:
        table = self.table
        number = table.row_at(self.start)
        row = table.rows[number]
        pieces = [Piece(f"{table.text(one)[:_MAX_LABEL]}；") for one in table.titles(number)]
        if len(row) > _MAX_CELLS:  # Of a very wide row, its start and the passage's own cells.
            first, stop = (
                bisect_right(table.cells, at, key=_START) for at in (self.start, self.end)
            )
            row = list(dict.fromkeys([*row[:_MAX_CELLS], *table.cells[first - 1 : stop]]))
        row = [cell for cell in row if cell.end > cell.start]
        for cell in row:
            start, end = max(cell.start, self.start), min(cell.end, self.end)
            if start >= end and (cell.row < number or cell is row[0]):  # It names the row.
                start, end = cell.start, min(cell.end, cell.start + _MAX_LABEL)
            if start < end:
                labels = " ".join(table.text(one)[:_MAX_LABEL] for one in table.column_labels(cell))
                text = self.document.text[start:end]
                pieces += [Piece(f"{labels}：" if labels else ""), Piece(text, start), Piece("；")]
        return [piece for piece in pieces[:-1] if piece.text]


def split(document: Document, number: int = 0) -> Iterator[Passage]:
    """The passages of a document that has blocks, in reading order."""
    for section, outer, blocks in _stretches(document):
        if outer and outer.kind == Kind.TABLE:
            table, reach = Table(document, [outer, *blocks]), (outer.start, outer.end)
            for row in blocks:
                if row.kind == Kind.ROW and not (
                    row.row in table.head and table.is_marked(row.row)
                ):
                    for cut in _cut(document.text, row.start, row.end):
                        yield Passage(
                            document, *cut, section, reach, Kind.ROW, None, number, 0.0, table
                        )
            continue
        reach = (outer.start, outer.end) if outer else (blocks[0].start, blocks[-1].end)
        kind = outer.kind if outer else Kind.PARAGRAPH
        for start, end, lead in _pack(document.text, blocks):
            yield Passage(document, start, end, section, reach, kind, lead, number)


def _stretches(document: Document) -> Iterator[tuple[tuple[str, ...], Block | None, list[Block]]]:
    """Runs of blocks with the same headings and the same article or table, and no gap."""

    def placed() -> Iterator[tuple[tuple[int, tuple[str, ...], Block | None], Block]]:
        headings: list[tuple[int, str]] = []
        section: tuple[str, ...] = ()
        holders: list[Block] = []
        breaks = previous = 0
        for at, block in enumerate(document.blocks):
            if block.kind not in (Kind.ROW, Kind.CELL):
                holders = [one for one in holders if block.start < one.end]
                breaks += any(map(str.isalnum, display(document.text[previous : block.start])))
                previous = block.start if block.kind == Kind.ARTICLE else block.end
            if block.kind == Kind.HEADING:
                headings = [one for one in headings if one[0] < block.level]
                ahead = document.blocks[at + 1 : at + 3]  # An article may open with its heading.
                following = next((one for one in ahead if one.kind != Kind.ARTICLE), None)
                # A heading over nothing may be a statement, and must be found.
                if not following or (
                    following.kind == block.kind and following.level <= block.level
                ):
                    yield (breaks, tuple(name for _, name in headings), None), block
                else:
                    breaks += 1
                headings.append((block.level, _label(document.text[block.start : block.end])))
                section = tuple(name for _, name in headings)
            elif block.kind in (Kind.ARTICLE, Kind.TABLE):
                holders.append(block)
            else:
                yield (breaks, section, holders[-1] if holders else None), block

    for (_, section, outer), group in groupby(placed(), key=lambda pair: pair[0]):
        yield section, outer, [block for _, block in group]


def _pack(text: str, blocks: Sequence[Block]) -> Iterator[tuple[int, int, Range | None]]:
    """Fill passages with whole blocks. A paragraph that opens a list starts a new passage early."""
    start = end = blocks[0].start
    lead = opening = None
    for block, following in pairwise([*blocks, None]):
        assert block
        listed = block.kind in (Kind.ITEM, Kind.CODE)
        opens = not listed and following is not None and following.kind in (Kind.ITEM, Kind.CODE)
        wanted = min(following.end, block.end + 40) if opens and following else block.end
        for first, last in _cut(text, block.start, block.end):
            if end > start and (wanted if last == block.end else last) - start > PASSAGE_LENGTH:
                yield start, end, lead
                start, lead = first, opening if listed else None
            end = last
        if not listed:
            found = _LAST_SENTENCE.search(text, max(block.start, block.end - _MAX_LEAD), block.end)
            opening = found.span() if opens and found else None
    yield start, end, lead


def _cut(text: str, start: int, end: int) -> Iterator[Range]:
    """Ranges that cover a block, each cut at the strongest boundary near an even share."""
    found = STRUCK.finditer(text, start, end) if text.find("~~", start, end) >= 0 else ()
    crossed = [one.span() for one in found][::-1]
    while (rest := end - start) > PASSAGE_LENGTH:
        share = rest // -(-rest // PASSAGE_LENGTH)
        stop = start + share
        for pattern in _CUTS:
            cuts = pattern.finditer(text, start + share // 2, start + PASSAGE_LENGTH)
            if distances := [(abs(cut.end() - stop), cut.end()) for cut in cuts]:
                stop = min(distances)[1]
                break
        while crossed and crossed[-1][0] < stop:  # Half of it would read as if it still held.
            stop = max(stop, crossed.pop()[1])
        if stop == end:
            break
        yield start, stop
        start = stop
    yield start, end


def _label(text: str) -> str:
    return " ".join(display(text[: 4 * _MAX_PATH]).split())[:_MAX_PATH]
