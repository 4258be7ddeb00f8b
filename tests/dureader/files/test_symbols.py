import pytest

from dureader.files.symbols import as_drawn


@pytest.mark.parametrize(
    ("stored", "font", "shown"),
    [
        ("£自提 R快递", "Wingdings 2", "□自提 ☑快递"),
        ("\uf052", "BCDEEE+Wingdings2", "☑"),
        ("þ\uf0a8", "Wingdings-Regular", "☑□"),
        ("5 m", "SymbolMT", "5 μ"),
        ("\uf0b3\uf0fe", None, "≥☑"),
        ("R5 m", "Segoe UI Symbol", "R5 m"),
        ("R5 m", "SegoeUISymbol", "R5 m"),
        ("£5", "宋体", "£5"),
    ],
)
def test_a_symbol_font_reads_as_it_is_drawn(stored, font, shown):
    assert as_drawn(stored, font) == shown
