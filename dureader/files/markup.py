"""The visible text of HTML, and of Markdown by way of HTML."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from lxml import etree

from dureader.errors import InputError
from dureader.files.lines import CLAUSE_END, LIST_ITEM, SENTENCE_END, is_wide, joint
from dureader.files.source import Source

_BLOCK = re.compile(
    "address|article|aside|blockquote|br|caption|center|d[dlt]|details|div|fieldset|figcaption"
    "|figure|footer|form|h[1-6r]|header|legend|li|main|[ou]l|p|pre|section|summary|table|tr"
)
_UNSEEN = {"script", "style", "template", "noscript", "svg", "nav", "select", "iframe", "rt", "rp"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_WHITESPACE = re.compile(r"[ \t\n\r\f]+")
_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:).*?\n---\n", re.DOTALL)
# CommonMark sees no emphasis in **注意：**请, where a space would follow the stars in English.
_LEFT_OVER_BOLD = re.compile(r"\*\*([^\s*][^*]{0,200}(?<!\s))\*\*")
_WRAPPED_COLUMNS = 40
"""Nobody wraps text narrower than this, so a shorter line was ended on purpose."""


def read_html(html: str) -> Source:
    page = _Page()
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    etree.fromstring(html.encode(errors="replace") or b" ", parser)
    for problem in parser.error_log.filter_from_fatals():
        raise InputError(f"the HTML cannot be read past line {problem.line}: {problem.message}")
    return Source("\n".join(page.paragraphs), title=_collapse("".join(page.title)) or None)


def read_markdown(markdown: str) -> Source:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    blocks = parser.parse(_FRONT_MATTER.sub("", markdown))
    for block in blocks:
        for token in block.children or ():
            if token.type == "text":
                token.content = _LEFT_OVER_BOLD.sub(_unstar, token.content)
            elif token.type == "html_inline" and not _is_html_tag(token.content):
                token.type = "text"
        _keep_meant_breaks(block)
    return Source(read_html(parser.renderer.render(blocks, parser.options, {})).text)


def _unstar(match: re.Match[str]) -> str:
    return match[1] if any(map(is_wide, match[1])) else match[0]


def _is_html_tag(tag: str) -> bool:
    """Notes say <name> for a blank to fill in. Only what HTML defines is markup."""
    from lxml.html.defs import tags

    name = re.match(r"</?([\w-]+)", tag)
    return name is None or name[1].lower() in tags


def _keep_meant_breaks(block: Any) -> None:
    """Markdown joins a paragraph's lines, but many write it with one paragraph to a line."""
    breaks = [token for token in block.children or () if token.type.endswith("break")]
    lines = [line.strip() for line in block.content.split("\n")]
    if not breaks or len(breaks) != len(lines) - 1:  # Some break lies inside code or a link.
        return
    widths = [len(line) + sum(map(is_wide, line)) for line in lines]
    full = max(_WRAPPED_COLUMNS, 0.75 * max(widths))
    for token, (line, following), width in zip(breaks, pairwise(lines), widths, strict=False):
        wrapped = CLAUSE_END.search(line) or (width >= full and not SENTENCE_END.search(line))
        if not wrapped or LIST_ITEM.match(following):
            token.type = "hardbreak"


def _collapse(text: str) -> str:
    """Whitespace as a browser lays it out, but with no space where Chinese was wrapped."""
    text = text.strip()

    def space(match: re.Match[str]) -> str:
        return joint(text[match.start() - 1], text[match.end()]) if "\n" in match[0] else " "

    return _WHITESPACE.sub(space, text)


class _Page:
    """Collects paragraphs from the parser's events. A table's row is one paragraph."""

    def __init__(self) -> None:
        self.paragraphs: list[str] = []
        self.title: list[str] = []
        self._pieces: list[str] = []
        self._prefix = ""  # A list item's number, which waits for the item's text.
        self._numbers: list[int | None] = []  # The next number of each open list.
        self._unseen = 0  # The depth inside an element that shows no text.
        self._open = dict.fromkeys(("title", "pre", "td", "th"), 0)
        self._cell_break: bool | None = None  # In a cell: None until it has text.

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        hidden = "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", ""))
        if self._unseen or tag in _UNSEEN or (hidden and tag not in ("html", "body")):
            self._unseen += 1
            return
        self._boundary(tag, 1)
        if tag in ("ol", "ul"):
            first = attributes.get("start", "")
            number = int(first) if first.isdecimal() and len(first) < 10 else 1
            self._numbers.append(number if tag == "ol" else None)
        elif tag == "li" and self._numbers and self._numbers[-1] is not None:
            self._prefix = f"{self._numbers[-1]}. "
            self._numbers[-1] += 1

    def end(self, tag: str) -> None:
        if self._unseen:
            self._unseen -= 1
            return
        self._boundary(tag, -1)
        if tag in ("ol", "ul"):
            self._numbers.pop()
        elif tag == "li":
            self._prefix = ""

    def data(self, text: str) -> None:
        if self._unseen:
            return
        if self._open["title"]:
            self.title.append(text)
            return
        if text.strip():
            if self._cell_break:
                self._flush()
            self._cell_break = False
        elif self._cell_break is not False:
            return
        self._pieces.append(text)

    def close(self) -> None:
        self._flush()

    def _boundary(self, tag: str, step: int) -> None:
        if tag in ("td", "th"):
            self._pieces.append("\0")
            self._cell_break = None
        elif tag in ("p", "div", "br") and (self._open["td"] or self._open["th"]):
            # Word processors wrap each cell's text in a paragraph. Only a second one breaks.
            self._cell_break = None if self._cell_break is None else True
        elif _BLOCK.fullmatch(tag):
            self._flush()
        if tag in self._open:
            self._open[tag] += step

    def _flush(self) -> None:
        cells = "".join(self._pieces).split("\0")
        self._pieces.clear()
        if self._open["pre"]:
            text = " ".join(cells).strip("\n")
        else:
            text = " ".join(filter(None, map(_collapse, cells)))
        if text.strip():
            self.paragraphs.append(self._prefix + text)
            self._prefix = ""
