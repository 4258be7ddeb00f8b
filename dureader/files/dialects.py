"""Takes out the marks that documentation sites add to Markdown, and keeps the text they hold."""

import re

_FENCE = re.compile(r"(?:>\s?|[-*+]\s+|\d+[.)]\s+)*+(`{3,}+|~{3,}+)([^`]*+)")
_INDENTING = re.compile(r'(?:!!!|\?\?\?\+?)\s?[\w -]++(?:"(.*)")?|===\+?\s+"(.*)"')
"""MkDocs' admonitions and tabs, whose text is indented as if it were code."""
_CONTAINER = re.compile(r":{3,}+\s*+(?:\{[^{}]*+\}|[a-zA-Z][\w-]*+)?\s*+\[?(.*?)\]?")
_ONLY_A_MARK = re.compile(
    r"\[\[?_?toc_?\]\]?|\{\{[<%].*[>%]\}\}|\{%.*%\}|\{:.*\}|import\s.*\sfrom\s['\"].*",
    re.IGNORECASE,
)
_ALERT = re.compile(r"^((?:\s*+>)++\s*+)\[![a-zA-Z]+\][+-]?")
_ANCHOR = re.compile(r"(?<![`{])\{(?:\s?#|\s?\.(?=[a-z]))[^{}`]{1,200}\}(?=[\s#]*+$)")
_LOOKS = re.compile(r"(?:(?<=[)\]*\s])|^)\{:\s?[\w#.][^{}`]{1,200}\}(?!`)")
_TIGHT_HEADING = re.compile(r"^(#{2,6})(?=[^\s#][^#]*+$)")
_TERM = re.compile(r"^(\s*+):(?= {1,3}\S)")
"""Opens a term's definition, which reads like a list's item."""
_DEFINITION = re.compile(r"\[\^([\w-]{1,40})\]:|\[([^\]]{1,40})\]:(?=\s*+[^\x00-\x7f][^./#]*+$)")
"""A footnote or a line of Chinese, which CommonMark would take for a link's address and hide."""


def plain_markdown(markdown: str) -> str:
    lines: list[str] = []
    boxes: list[int] = []  # The indent of each open admonition's mark.
    fence = quoted = ""
    for line in markdown.split("\n"):
        words = line.strip()
        if boxes and words:
            body = line.lstrip(" \t")
            indent = len(line[: len(line) - len(body)].expandtabs(4))
            while boxes and not fence and indent < boxes[-1] + 4:
                boxes.pop()
                lines.append("")
            line = " " * (indent - 4 * len(boxes)) + body
        found = _FENCE.fullmatch(words)
        if fence:
            fence = "" if found and found[1].startswith(fence) and not found[2] else fence
        elif found:
            fence = found[1]
        elif words:
            # From each quotation the parser would look ahead through all the later ones.
            if words[0] == ">" and _quotes(line).count(">") > quoted.count(">"):
                lines.append(quoted)
            margin = line[: len(line) - len(line.lstrip(" \t"))]
            if box := _INDENTING.fullmatch(words):
                boxes.append(len(margin.expandtabs(4)) + 4 * len(boxes))
                line = f"\n{margin}{box[1] or box[2] or ''}\n"
            elif container := _CONTAINER.fullmatch(words):
                line = f"\n{margin}{container[1]}\n"
            elif _ONLY_A_MARK.fullmatch(words):
                line = ""
            elif note := _DEFINITION.match(words):
                line = f"\n{margin}\\[{note[1] or note[2]}\\] {words[note.end() :]}"
            else:
                line = _without_marks(line)
        lines.append(line)
        quoted = _quotes(line)
    return "\n".join(lines)


def _quotes(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t>"))]


def _without_marks(line: str) -> str:
    if "{" in line:
        line = _LOOKS.sub("", _ANCHOR.sub("", line))
    if line.lstrip()[:1] in (">", "#", ":"):
        line = _TERM.sub(r"\1-", _TIGHT_HEADING.sub(r"\1 ", _ALERT.sub(r"\1", line)))
    return line
