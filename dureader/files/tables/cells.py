"""A table's cells, and what their text says: a figure, a period, a name or a column's label."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple


class Cell(NamedTuple):
    """A merged cell is given once, at its top left place. Places that no cell names are empty."""

    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    label: int = 0
    """Its block's level: `LABEL` (or True) if it is marked as a label, or `SECTION`."""
    span: tuple[int, int] | None = None
    """Where it stands, in text that is read in place."""


Row = list[Cell]
"""The cells with text that start in one row, from left to right."""

_FIGURE = re.compile(r"[-+−(（<>≤≥约約¥￥$€£ ]{0,3}\d[\d,./:%)） ~～至-]*+[^\d\s，。；]{0,5}")
_PERIOD = re.compile(r"(?:19|20)\d\d ?(?:年.{0,8}|[QH]\d)|\d\d?月份?|\d季度")
_NO_VALUE = re.compile(
    r"[\W_]+|n/?a|none|null|[无無否是]|[免不未待暂暫另按面同见見视視含已].*", re.I
)
_MEASURE = re.compile(
    r"(?:[费費价價额額量数數率金重长長宽寬高期龄齡分款资資贴貼补補税稅积積度]|价格|價格|比例|[占佔]比"
    r"|[时時][间間限]|[标標][准準]|[费費]用|收入|支出|成本|利[润潤]|[库庫]存|[电電][话話]|[编編][号號]"
    r"|[上下年]限|尺寸|折扣|押金|[学學课課工][时時]|price|cost|fee|amount|rate|count|total|date)"
    r"(?: ?[(（/].{1,12})?$",
    re.IGNORECASE,
)
_ATTRIBUTE = re.compile(
    r".{0,4}(?:姓名|名[称稱]|品名|[序型账帳证證工学學]号|[类類][别別型]|[级級性][别別]|[车車房机機户戶]型|等[级級]"
    r"|[规規]格|[项項科]目|部[门門]|[单單岗崗职職]位|[职職][务務称稱]|地[区區点點址]|[区區]域|位置|[产產]地"
    r"|[负負][责責]人|[联聯][系繫]人|方式|[状狀][态態]|[备備][注註]|[说說]明|[内內]容|用途|[邮郵][箱编編]"
    r"|[学學][历歷]|[专專][业業]|籍[贯貫]|民族|品牌|[颜顏]色|材[质質])"
    r"|城市|省份|[设設][备備]|[产產商物]品|[课課]程|服[务務]|[场場]地|[线線]路|[班楼樓][次级級层層]"
    r"|name|type|item|category|model|status|description|notes?",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"[合总總共] *[计計]|(?:grand )?totals?$", re.IGNORECASE)
_SPARSEST = 20
"""Past this many places for each cell with text, the empty ones are not written out."""


def filled_rows(cells: Iterable[Cell]) -> list[Row]:
    filled = sorted((cell for cell in cells if cell.text), key=attrgetter("row", "column"))
    return [list(row) for _, row in groupby(filled, attrgetter("row"))]


def is_figure(cell: Cell) -> bool:
    """A number, perhaps with a unit. Not a year or a month, which often labels a column."""
    text = cell.text.replace("~~", "")
    return bool(_FIGURE.fullmatch(text)) and not _PERIOD.fullmatch(text)


def has_figures(row: Row) -> bool:
    return any(map(is_figure, row))


def is_total(cell: Cell) -> bool:
    return bool(_TOTAL.match(cell.text))


def replaces_figure(cell: Cell) -> bool:
    """Whether it is what people write where they have no figure: a dash, 免费 or 面议."""
    return bool(_NO_VALUE.fullmatch(cell.text))


def labels_figures(cell: Cell) -> bool:
    """Whether it reads like the label of a column of figures: 单价, 重量（克） or 2024年."""
    named = len(cell.text) <= 30 and (_MEASURE.search(cell.text) or _PERIOD.fullmatch(cell.text))
    return bool(named) and not replaces_figure(cell)


def is_label(cell: Cell) -> bool:
    """Whether it reads like the label of any column: 单价, 部门 or 负责人."""
    return bool(_ATTRIBUTE.fullmatch(cell.text.rstrip(":：").replace(" ", ""))) or labels_figures(
        cell
    )


def label_share(row: Row) -> float:
    return sum(map(is_label, row)) / len(row)


def among_figures(row: Row, other: Row) -> Row:
    """The cells of `row` in the columns where `other` has figures."""
    columns = {cell.column for cell in other if is_figure(cell)}
    return [cell for cell in row if cell.column in columns]


def compact(rows: Sequence[Row]) -> list[Cell]:
    """The cells on a grid with no empty column, and the empty cells between them."""
    down = [row[0].row for row in rows]
    across = sorted({cell.column for row in rows for cell in row})
    cells, covered = [], 0
    for number, row in enumerate(rows):
        for text, top, left, tall, wide, label, span in row:
            column = bisect_left(across, left)
            height = bisect_left(down, top + tall) - number if tall > 1 else 1
            width = bisect_left(across, left + wide) - column if wide > 1 else 1
            cells.append(
                Cell(text, top, column, down[number + height - 1] + 1 - top, width, label, span)
            )
            covered += height * width
    if max(len(down) * len(across), covered) > _SPARSEST * len(cells):
        return cells
    empty = {(row, column) for row in down for column in range(len(across))}
    for cell in cells:
        if cell.rows == cell.columns == 1:
            empty.discard((cell.row, cell.column))
        else:
            reached = down[bisect_left(down, cell.row) : bisect_left(down, cell.row + cell.rows)]
            empty -= {(row, cell.column + n) for row in reached for n in range(cell.columns)}
    return cells + [Cell("", *place) for place in empty]
