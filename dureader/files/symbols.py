"""The signs that symbol fonts draw, such as ticks, in place of the letters that a file stores."""

import re
from functools import lru_cache
from string import ascii_letters

_PRIVATE = 0xF000
"""Office and PDFs store a symbol's code either as it is, or added to this."""


def _signs(*series: tuple[bytes | range, str]) -> dict[int, str]:
    return {code: sign for codes, signs in series for code, sign in zip(codes, signs, strict=True)}


_SYMBOL = _signs(
    (range(0x20, 0x40), " !∀#∃%&∋()*+,−./0123456789:;<=>?"),
    (ascii_letters.encode(), "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"),
    (b"[]{|}~\xa2\xa3\xa5\xac\xad\xae\xaf\xb0\xb1\xb2\xb3", "[]{|}~′≤∞←↑→↓°±″≥"),
    (b"\xb4\xb7\xb8\xb9\xbb\xc6\xd6\xd7\xe5", "×•÷≠≈∅√·∑"),
)
_WINGDINGS = _signs(
    (b" \x6f\x70\x71\x72\xa8\x78\xfd\xfe\xfb\xfc", " □□□□□☒☒☑✗✓"),
    (b"\x6c\x6d\x6e\x75\x76\x9f\xa1\xa4\xa7\xab\xd8\xdf\xe0\xe8", "●○■◆◆•○◉▪★➢←→→"),
    (range(0x81, 0x8B), "①②③④⑤⑥⑦⑧⑨⑩"),
    (range(0x8C, 0x96), "①②③④⑤⑥⑦⑧⑨⑩"),
)
_WINGDINGS_2 = _signs(
    (b" \x2a\xa3\xa4\xa5\xa6\x51\x53\x54\x52\x4f\x50", " □□□□□☒☒☒☑✗✓"),
    (b"\x97\x98\x99\x9a\x9c\xa1\xa2", "•●○○◉■■"),
    (range(0x6A, 0x74), "①②③④⑤⑥⑦⑧⑨⑩"),
    (range(0x75, 0x7F), "①②③④⑤⑥⑦⑧⑨⑩"),
)
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings2": _WINGDINGS_2,
    "wingdings3": {},
    "webdings": _signs((b" \x61\x63\x67\x72", " ✓□■✗")),
}
_FONT = re.compile(r"wingdings[ _-]?[23]?|webdings|(?<![a-z ])symbol(?=mt|\b)")
_LIKELIEST = _WINGDINGS | _SYMBOL | {code: _WINGDINGS[code] for code in b"\x6c\x6e\x6f\x75"}
"""For a private code whose font is not named."""


def as_drawn(text: str, font: str | None) -> str:
    """`text` as `font` shows it: "R" in Wingdings 2 is ☑, and "m" in Symbol is μ."""
    return text.translate(_table(font or ""))


@lru_cache(maxsize=256)
def _table(font: str) -> dict[int, str]:
    found = _FONT.search(font.lower())
    signs = _FONTS[re.sub("[ _-]", "", found[0])] if found else {}
    return signs | {
        _PRIVATE + code: sign for code, sign in (signs if found else _LIKELIEST).items()
    }
