"""What a font's name says of its text."""

import re

_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|(?<!uni)code|typewriter|cmtt|sftt", re.IGNORECASE
)
# Chinese documents set headings in a Hei face where Western ones use bold.
_HEAVY = re.compile(r"bold|black|heavy|demi(?!light)|simhei|黑体|黑體|cmbx|-medi$", re.IGNORECASE)


def is_monospaced(name: str) -> bool:
    return bool(_MONOSPACED.search(name))


def is_heavy(name: str) -> bool:
    return bool(_HEAVY.search(name))
