"""A whole table or list as records with labelled fields, and the typed values in them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import groupby, islice
from operator import attrgetter

from dureader.answering.candidates import Candidate, Method
from dureader.documents import Block, Kind
from dureader.retrieval.passages import Passage
from dureader.tables import Table
from dureader.text.clean import display, fold
from dureader.text.quantities import Quantity, heading_unit, quantities
from dureader.text.sentences import sentences

TOTAL = re.compile(
    "(?:[合总小共累]计|总[和额数分]|^全年|汇总|平均[值数分]?|(?:sub)?total)(?:$|[(:])|^[合总小]计"
)
SERIAL = re.compile(r"[序编学工单]号|^(?:no\.?|id|#)$|电话|手机号|代码|编码|年[份度]|排名|名次")
_BLANK = Block(Kind.CELL, 0, 0)
_DATE = re.compile(r"(\d{4})[-/.年] ?(\d{1,2})(?:[-/.月] ?(\d{1,2})日?|月)")
_ITEM_MARK = re.compile(r"^\W*(?:[\d一二三四五六七八九十]{1,2}[.、)）](?!\d))?\s*")
PER = re.compile(r"(?:/|每) ?([a-z]+|公斤|千克|小时|平方?米|[\u4e00-\u9fff])")
_NOT_MONEY = re.compile("[量率比龄%]|[人次天个]数")
_SAMPLE, _MAX_TURNED, _MAX_TEXT = 30, 200, 200

Record = list[Block]


@dataclass(frozen=True)
class Measure:
    """The quantities of one dimension in one field."""

    field: int
    dimension: str


@dataclass(frozen=True)
class Frame:
    passage: Passage
    """Any passage of the table or list."""
    labels: list[str]
    """For each field, the headings above it. Empty if it has none."""
    records: list[Record]
    """A block for each field. The head and rows of totals are left out."""
    caption: str = ""
    lead: Block | None = None
    """The paragraph that introduces a list."""
    is_turned: bool = False
    """Whether each record is a column of the table."""
    is_certain: bool = True
    totals: Sequence[Record] = ()
    _texts: dict[int, list[str]] = field(default_factory=dict, init=False, repr=False)

    def text(self, block: Block) -> str:
        end = min(block.end, block.start + _MAX_TEXT)
        text = display(self.passage.document.text[block.start : end])
        return _ITEM_MARK.sub("", text) if block.kind == Kind.ITEM else text

    def texts(self, at: int) -> list[str]:
        """The field's text in each record."""
        if at not in self._texts:
            self._texts[at] = [self.text(record[at]) for record in self.records]
        return self._texts[at]

    @cached_property
    def measures(self) -> list[Measure]:
        """Those that most records have a value of, judged by the first few."""
        found = []
        for at, label in enumerate(self.labels):
            filled = (record[at] for record in self.records if record[at].end > record[at].start)
            cells = list(islice(filled, _SAMPLE))
            own = (self._quantities(at, self.text(cell)) for cell in cells)
            counts = Counter(d for cell in own for d in dict.fromkeys(q.dimension for q in cell))
            if not SERIAL.search(fold(label)) and (at or not self.is_turned):
                found += [Measure(at, d) for d, n in counts.items() if 2 * n > len(cells)]
        return found

    @cached_property
    def naming(self) -> list[int]:
        """The fields that hold names and words, from left to right."""
        first = self.records[:_SAMPLE]
        worded = [
            at
            for at in range(len(self.labels))
            if 2 * sum(any(map(str.isalpha, self.text(one[at]))) for one in first) > len(first)
        ]
        bare = {one.field for one in self.measures} - {0}
        return [at for at in worded if at not in bare] or worded or [0]

    def unit(self, at: int) -> Quantity:
        """What a bare 1 stands for in the field, by its label or by the table's caption."""
        return self._units[at]

    def per(self, at: int, row: int) -> str:
        """The unit that a price is for: 斤 in 5元/斤, or the row's cell under 单位."""
        stated = PER.search(fold(f"{self.texts(at)[row]} {self.labels[at]}"))
        units = (n for n, label in enumerate(self.labels) if label in ("单位", "單位", "计量单位"))
        return stated[1] if stated else next((fold(self.texts(n)[row]) for n in units), "")

    def values(self, measure: Measure, rows: Sequence[int]) -> dict[int, Quantity] | None:
        """By record, without those that give no figure. None if one is in doubt, as 3-5 is."""
        values, texts = {}, self.texts(measure.field)
        for row in rows:
            own = self.read(measure, texts[row])
            if len(own) == 1:
                values[row] = own[0]
            elif own or (self.labels[measure.field] and re.search(r"\d", texts[row])):
                return None
        rates = {found[1] for row in values if (found := PER.search(fold(texts[row])))}
        return values if len(rates) < 2 else None

    def read(self, measure: Measure, text: str) -> list[Quantity]:
        own = self._quantities(measure.field, text)
        if not any(one.dimension == measure.dimension for one in own):
            return []
        # The 3 of 3-5天 has no unit of its own.
        return [
            one
            for one in own
            if one.dimension == measure.dimension
            or (not one.unit and re.match(" ?[-~–—至到]", fold(text[one.end :])))
        ]

    def name(self, row: int, at: int | None = None) -> str:
        """The record's name, with the next field too if other records share it."""
        first = self.naming[0] if at is None else at
        if self.records[row][first].kind == Kind.ITEM:
            return re.split("[：:，,；;。（(]", self.texts(first)[row])[0].strip()
        name = self.texts(first)[row]
        if at is None and self._name_counts[name] > 1 and first + 1 < len(self.labels):
            return f"{name} {self.texts(first + 1)[row]}".strip()
        return name

    def quotes(self, row: int, fields: Sequence[int] = ()) -> list[Candidate]:
        """The record's cells in these fields, or else its whole row and a name from a row above."""
        record = self.records[row]
        if fields:
            return [
                self.quote([record[at]], "cell", (self.name(row), self.labels[at]))
                for at in fields
                if record[at].end > record[at].start
            ]
        cells = sorted({cell for cell in record if cell.end > cell.start}, key=attrgetter("start"))
        method: Method = "sentences" if record[0].kind == Kind.ITEM else "row"
        return [self.quote(list(own), method) for _, own in groupby(cells, attrgetter("row"))][::-1]

    def turned(self) -> "Frame | None":
        """The same table with its columns as the records, if it is small and has a head."""
        first = self.naming[0]
        table = self.passage.table if self.passage.kind == Kind.ROW else None
        if not table or not table.head or len(self.records) > _MAX_TURNED:
            return None
        heads = {c.column: c for c in table.rows[table.head[-1]] if c.end > c.start}
        columns = [
            [heads[at], *(record[at] for record in self.records)]
            for at in range(first + 1, len(self.labels))
            if at in heads and not SERIAL.search(fold(self.labels[at]))
        ]
        records = [one for one in columns if not TOTAL.search(fold(self.text(one[0])))]
        labels = [self.labels[first], *self.texts(first)]
        units = {self.unit(at).unit for at in range(first + 1, len(self.labels))}
        if len(records) < 2 or len(units) > 1:
            return None
        caption = f"{self.caption} {self.labels[-1]}"
        return Frame(self.passage, labels, records, caption, None, True, self.is_certain)

    @cached_property
    def _name_counts(self) -> Counter[str]:
        return Counter(self.texts(self.naming[0]))

    @cached_property
    def _units(self) -> list[Quantity]:
        shared = heading_unit(self.caption)
        own = [heading_unit(label) for label in self.labels]
        return [
            unit if unit.end or _NOT_MONEY.search(label) else shared
            for unit, label in zip(own, self.labels, strict=True)
        ]

    def _quantities(self, at: int, text: str) -> list[Quantity]:
        if date := _DATE.match(text):
            year, month, day = (int(part or 0) for part in date.groups())
            return [Quantity(Decimal(year * 10000 + month * 100 + day), "date")]
        found, unit = quantities(text), self.unit(at)
        # A bare number is a value only where it opens the cell, unlike the 2 of 青松2.
        if found and not found[0].unit and not any(map(str.isalnum, text[: found[0].start])):
            scale = 1 if re.search("[万亿]", text[: found[0].end]) else unit.value
            found[0] = replace(found[0], value=found[0].value * scale, unit=unit.unit)
            return found
        return [one for one in found if one.unit or (len(found) > 1 and one is not found[-1])]

    def quote(self, cells: Record, method: Method, labels: Sequence[str] = ()) -> Candidate:
        passage, place = self.passage, (cells[0].start, cells[-1].end)
        section = (*passage.section, *filter(None, labels))
        return Candidate(passage.document, passage.number, *place, method, place, section)


