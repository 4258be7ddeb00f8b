"""Teaches the Markdown parser the marks of documentation sites, so that only their text is left.

mdit-py-plugins reads admonitions, definitions, footnotes and task lists. The rules here cover what
it has no plugin for: tabs, template tags, and attributes as MkDocs and Jekyll write them.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

_MARKED_LINE = re.compile(
    r'===\+?\s+"(?P<tab>.*)"'
    r"|(?P<hashes>#{2,6})(?P<heading>[^\s#][^#]*+)"
    r"|:{3,}+\s*+(?:\{[^{}]*+\}|[a-z][\w-]*+)?\s*+\[?(?P<container>.*?)\]?"
    r"|\[!\w+\][+-]?(?P<alert>(?![(\[]).*)"
    # CommonMark would take this line of Chinese for a link's address, and hide it.
    r"|(?P<term>\[[^\]^]{1,40}\]):(?P<remark>\s*+[^\x00-\x7f][^./#]*+)"
    r"|\[\[?_?toc_?\]\]?|\{\{[<%].*[>%]\}\}|\{%.*%\}|import\s.*\sfrom\s['\"].*",
    re.IGNORECASE | re.ASCII,
)
_ATTRIBUTE = r"(?:[#.][^\s{}`]++|[\w-]++=(?:\"[^\"{}]*+\"|'[^'{}]*+'|[^\s{}`]++))"
_ATTRIBUTES = re.compile(
    r"(?:(?<=[)\]*\s`])|^)\{:\s?[\w#.][^{}`]{1,200}\}"
    r"|(?<!\{)\{\s?(?:#|\.(?=[a-z]))[^{}`]{1,200}\}(?=[^\S\n]*+(?:\n|$))"
)
_AFTER_ELEMENT = re.compile(rf"\{{\s*+(?:{_ATTRIBUTE}[\s,]*+){{1,20}}\}}")
_NOTE_MARK = re.compile(r"\[\^([\w-]{1,40})\]")
_TIMES = re.compile(
    r"(?<=\d)\*++(?=\d)|(?<=[0-9A-Za-z)])\*(?=[0-9A-Za-z(])"
    r"|(?<=\w)\*(?=\d)(?![^*\s]{1,20}\*(?![0-9A-Za-z]))"
)
"""The stars of 60*40*25, 2米*3米 and 138****0000. As emphasis they would vanish."""


def add_dialects(parser: MarkdownIt) -> None:
    parser.use(admon_plugin).use(deflist_plugin).use(tasklists_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    ends = ["paragraph", "reference", "list"]
    parser.block.ruler.after("code", "marked_line", _marked_line, {"alt": ends})
    parser.inline.ruler.before("emphasis", "times", _times)
    parser.inline.ruler.push("attributes", _attributes)
    parser.core.ruler.after("block", "labels", _labels)
    parser.inline.ruler.at("footnote_ref", _note_mark)
    for name in ("footnote_reference_open", "footnote_reference_close"):
        parser.add_render_rule(name, lambda *_: "")


def _marked_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that is a site's mark gives only the words that it holds."""
    line = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
    if state.is_code_block(start) or not (found := _MARKED_LINE.fullmatch(line.rstrip())):
        return False
    if silent:
        return True
    tag = f"h{len(found['hashes'])}" if found["hashes"] else "p"
    words = "".join(filter(None, found.groups())).removeprefix(found["hashes"] or "")
    state.push("marked_line_open", tag, 1)
    inline = state.push("inline", "", 0)
    inline.content, inline.children = words.strip(), []
    state.line = start + 1
    state.push("marked_line_close", tag, -1)
    if found["tab"] is not None:  # Its text is indented as if it were code.
        indent, state.blkIndent = state.blkIndent, state.sCount[start] + 4
        state.push("tab_open", "div", 1)
        state.md.block.tokenize(state, start + 1, end)
        state.push("tab_close", "div", -1)
        state.blkIndent = indent
    return True


def _times(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "*" or not (found := _TIMES.match(state.src, state.pos)):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _attributes(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "{":
        return False
    found = _ATTRIBUTES.match(state.src, state.pos, state.posMax)
    if (
        not found
        and state.tokens
        and state.tokens[-1].type in ("image", "link_close", "code_inline")
    ):
        follows = not state.pending or (state.pending == " " and state.tokens[-1].type == "image")
        found = _AFTER_ELEMENT.match(state.src, state.pos, state.posMax) if follows else None
    if found:
        state.pos = found.end()
    return bool(found)


def _labels(state: StateCore) -> None:
    """A footnote starts with its mark, and an admonition's kind is no title."""
    for at, token in enumerate(state.tokens[:-2]):
        inline = state.tokens[at + 2]
        if token.type == "footnote_reference_open" and inline.type == "inline":
            inline.content = f"\\[{token.meta['label']}\\] {inline.content}"
        elif token.type == "admonition_open" and re.fullmatch(r"\s*[a-zA-Z -]+", token.info):
            if len(token.info.split()) == 1 or "inline" in token.info:
                inline.content = ""
        elif token.type == "admonition_open" and '"' in token.info:
            inline.content = inline.content.strip('" ')
        elif token.type == "dt_open":  # In bold, a term could be taken for a heading.
            token.tag = inline.tag = "p"


def _note_mark(state: StateInline, silent: bool) -> bool:
    """Writes [^1] as [1]. The plugin's own rule reads to the paragraph's end from every [^."""
    if not (found := _NOTE_MARK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += f"[{found[1]}]"
    state.pos = found.end()
    return True
