"""Markdown, by way of HTML."""

import html
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lxml.html.defs import tags as _HTML_TAGS
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.dialects import add_dialects
from dureader.files.html import UNSEEN, VOID, read_html
from dureader.files.limits import Limits
from dureader.files.lines import is_wide, wraps
from dureader.files.structure import FRONT_MATTER
from dureader.text import clean

_LONGEST_FRONT_MATTER = 20_000
_NESTING = 100
"""Past its limit the parser drops text without a word. A list takes two levels."""
# CommonMark sees no emphasis in **注意：**请, where a space would follow the stars in English.
_LEFT_OVER_BOLD = re.compile(r"(?!(?<=\d)..\d)\*\*([^\s*][^*]{0,200}(?<!\s))\*\*(?!(?<=\d..)\d)")
_LEFT_OVER_STRUCK = re.compile(r"(?<!~)~~([^\s~][^~]{0,200}(?<!\s))~~(?!~)")
_KEYS = re.compile(r'(?<![\w+])\+\+((?:[a-z0-9-]+|"[^"]+")(?:\+[a-z0-9-]+){0,3})\+\+', re.ASCII)
_HOLDS_MARKDOWN = re.compile(r"\smarkdown(?:=|>)")
_JSON_SCALAR = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{0,8}[1-9])?")
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*+)")
_SWALLOWING = UNSEEN | {"title", "textarea", "xmp", "plaintext"}
"""Left open, these hide the rest of the file or show it raw."""
_OPEN_ENDED = re.compile(r"<(?:script|style|textarea|title|iframe|pre)\b|<[!?]", re.IGNORECASE)
_ENDED = re.compile(
    rf"{clean.UNSEEN}|<(script|style|textarea|iframe|pre)\b(?:[^<]++|<(?!/?\1\b))*+</\1",
    re.IGNORECASE,
)


def read_markdown(markdown: str, limits: Limits) -> Document:
    marks = sum(map(markdown.count, "*_`[]<>&\\~!"))
    limits.check_text(len(markdown) // 4, markdown.count("\n") // 2 + marks // 4)
    fields, notes = {}, []
    if front := FRONT_MATTER.match(markdown):
        markdown = markdown[front.end() :]
        try:
            fields = _fields(front["fields"])
        except InputError as error:
            notes.append(str(error))
    parser = _parser(limits)
    blocks = parser.parse(markdown)
    for block in blocks:
        if block.type == "html_block":
            block.content = _without_open_ends(block.content)
            if _HOLDS_MARKDOWN.search(block.content):
                block.content = parser.renderInline(block.content)
        elif block.children:
            _show_tags_in_prose(block.children)
            _keep_meant_breaks(block)
    document = read_html(parser.renderer.render(blocks, parser.options, {}), limits, menus=False)
    title = fields.get("title")
    title = str(title).strip() if isinstance(title, str | int | float) else None
    return replace(document, title=title or None, fields=fields, notes=(*notes, *document.notes))


def _fields(front_matter: str) -> dict[str, Any]:
    """As JSON values. Dates stay as written, and so do 007, 1.10 and no."""
    import yaml

    class Loader(yaml.BaseLoader):
        def compose_node(self, parent: Any, index: Any) -> Any:
            if self.check_event(yaml.AliasEvent):  # A few of them can stand for gigabytes.
                raise yaml.YAMLError("aliases are not supported")
            return super().compose_node(parent, index)

        def construct_scalar(self, node: Any) -> Any:
            plain = node.style is None and _JSON_SCALAR.fullmatch(node.value)
            return json.loads(node.value) if plain else node.value

    if len(front_matter) > _LONGEST_FRONT_MATTER:
        raise InputError(f"front matter of over {_LONGEST_FRONT_MATTER:,} characters")
    try:
        fields = yaml.load(front_matter, Loader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        cause = getattr(error, "problem", None) or error
        raise InputError(f"front matter that is not readable YAML ({cause})") from error
    return {str(key): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def _parser(limits: Limits) -> MarkdownIt:
    def guard(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        limits.check_text(blocks=len(state.tokens) // 5)
        if state.level >= _NESTING - 2:
            raise InputError(f"its lists or quotations nest over {_NESTING // 2 - 1} deep")
        return False

    def ended_html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        at = state.bMarks[start] + state.tShift[start]
        if _OPEN_ENDED.match(state.src, at) and not _ENDED.match(state.src, at):
            return False
        return html_block(state, start, end, silent)

    parser = MarkdownIt("commonmark", {"maxNesting": _NESTING}).enable(["table", "strikethrough"])
    add_dialects(parser)
    parser.block.ruler.before("table", "guard", guard)
    parser.block.ruler.before("table", "quote_end", _ends_quote, {"alt": ["blockquote"]})
    parser.block.ruler.at(
        "html_block", ended_html, {"alt": ["paragraph", "reference", "blockquote"]}
    )
    parser.add_render_rule("text", lambda _, tokens, at, *rest: _text(tokens[at].content))
    return parser


def _ends_quote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Ends a quotation at an unmarked line that comes before another quotation.

    The parser would otherwise look ahead from each quotation through all the later ones.
    """
    following = state.bMarks[line + 1] + state.tShift[line + 1]
    return silent and line + 1 < end and state.src.startswith(">", following)


def _text(text: str) -> str:
    text = _LEFT_OVER_BOLD.sub(_embolden, html.escape(text, quote=False))
    return _KEYS.sub(r"\1", _LEFT_OVER_STRUCK.sub(r"<s>\1</s>", text))


def _embolden(match: re.Match[str]) -> str:
    return f"<b>{match[1]}</b>" if any(map(is_wide, match[1])) else match[0]


def _without_open_ends(block: str) -> str:
    """Raw HTML in which nothing that is left open can swallow the blocks after it."""
    closed = {tag[2].lower(): tag.start() for tag in _TAG.finditer(block) if tag[1]}
    closed["!--"], closed["?"], last = map(block.rfind, ("-->", "?>", ">"))

    def escaped(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        swallows = name in _SWALLOWING or name in ("!--", "?")
        left_open = tag.start() > last or (swallows and closed.get(name, -1) < tag.start())
        return "&lt;" + tag[1] if left_open else tag[0]

    return re.sub(r"<(!--|\?|[a-zA-Z][\w-]*+)", escaped, block)


def _show_tags_in_prose(tokens: Sequence[Token]) -> None:
    """Notes say <name> for a blank to fill in, and <title> to speak of it."""
    tags = [
        (token, tag)
        for token in tokens
        if token.type == "html_inline" and (tag := _TAG.match(token.content))
    ]
    closed = {tag[2].lower() for _, tag in tags if tag[1]}
    dressed = {tag[2].lower() for token, tag in tags if "=" in token.content}
    for token, tag in tags:
        name = tag[2].lower()
        if name in _SWALLOWING:
            is_markup = name in closed and (name in dressed or name in ("rt", "rp"))
        else:
            is_known = name in _HTML_TAGS or name in VOID or "math" in closed
            is_markup = is_known and (name in closed or name in dressed or name in VOID)
            is_markup |= name in ("p", "li")
        if not is_markup:
            token.type = "text"


def _keep_meant_breaks(block: Token) -> None:
    """Markdown joins a paragraph's lines, but many write it with one paragraph to a line."""
    breaks = [token for token in block.children or () if token.type.endswith("break")]
    lines = [line.strip() for line in block.content.split("\n")]
    if breaks and len(breaks) == len(lines) - 1:  # Or else some break lies inside code or a link.
        for token, wrapped in zip(breaks, wraps(lines), strict=True):
            if not wrapped:
                token.type = "hardbreak"
