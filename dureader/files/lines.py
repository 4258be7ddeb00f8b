"""What the formats share about lines that were wrapped to fit a width."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from dureader.text.clean import JOINER

SENTENCE_END = re.compile(r"[。！？!?…；;：:.][”’」』）)\"'】]{0,3}$")
CLAUSE_END = re.compile(r"[，、,（(《“「]$")
LIST_ITEM = re.compile(
    r"[•●○■◆▪◦·\uf0a7\uf0b7①-⑳]|[-*] |\d{1,2}(?:[.．](?!\d)|[、)）])"
    r"|[(（][\d一二三四五六七八九十]{1,3}[)）]"
    r"|[一二三四五六七八九十]{1,3}、|第[\d一二三四五六七八九十百千零]{1,7}[章节条步][\s，,：:]"
)
_NAMED_VALUE = re.compile(r"\w{1,5}：|[QA]\d{0,3}:|\d{1,3}(?:\.\d{1,3}){1,4}\s")
# Nobody wraps text outside these widths, so any other line was ended on purpose.
_NARROWEST_WRAP, _WIDEST_WRAP = 40, 200


def is_wide(character: str) -> bool:
    """Whether the character belongs to writing that puts no spaces between words."""
    return unicodedata.east_asian_width(character) in "WF" or character in "“”‘’…—"


def joint(before: str, after: str) -> str:
    """What a line break replaced between these two characters: a space, or nothing visible."""
    if after == "~" and is_wide(before):  # Struck-out text may start there.
        return JOINER
    return "" if is_wide(before) or is_wide(after) or before == "-" else " "


def width(line: str) -> int:
    """About how many columns it fills: one for ASCII, and two for a Chinese character."""
    return (len(line) + len(line.encode(errors="replace"))) // 2


def wraps(lines: Sequence[str]) -> list[bool]:
    """For each of these neighbouring lines but the last, whether its sentence goes on."""
    widths = [width(line) for line in lines]
    margin = max((one for one in widths if one <= _WIDEST_WRAP), default=0)
    full = max(_NARROWEST_WRAP, 0.75 * margin)
    return [
        bool(
            CLAUSE_END.match(line[-1:])
            or (full <= columns <= margin and not SENTENCE_END.search(line[-4:]))
        )
        and not (LIST_ITEM.match(following) or _NAMED_VALUE.match(following))
        for (line, following), columns in zip(pairwise(lines), widths, strict=False)
    ]
