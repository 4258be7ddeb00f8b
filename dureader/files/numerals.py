"""Spells the numbers that a list shows but its file does not store."""

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def spell(number: int, first: str) -> str:
    """`number` in the series that starts with `first`: 1, a, A, i, I or 一."""
    if first == "1" or not 0 < number < 4000:
        return str(number)
    if first == "一":
        return _chinese(number)
    letters = _roman(number) if first in "iI" else _letters(number)
    return letters.upper() if first.isupper() else letters


def _letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (_letters(before) if before else "") + chr(ord("a") + last)


def _roman(number: int) -> str:
    letters = ""
    for symbol, value in _ROMAN.items():
        times, number = divmod(number, value)
        letters += symbol * times
    return letters


def _chinese(number: int) -> str:
    places = zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
    words = "".join("零一二三四五六七八九"[int(n)] + unit * (n != "0") for n, unit in places)
    words = words.strip("零").replace("零零", "零")
    return words[1:] if 10 <= number < 20 else words