def table_frame(passage: Passage, table: Table | None = None) -> Frame | None:
    """The passage's whole table, or as much of it as `table` holds. None for a form."""
    document, (first, last) = passage.document, passage.reach
    if table is None:
        blocks = document.blocks_from(first, last)
        opening = next(n for n, block in enumerate(blocks) if block.kind == Kind.TABLE)
        table = Table(document, blocks[opening:])
    head, width = set(table.head), table.block.columns
    body = [number for number in table.rows if number not in head and not table.is_marked(number)]
    is_spread = (any(cell.columns > 1 for cell in table.rows[number][1:]) for number in body)
    if not body or 3 * sum(is_spread) > len(body) or len(body) * width > 20 * len(table.cells):
        return None
    starts, labels = {cell.column for cell in table.cells}, [""] * width
    for at in starts:  # A column in which no cell starts is the rest of a merged one.
        above = table.column_labels(Block(Kind.CELL, 0, 0, 0, body[0], at))
        labels[at] = " ".join(display(table.text(one)) for one in above)
    records: list[Record] = []
    totals: list[Record] = []
    for number in body:
        record = [_BLANK] * width
        for cell in table.rows[number]:
            for at in starts.intersection(range(cell.column, cell.column + cell.columns)):
                record[at] = cell
        names = [fold(table.text(cell)[:20]).replace(" ", "") for cell in table.rows[number][:3]]
        is_note = table.rows[number][0].columns == width > 1
        if any(names) and not is_note:
            (totals if any(map(TOTAL.search, names)) else records).append(record)
    titles = [table.text(one) for one in table.titles(body[0])]
    caption = display("\n".join([document.text[max(first - 60, 0) : first], *titles]))
    frame = Frame(
        passage, labels, records, caption, is_certain=not table.uncertain_rows, totals=totals
    )
    return frame if records else None


def list_frame(passage: Passage, start: int, end: int) -> Frame | None:
    """The whole list that the extent is in or leads into. Its caption is the text before it."""
    blocks = [b for b in passage.document.blocks_from(*passage.reach) if b.kind != Kind.ARTICLE]
    text = passage.document.text
    for is_item, group in groupby(enumerate(blocks), lambda pair: pair[1].kind == Kind.ITEM):
        numbers, items = zip(*group, strict=True)
        lead = blocks[max(numbers[0] - 1, 0)]
        if is_item and lead.start < end and start < items[-1].end:
            level = min(one.level for one in items)
            records = [[one] for one in items if one.level == level]
            if len(records) < 2 or not numbers[0]:
                return Frame(passage, [""], records) if records[1:] else None
            lead = lead._replace(start=sentences(text, lead.start, lead.end)[-1][0])
            return Frame(passage, [""], records, text[lead.start : lead.end], lead)
    return None
