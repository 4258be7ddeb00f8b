"""What the formats share about lines that were wrapped to fit a width."""

import re
import unicodedata

SENTENCE_END = re.compile(r"[。！？!?…；;：:.][”’」』）)\"'】]{0,3}$")
CLAUSE_END = re.compile(r"[，、,（(《“「]$")
LIST_ITEM = re.compile(
    r"[•●○■◆▪◦·\uf0a7\uf0b7①-⑳]|[-*] |\d{1,2}(?:[.．](?!\d)|[、)）])"
    r"|[(（][\d一二三四五六七八九十]{1,3}[)）]"
    r"|[一二三四五六七八九十]{1,3}、|第[\d一二三四五六七八九十百]{1,5}[章节条步][\s，,：:]"
)


def is_wide(character: str) -> bool:
    """Whether the character belongs to writing that puts no spaces between words."""
    return unicodedata.east_asian_width(character) in "WF" or character in "“”‘’…—"


def joint(before: str, after: str) -> str:
    """What a line break replaced between these two characters: a space, or nothing."""
    return "" if is_wide(before) or is_wide(after) or before == "-" else " "
