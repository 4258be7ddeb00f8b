"""What is on a page, before and after it has been read."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    monospaced: bool = False
    after_space: bool = False
    after_gap: bool = False
    """PDFium guesses that a space comes before it."""
    struck: bool = False


class Rule(NamedTuple):
    """A straight line that lies at `place` on one axis, from `start` to `end` on the other."""

    place: float
    start: float
    end: float


@dataclass
class Drawing:
    """A page as it is drawn, with its glyphs in the order of drawing."""

    top: float
    bottom: float
    glyphs: list[Glyph] = field(default_factory=list)
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    dots: list[tuple[float, float]] = field(default_factory=list)
    """The centres of small round or square marks, which is how browsers draw bullets."""
    asides: list[str] = field(default_factory=list)
    """Text that runs at a right angle to the rest."""
    notes: list[str] = field(default_factory=list)
    """What was left out of the page, or may have been misread."""


@dataclass(frozen=True, eq=False, slots=True)
class Line:
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    monospaced: bool = False
    bulleted: bool = False
    """It had a bullet, which is no part of its text."""
    parts: tuple["Line", ...] = ()
    """Its pieces, if it has gaps too wide for prose."""

    @property
    def top(self) -> float:
        return self.baseline - 0.85 * self.size

    @property
    def bottom(self) -> float:
        return self.baseline + 0.15 * self.size


class Box(NamedTuple):
    """A cell. Its sides are measured from its table's left side."""

    lines: tuple[Line, ...]
    left: float
    right: float
    row: int
    rows: int = 1


@dataclass(eq=False)
class Grid:
    """A table, or as much of one as a page holds."""

    boxes: list[Box]
    page: int
    top: float
    bottom: float


@dataclass
class Page:
    number: int
    top: float
    bottom: float
    items: list[Line | Grid]
    across: list[Rule]
    asides: list[str]
    """Footnotes and other text that stands outside the flow."""

    @property
    def lines(self) -> list[Line]:
        return [item for item in self.items if isinstance(item, Line)]


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int
