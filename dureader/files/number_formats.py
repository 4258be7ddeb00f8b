"""Shows a spreadsheet's number as its format does: 15%, ¥1,200.00, 007 or 2024年3月5日.

Formats that depend on the reader's region are shown as in mainland China.
"""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne

EPOCHS = datetime(1899, 12, 30), datetime(1904, 1, 1)
REGIONAL = {
    5: '"¥"#,##0',
    6: '"¥"#,##0',
    7: '"¥"#,##0.00',
    8: '"¥"#,##0.00',
    14: "yyyy/m/d",
    22: "yyyy/m/d h:mm",
    30: "yyyy/m/d",
    **dict.fromkeys((27, 36, 50, 52, 57), "yyyy年m月"),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), "m月d日"),
    31: "yyyy年m月d日",
    32: "h时mm分",
    33: "h时mm分ss秒",
    **dict.fromkeys((34, 55), "上午/下午h时mm分"),
    **dict.fromkeys((35, 56), "上午/下午h时mm分ss秒"),
    42: '"¥"#,##0',
    44: '"¥"#,##0.00',
}
"""By their numbers, the built-in formats whose codes a file does not store."""

_TOKEN = re.compile(
    r'"[^"]*"|[\\!_*].|\[[^\]]*\]|general|g/通用格式|am/pm|上午/下午|e[+-]|y+|m+|d+|h+|s+|a{3,4}|.',
    re.IGNORECASE | re.DOTALL,
)
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+|a{3,4}|\[(?:h+|m+|s+)\]")
_CONDITION = re.compile(r"\[([<>=]{1,2})(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_DIGITS, _GENERAL = ("0", "#", "?"), ("general", "g/通用格式", "@")
_EXACT = Context(prec=2000, rounding=ROUND_HALF_UP)
_LONGEST_CODE = 255

_Tokens = tuple[str, ...]


def shown(value: float, code: str, epoch: datetime = EPOCHS[0]) -> str:
    """A number that its format cannot show is given plainly."""
    tokens, signed = _section(value, _sections(code[:_LONGEST_CODE]))
    try:
        if any(_DATE_PART.fullmatch(token.lower()) for token in tokens):
            return _date(value, tokens, epoch)
        return ("-" * (signed and value < 0) + _number(abs(value), tokens)).strip()
    except (ArithmeticError, ValueError):
        return f"{value:.15g}"


@lru_cache(maxsize=256)
def _sections(code: str) -> list[_Tokens]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [tuple(section) for section in sections[:3] if "@" not in section] or [("@",)]


def _section(value: float, sections: list[_Tokens]) -> tuple[_Tokens, bool]:
    """The part of a format that applies, and whether the sign is still to be written."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, one)), None) for one in sections]
    if any(conditions):
        for section, test in zip(sections, conditions, strict=True):
            if not test or _COMPARISONS.get(test[1], eq)(value, float(test[2])):
                return section, "-" not in map(_literal, section)
        return ("@",), True
    if value < 0 and len(sections) > 1:
        # Red alone, which text cannot show, must not turn a loss into a gain.
        return sections[1], not {"-", "("} & set("".join(map(_literal, sections[1])))
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":
        return ""
    return token[1:] if token[0] in "\\!" else token.strip('"')


def _number(value: float, tokens: _Tokens) -> str:
    places = [n for n, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(f"{value:.15g}" if t.lower() in _GENERAL else _literal(t) for t in tokens)
    first, stop = places[0] - (tokens[places[0] - 1 : places[0]] == (".",)), places[-1] + 1
    thousands = 0
    while tokens[stop + thousands : stop + thousands + 1] == (",",):
        thousands += 1
    body = tokens[first:stop]
    exact = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%") - 3 * thousands)
    before, after = ("".join(map(_literal, part)) for part in (tokens[:first], tokens[stop:]))
    if "/" in body:
        return before + _fraction(exact, len(body) - body.index("/") - 1)
    if after.startswith("/"):  # A fixed denominator.
        raise ValueError(after)
    if exponent := [n for n, token in enumerate(body) if token.lower() in ("e+", "e-")]:
        decimals = exponent[0] - body.index(".") - 1 if "." in body else 0
        return f"{before}{float(exact):.{decimals}E}{after}"
    return before + _fixed(exact, body) + after[thousands:]


def _fixed(exact: Decimal, body: _Tokens) -> str:
    point = body.index(".") if "." in body else len(body)
    left, right = body[:point], [token for token in body[point:] if token in _DIGITS]
    rounded = exact.quantize(Decimal(1).scaleb(-len(right)), context=_EXACT)
    whole, _, decimals = f"{rounded:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(right.count("0"), "0")
    whole = whole.lstrip("0").zfill(left.count("0"))
    if "," in left:
        whole = whole and f"{int(whole):,}"
    else:  # From the right, around any dashes of a telephone number.
        digits, written = list(whole), []
        for token in reversed(left):
            written.append(_literal(token) if token not in _DIGITS else "".join(digits[-1:]))
            del digits[len(digits) - (token in _DIGITS) :]
        whole = "".join([*digits, *reversed(written)])
    return f"{whole or 0}.{decimals}" if decimals else whole


def _fraction(exact: Decimal, digits: int) -> str:
    whole, rest = divmod(Fraction(exact).limit_denominator(10 ** min(digits, 9) - 1 or 1), 1)
    return " ".join(str(part) for part in (whole, rest) if part) or "0"


def _date(value: float, tokens: _Tokens, epoch: datetime) -> str:
    if value < 0:
        raise ValueError(value)
    seconds = round(value * 86400)
    # Spreadsheets count a 29 February 1900 that never was.
    moment = epoch + timedelta(days=epoch == EPOCHS[0] and value < 60, seconds=seconds)
    codes = [token.lower() for token in tokens]
    halves, later = "am/pm" in codes or "上午/下午" in codes, moment.hour >= 12
    words = {"am/pm": "PM" if later else "AM", "上午/下午": "下午" if later else "上午"}
    day = "一二三四五六日"[moment.weekday()]
    words |= {"aaa": day, "aaaa": f"星期{day}", "ddd": f"{moment:%a}", "dddd": f"{moment:%A}"}
    words |= {"mmm": f"{moment:%b}", "mmmm": f"{moment:%B}", "yy": f"{moment:%y}"}
    numbers = {"y": moment.year, "m": moment.month, "d": moment.day, "s": moment.second}
    numbers["h"] = (moment.hour % 12 or 12) if halves else moment.hour
    units = [code.strip("[")[0] for code in codes if _DATE_PART.fullmatch(code)]
    written, at = [], 0
    for token, code in zip(tokens, codes, strict=True):
        if not _DATE_PART.fullmatch(code):
            written.append(words.get(code, _literal(token)))
            continue
        number = numbers.get(units[at], 0)
        if code[0] == "[":
            number = seconds // {"h": 3600, "m": 60, "s": 1}[units[at]]
        elif units[at] == "m" and (units[at - 1 : at] == ["h"] or units[at + 1 : at + 2] == ["s"]):
            number = moment.minute
        written.append(words.get(code, str(number).zfill(min(len(code.strip("[]")), 2))))
        at += 1
    return "".join(written).strip()
