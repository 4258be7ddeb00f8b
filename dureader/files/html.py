"""What a browser shows of HTML, without the parts that only lead elsewhere."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from lxml import etree

from dureader.documents import Document, Kind
from dureader.errors import InputError
from dureader.files.builder import BOLD, Builder
from dureader.files.html_looks import PLAIN, Look, Looks
from dureader.files.html_parts import Link, List, Part, Table, Text, without_menus
from dureader.files.limits import Limits
from dureader.files.lines import joint
from dureader.files.scripts import Place, Run, fraction, on_one_line, struck
from dureader.files.subjects import Breadcrumb, typed_breadcrumb, with_names
from dureader.files.symbols import as_drawn

VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source"}
VOID |= {"keygen", "param", "track", "wbr"}
UNSEEN = {"script", "style", "template", "noscript", "svg", "nav", "select", "iframe", "rt", "rp"}
UNSEEN |= {"annotation", "noembed", "noframes", "datalist"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK = re.compile(
    "address|article|aside|blockquote|caption|center|d[dlt]|details|div|fieldset|figcaption|figure"
    "|footer|form|h[1-6r]|header|legend|li|main|menu|[ou]l|p|pre|section|summary|t[dhr]|table|thead"
)
_BOLD = {"b", "strong", "dt", "summary"}
_AROUND = {"msqrt": ("√(", ")")}
_FORMULAS: dict[str, tuple[Place, ...]] = {
    "mfrac": (),
    "msup": (Place.ABOVE,),
    "msub": (Place.BELOW,),
    "msubsup": (Place.BELOW, Place.ABOVE),
}
"""The places of the parts after the first."""
_PLACES = {"sup": Place.ABOVE, "sub": Place.BELOW}
_NAVIGATION = {"navigation", "doc-toc", "toc", "table-of-contents", "breadcrumb", "breadcrumbs"}
_NAVIGATION |= {"navheader", "navfooter", "navbar", "headerlink", "linenos", "mw-editsection"}
_WHITESPACE = re.compile(r"[ \t\n\r\f]+")
# For each stray end tag, libxml2 looks through all the open elements.
_ANY_DEPTH, _DEPTH_BUDGET = 256, 100_000_000
_WHOLE_PAGE = ("html", "body", "main")
"""Sites hide these only until their scripts have loaded."""
_CHOICE, _HIDDEN = "hidden span", "hidden element"
_CHUNK = 1 << 16
_OPENING = 100
"""A breadcrumb is looked for among this many of a page's first blocks."""


