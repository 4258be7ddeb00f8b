"""Removes markup, struck-out text and odd characters, and folds a character's variants."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

# Only the tags of pasted pages are markup. Any other <word> is content, as in a page about code.
BLOCK_TAGS = (
    "p|br|div|li|ol|ul|tr|table|tbody|thead|tfoot|caption|h[1-6]|blockquote|pre|hr|d[dlt]|center"
    "|section|article|aside|header|footer|main|nav|figure|figcaption|details|summary|html|body"
)
_INLINE_TAGS = (
    "img|iframe|strong|em|span|font|a|b|i|u|sub|sup|td|th|code|embed|col|colgroup|small|mark|kbd"
)
# Attributes need a value here, or the "a<b and c>d" of a sum would pass for a tag.
ATTRIBUTES = r"(?:\s[^<>=]{1,200}=[^<>]{0,4000})?\s{0,8}/?"
# Each gives up at the next opening, so that many unclosed ones cost no more than one.
UNSEEN = r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->|<!doctype\s[^<>]{1,200}>|" + "|".join(
    rf"<{tag}{ATTRIBUTES}>(?:[^<]++|<(?!/?{tag}\b))*+</{tag}\s{{0,8}}>"
    for tag in ("script", "style", "head")
)
# Colours, links and the like, as in a log that was saved from a terminal.
_TERMINAL = r"(?:\x1b\[|\x9b)[0-?]{0,64}[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"
JOINER = "\u2060"
STRUCK = re.compile(
    rf"(?:{JOINER}|(?<![^\s：:，,、（(>])"
    r"|(?<![\d~])(?=~~[¥￥$]?[\d零一二两三四五六七八九十][\d.,]*+\w{0,8}%?~~))"
    r"~~(?!\s)[^~\n]++(?<!\s)~~(?!~)"
)
"""Struck-out text. People also type ~~ as an ornament (好的~~谢谢~~) and in ranges (3~~5), so
after a word the marks count only around a figure, or after the invisible `JOINER`."""
_DELETED = "|".join(
    rf"<{tag}{ATTRIBUTES}>(?:[^<]++|<(?!/?{tag}\b))*+</{tag}>" for tag in ("del", "s", "strike")
)
_NOISE = re.compile(
    r"(?=[~<&\x00-\x09\x0b-\x1f\x7f-\xad\u1680\u2000-\u2060\u3000\ud800-\udfff\ufeff])(?:"
    # Without its tags, 10<sup>6</sup> would be 106.
    rf"(?P<power>(?<=\d)<sup{ATTRIBUTES}>(?=[-+−]?\d|<a\s))"
    rf"|(?P<apart>(?<=\d)(?:</su[bp]>|<sub>)(?=\d)|</t[dh]>(?=<t[dh]))|"
    rf"(?P<line></?(?:{BLOCK_TAGS}){ATTRIBUTES}>|\r\n?|[\v\f\x85\u2028\u2029])"
    rf"|(?P<nothing>{UNSEEN}|{_TERMINAL}|{STRUCK.pattern}|{_DELETED}"
    rf"|</?(?:{_INLINE_TAGS}){ATTRIBUTES}>"
    r"|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200c\u200e\u200f\u2060\ufeff])"
    r"|(?P<entity>&(?:amp;)?(?:[a-z][a-z0-9]{1,30}|#[0-9]{1,7}|#x[0-9a-f]{1,6});)"
    r"|(?P<space>[\t\xa0\u1680\u2000-\u200a\u202f\u205f\u3000])"
    r"|(?P<surrogate>[\ud800-\udfff]))",
    re.IGNORECASE,
)
_REPLACEMENTS = {"line": "\n", "nothing": "", "space": " ", "surrogate": "\ufffd"}
_REPLACEMENTS |= {"power": "^", "apart": " "}
_LIST_TAG = re.compile(rf"<(?P<name>/?[ou]l|li){ATTRIBUTES}>", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"\s(?:start|value)=[\"']?(\d{1,6})", re.IGNORECASE)
_TAGS = re.compile(rf"(?:\s++|<(?:p|div){ATTRIBUTES}>){{0,20}}", re.IGNORECASE)
_LONGEST_LIST = 20_000
_SMALL_DIGITS = re.compile("[⁰¹²³⁴-⁹⁺⁻₀-₉]+")
# Simplified radicals, which PDFs name in place of the ideograph and NFKC leaves as they are.
RADICALS = str.maketrans(
    "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
    "母民虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
)


@dataclass(frozen=True)
class Cleaned:
    """Character `i` of `text` came from `original[starts[i]:ends[i]]`."""

    text: str
    starts: np.ndarray
    ends: np.ndarray


def clean(original: str) -> Cleaned:
    pieces = []
    starts = np.arange(len(original), dtype=np.int32)
    ends = starts + 1
    kept = np.ones(len(original), dtype=bool)
    position = 0
    for match in _NOISE.finditer(original):
        replacement = _replace(match)
        if replacement == match.group():
            continue
        start, end = match.span()
        pieces += [original[position:start], replacement]
        starts[start:end], ends[start:end] = start, end
        kept[start + len(replacement) : end] = False
        position = end
    pieces.append(original[position:])
    return Cleaned("".join(pieces), starts[kept], ends[kept])


def display(original: str) -> str:
    """The text as people should see it: no markup, nothing struck out, and no empty lines."""
    lines = (line.strip() for line in _NOISE.sub(_replace, original).split("\n"))
    return "\n".join(line for line in lines if line)


def excerpt(original: str, start: int, end: int) -> str:
    """`display` of a slice of the text, in which the items of an HTML `<ol>` have their numbers.

    >>> excerpt("<ol><li>加水</li><li>通电</li></ol>", 19, 21)
    '2. 通电'
    """
    pieces, at = [], start
    numbers: list[int | None] = []  # The next number of each open list. None for bullets.
    for tag in _LIST_TAG.finditer(original, max(start - _LONGEST_LIST, 0), end):
        given = int(found[1]) if (found := _LIST_NUMBER.search(tag[0])) else None
        name = tag["name"].lower()
        if name in ("/ol", "/ul"):
            del numbers[-1:]
        elif name != "li":
            is_plain = name == "ol" and not re.search("reversed|type", tag[0], re.IGNORECASE)
            numbers.append((given or 1) if is_plain else None)
        elif numbers and (number := numbers[-1] and (given or numbers[-1])):
            numbers[-1] = number + 1
            words = tags.end() if (tags := _TAGS.match(original, tag.end())) else tag.end()
            if at <= words < end:
                pieces += [original[at:words], f"{number}. "]
                at = words
    return display("".join([*pieces, original[at:end]]))


def fold(text: str) -> str:
    """Lower case, half-width and Simplified forms, one character for each, so offsets hold.

    Raised and lowered digits become plain only after a letter: m² is m2, but 10⁶ is not 106.
    """
    folded = text.translate(_FOLDED)
    if folded == text or not _SMALL_DIGITS.search(text):
        return folded
    characters = list(folded)
    for small in _SMALL_DIGITS.finditer(text):
        start, end = small.span()
        if not "a" <= folded[start - 1 : start] <= "z" or text[end : end + 1].isdecimal():
            characters[start:end] = small[0]
    return "".join(characters)


def _replace(match: re.Match[str]) -> str:
    if match.lastgroup != "entity":
        return _REPLACEMENTS[str(match.lastgroup)]
    decoded = html.unescape(html.unescape(match.group()))  # Forums often escape twice.
    if decoded.endswith(";") and len(decoded) > 1:  # Not an entity, though it may start like one.
        return match.group()
    return _NOISE.sub(_replace, decoded)


@cache
def _simplified() -> dict[str, str]:
    """A table of our own, because OpenCC's changes from one release to the next."""
    lines = Path(__file__).with_name("simplified.txt").read_text(encoding="utf-8").splitlines()
    return {pair[0]: pair[1] for line in lines if line[0] != "#" for pair in line.split()}


class _FoldTable(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)
        folded = unicodedata.normalize("NFKC", character.translate(RADICALS)).lower()
        folded = _simplified().get(folded, folded)
        self[code] = folded if len(folded) == 1 else character
        return self[code]


_FOLDED = _FoldTable()
