"""What a font's name says of its text."""

import re

_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|(?<!uni)code|typewriter|cmtt|sftt", re.IGNORECASE
)
# Chinese documents set headings in a Hei face where Western ones use bold.
_HEAVY = re.compile(r"bold|black|heavy|demi(?!light)|simhei|黑体|黑體|cmbx|-medi$", re.IGNORECASE)

SYMBOLS = {
    0xF000 + code: character
    for code, character in [
        *zip(range(0x20, 0x40), " !∀#∃%&∋()*+,−./0123456789:;<=>?", strict=True),
        *zip(b"DFWabdmp", "ΔΦΩαβδμπ", strict=True),
        *zip(b"\xa3\xae\xb0\xb1\xb3\xb4\xb8\xb9\xbb", "≤→°±≥×÷≠≈", strict=True),
        *zip(b"\x6c\x6e\x75\x9f\xa7\xb7\xd8\xa8\xfb\xfc\xfe", "●■◆•▪•➢□✗✓☑", strict=True),
    ]
}
"""The usual signs of the fonts Symbol and Wingdings, which Office stores under private codes."""


def is_monospaced(name: str) -> bool:
    return bool(_MONOSPACED.search(name))


def is_heavy(name: str) -> bool:
    return bool(_HEAVY.search(name))