def read_html(html: str, limits: Limits, menus: bool = True, name: str = "") -> Document:
    """`menus` says that a site may have put its own around what the author wrote.

    `name` is the title of a page that has none.
    """
    limits.check_text(blocks=html.count("<") // 8)
    page = _Page(limits, max(_ANY_DEPTH, _DEPTH_BUDGET // (html.count("<") + 1)), Looks(html))
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    data = html.encode(errors="replace") or b" "
    for start in range(0, len(data), _CHUNK):  # So that a refusal stops the parser.
        parser.feed(data[start : start + _CHUNK])
    parser.close()
    for problem in parser.feed_error_log.filter_from_fatals():
        raise InputError(f"the HTML cannot be read past line {problem.line}: {problem.message}")
    builder = Builder(limits)
    parts = list(without_menus(page.parts)) if menus else page.parts
    builder.notes += ["a run of links, taken for a menu"] * (len(parts) < len(page.parts))
    for part in parts:
        if isinstance(part, Text):
            builder.add(part.kind, part.text, part.level)
        else:
            builder.table(part)
    builder.notes += ["hidden text"] * page.has_hidden_text
    title = _collapse("".join(page.title)) or name
    opening = (part.text for part in page.parts[:_OPENING] if menus and isinstance(part, Text))
    names = page.breadcrumb.names() or next(filter(None, map(typed_breadcrumb, opening)), [])
    return builder.document(with_names(title, names) or None)


def _collapse(text: str) -> str:
    """Whitespace as a browser lays it out, but with no space where Chinese was wrapped."""
    text = text.strip()

    def space(match: re.Match[str]) -> str:
        return joint(text[match.start() - 1], text[match.end()]) if "\n" in match[0] else " "

    return _WHITESPACE.sub(space, text)


def _is_furniture(tag: str, attributes: Mapping[str, str]) -> bool:
    """Whether the element holds a program or a menu, and nothing that the author says."""
    if tag in UNSEEN or not attributes or tag in _HEADINGS or tag in _WHOLE_PAGE:
        return tag in UNSEEN
    names = f"{attributes.get('class', '')} {attributes.get('role', '')}".split()
    return not _NAVIGATION.isdisjoint(names)


def _is_tick_box(attributes: Mapping[str, str]) -> bool:
    """A box with an id and no value is a site's switch for a menu or a tab, and is never shown."""
    is_switch = "id" in attributes and not {"value", "checked", "disabled"} & attributes.keys()
    return attributes.get("type", "").lower() in ("checkbox", "radio") and not is_switch


@dataclass(slots=True)
class _Context:
    """What an element hands down to the text inside it."""

    parts: list[Part] = field(default_factory=list)
    kind: Kind = Kind.PARAGRAPH
    level: int = 0
    place: Place = Place.LINE
    bold: bool = False
    link: Link = Link.NONE
    look: Look = PLAIN
    items: List | None = None
    table: Table | None = None
    tag: str = ""
    runs: int = 0
    """How many runs of text were waiting when it opened."""
    starts: list[int] = field(default_factory=list)
    """In a formula, the same for each element directly inside it."""

    def inside(self, tag: str, runs: int, look: Look) -> "_Context":
        place = _PLACES.get(tag, self.place)
        if self.tag in _FORMULAS:
            place = dict(enumerate(_FORMULAS[self.tag], 1)).get(len(self.starts), place)
            self.starts.append(runs)
        looks = place, self.bold or tag in _BOLD, self.link, look
        return _Context(
            self.parts, self.kind, self.level, *looks, self.items, self.table, tag, runs
        )


class _Page:
    """The target of lxml's parser: collects a page's texts and tables as its tags go by."""

    def __init__(self, limits: Limits, depth: int, looks: Looks) -> None:
        self._open = [_Context()]
        self.parts = self._open[0].parts
        self.title: list[str] = []
        self.breadcrumb = Breadcrumb()
        self.has_hidden_text = False
        self._limits, self._depth, self._looks = limits, depth, looks
        self._characters = self._blocks = 0
        self._runs: list[Run] = []
        self._bold, self._link = True, Link.PAGE  # True of all the waiting text.
        self._number: str | None = None  # An item's number, which waits for the item's text.
        self._unseen: list[str] = []
        self._choices: list[list[str]] = []  # The text of hidden spans that follow each other.

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) + len(self._unseen) > self._depth:
            raise InputError(f"its tags nest over {self._depth:,} deep. Close those left open.")
        outer = self._open[-1]
        self.breadcrumb.start(tag, attributes)
        # libxml2 takes some void elements to hold all that follows them.
        if self._unseen or tag == "title" or (tag not in VOID and _is_furniture(tag, attributes)):
            self._unseen.append(tag)
            return
        look = outer.look if tag in _WHOLE_PAGE else self._looks.of(tag, attributes, outer.look)
        if look is None and tag not in VOID:
            is_choice = tag == "span" and "hidden" in attributes
            self._choices += [[]] * is_choice
            self._unseen.append(_CHOICE if is_choice else _HIDDEN)
            return
        if tag == "input" and look and _is_tick_box(attributes):
            self.data("□☑"["checked" in attributes])
        self._choices = []
        if tag == "br" and outer.kind in (Kind.HEADING, Kind.CODE):
            self.data("\n" if outer.kind == Kind.CODE else " ")
        elif tag == "br" or (_BLOCK.fullmatch(tag) and outer.kind != Kind.CODE):
            self._flush()
        elif tag in _AROUND:
            self.data(_AROUND[tag][0])
        inner = outer.inside(tag, len(self._runs), look or outer.look)
        self._open.append(inner)
        if tag == "a":
            inner.link = Link.to(attributes.get("href", ""))
        if inner.link == Link.PAGE and inner.place is Place.ABOVE:
            inner.place = Place.NOTE
        if outer.kind != Kind.CODE:
            self._start_block(tag, attributes, inner)

    def _start_block(self, tag: str, attributes: Mapping[str, str], inner: _Context) -> None:
        if tag in _HEADINGS:
            inner.kind, inner.level = Kind.HEADING, _HEADINGS[tag]
        elif tag == "pre":
            inner.kind, inner.level = Kind.CODE, 0
        elif tag in ("ol", "ul", "menu"):
            depth = inner.items.depth + 1 if inner.items else 1 + (inner.kind == Kind.ITEM)
            inner.items = List(tag == "ol", attributes, depth, inner.parts)
        elif tag in ("li", "dd"):
            inner.kind, inner.level = Kind.ITEM, inner.items.depth if inner.items else 1
            own = inner.items.next_number(attributes) if inner.items and tag == "li" else ""
            self._number = (self._number or "") + own
        elif tag == "table":
            inner.table = Table(attributes.get("role") == "presentation")
        elif inner.table and tag == "thead":
            inner.table.in_head = True
        elif inner.table and tag == "tr":
            inner.table.grid.next_row()
        elif inner.table and tag in ("td", "th"):
            self._count(blocks=1)
            inner.parts = inner.table.add_cell(tag == "th", attributes)
            inner.kind, inner.level, inner.items = Kind.PARAGRAPH, 0, None

    def end(self, tag: str) -> None:
        self.breadcrumb.end()
        if self._unseen:
            self._unseen.pop()
            return
        inner, outer = self._open[-1], self._open[-2]
        choices, self._choices = self._choices, []
        if tag == "span" and len(choices) > 1 and len(self._runs) == inner.runs:
            # A script shows one, such as the key for the reader's system. The last is the default.
            self.data("".join(choices[-1]))
        if tag in _AROUND:
            self.data(_AROUND[tag][1])
        elif tag == "mfrac" and len(inner.starts) == 2:
            top, foot = inner.starts
            halves = self._runs[top:foot], self._runs[foot:]
            self._runs[top:] = [fraction(*map(on_one_line, halves))]
        elif outer.kind != Kind.CODE:
            if _BLOCK.fullmatch(tag):
                self._flush()
        elif tag in ("div", "p", "li", "tr") and self._runs and self._runs[-1][0][-1:] != "\n":
            self.data("\n")
        self._open.pop()
        if tag in ("li", "dd"):
            self._number = None
        elif tag == "thead" and inner.table:
            inner.table.in_head = False
        elif inner.table and inner.table is not outer.table:
            outer.parts += inner.table.parts()
        elif inner.items and inner.items is not outer.items and inner.items.depth == 1:
            inner.items.drop_if_contents()

    def data(self, text: str) -> None:
        self.breadcrumb.data(text)
        if self._unseen:
            if self._unseen == ["title"]:
                self.title.append(text)
            elif self._unseen[0] in (_CHOICE, _HIDDEN) and self._unseen[-1] not in UNSEEN:
                self.has_hidden_text |= bool(text.strip())
                if self._unseen[0] == _CHOICE:
                    self._choices[-1].append(text)
            return
        context = self._open[-1]
        if not context.look.visible:  # It keeps its place, so a table's columns stay in line.
            self.has_hidden_text |= bool(text.strip())
            return
        if context.look.font or not text.isascii():
            text = as_drawn(text, context.look.font)
        if not text.isspace():
            self._count(characters=len(text.strip()))
            self._bold &= context.bold or text in ("：", ":")
            self._link = min(self._link, context.link)
        self._runs.append(
            struck(text, context.place) if context.look.struck else (text, context.place)
        )

    def close(self) -> None:
        self._flush()

    def _count(self, characters: int = 0, blocks: int = 0) -> None:
        self._characters += characters
        self._blocks += blocks
        self._limits.check_text(self._characters, self._blocks)

    def _flush(self) -> None:
        if not self._runs:
            return
        context, text = self._open[-1], on_one_line(self._runs)
        kind, level = context.kind, context.level
        text = text.lstrip("\n").rstrip() if kind == Kind.CODE else _collapse(text)
        if text:
            if kind == Kind.ITEM and self._number is None:  # An item's further paragraphs.
                level += 1
            elif kind == Kind.PARAGRAPH and self._bold:
                level = BOLD
            if self._number and kind == Kind.CODE:
                context.parts.append(Text(Kind.ITEM, self._number.strip(), 1))
            elif self._number:
                text = self._number + text
            context.parts.append(Text(kind, text, level, self._link))
            self._number = None
            self._count(blocks=1)
        self._runs, self._bold, self._link = [], True, Link.PAGE
