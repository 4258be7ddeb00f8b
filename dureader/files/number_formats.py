"""Shows a spreadsheet's number as its format does: 15%, ¥1,200.00, 007 or 2024年3月5日.

Formats that depend on the reader's region are shown as in mainland China, unless they name one.
"""

import re
from datetime import date, datetime, time, timedelta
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
    47: "mm:ss.0",
}
"""By their numbers, the built-in formats whose codes a file does not store."""

_TOKEN = re.compile(
    r'"[^"]*"|[\\!_*].|\[[^\]]*\]|general|g/通用格式|am/pm|a/p|上午/下午|e[+-](?=[0#?])'
    r"|(?:(?<=s)|(?<=s\]))\.0{1,3}|y+|e+|g+|m+|d+|h+|s+|a{3,4}|.",
    re.IGNORECASE | re.DOTALL,
)
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+|a{3,4}|\[(?:h+|m+|s+)\]")
_REGION = re.compile(r"\[\$-(?:[0-9a-f]*?0?([0-9a-f]{3})|([a-z-]+))(?:,.*)?\]")
_TAIWAN, _JAPAN = ("404", "zh-tw"), ("411", "ja-jp")
_CHINESE = ("804", "c04", "zh-cn", "zh-hk", *_TAIWAN)
_ERAS = {
    _TAIWAN: [(datetime(1912, 1, 1), "民國")],
    _JAPAN: [
        (datetime(2019, 5, 1), "令和"),
        (datetime(1989, 1, 8), "平成"),
        (datetime(1926, 12, 25), "昭和"),
    ],
}
_SYSTEM = {
    **dict.fromkeys(("[$-f800]", "[$-x-sysdate]"), "yyyy年m月d日"),
    **dict.fromkeys(("[$-f400]", "[$-x-systime]"), "h:mm:ss"),
}
"""Long Date and Time, whose stored codes are only what the writer's region showed."""
_MONTHS = (*"一二三四五六七八九十", "十一", "十二")
_CONDITION = re.compile(r"\[([<>=]{1,2})(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_DIGITS, _GENERAL = ("0", "#", "?"), ("general", "g/通用格式", "@")
_EXACT = Context(prec=2000, rounding=ROUND_HALF_UP)
_LONGEST_CODE = 255

_Tokens = tuple[str, ...]


def shown(
    value: float | str | date | time | timedelta, code: str, epoch: datetime = EPOCHS[0]
) -> str:
    """A value that its format cannot show is given plainly."""
    sections, for_text = _sections(code[:_LONGEST_CODE])
    if isinstance(value, str):
        return "".join(value if token == "@" else _literal(token) for token in for_text)
    if not isinstance(value, int | float):
        return shown(_serial(value, epoch), code, epoch) if _is_date(sections[0]) else str(value)
    tokens, signed = _section(value, sections)
    try:
        if _is_date(tokens):
            return _date(value, tokens, epoch)
        text = _number(abs(value), tokens).strip()
    except (ArithmeticError, ValueError):
        return f"{value:.15g}"
    return "-" + text if signed and value < 0 and re.search("[1-9]", text) else text


def _serial(value: date | time | timedelta, epoch: datetime) -> float:
    """Strict Open XML stores dates as dates, where other formats count days."""
    if isinstance(value, time):
        value = datetime.combine(epoch, value.replace(tzinfo=None))
    if isinstance(value, date):
        value = datetime.fromisoformat(value.isoformat()).replace(tzinfo=None) - epoch
    return value / timedelta(days=1)


@lru_cache(maxsize=256)
def _is_date(tokens: _Tokens) -> bool:
    codes = {token.lower() for token in tokens}
    has_year = bool(codes & {"e", "ee"}) and codes.isdisjoint(_DIGITS + _GENERAL)
    return has_year or any(map(_DATE_PART.fullmatch, codes))


@lru_cache(maxsize=256)
def _sections(code: str) -> tuple[list[_Tokens], _Tokens]:
    """The parts of a format that are for numbers, and the part for text."""
    code = next((own for mark, own in _SYSTEM.items() if mark in code.lower()), code)
    sections: list[_Tokens] = [()]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append(())
        else:
            sections[-1] += (token,)
    for_text = sections[-1] if "@" in sections[-1] or len(sections) > 3 else ("@",)
    return [one for one in sections[:3] if "@" not in one] or [for_text], for_text


def _section(value: float, sections: list[_Tokens]) -> tuple[_Tokens, bool]:
    """The part of a format that applies, and whether the sign is still to be written."""
    tests = [next(filter(None, map(_CONDITION.fullmatch, one)), None) for one in sections]
    if not any(tests):
        at = 1 if value < 0 else 2 if value == 0 else 0
        at *= at < len(sections)
        is_negative = at == 1
    else:
        holds = (not t or _COMPARISONS.get(t[1], eq)(value, float(t[2])) for t in tests)
        if (at := next((n for n, held in enumerate(holds) if held), -1)) < 0:
            return ("@",), True
        is_negative = bool((own := tests[at]) and own[1] in ("<", "<=") and float(own[2]) == 0)
    # A part for losses may say so in its own way, as 下降 does. Red alone cannot be shown in text.
    own_signs = _signs(sections[at]).difference(*map(_signs, sections[:at] or sections[1:]))
    has_dash = "-" in _signs(sections[at]) and (at > 0 or any(tests))
    return sections[at], not (has_dash or (is_negative and own_signs))


@lru_cache(maxsize=256)
def _signs(tokens: _Tokens) -> frozenset[str]:
    literals = (_literal(token) for token in tokens if token.lower() not in _GENERAL)
    return frozenset("".join(literals)) - set("0#?.,% ")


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
        return before + _fraction(exact, len(body) - body.index("/") - 1) + after
    if re.match(r"/\d", after):  # A fixed denominator.
        raise ValueError(after)
    if exponent := [n for n, token in enumerate(body) if token.lower() in ("e+", "e-")]:
        decimals = exponent[0] - body.index(".") - 1 if "." in body else 0
        return f"{before}{float(exact):.{decimals}E}{after}"
    return before + _fixed(exact, body) + after[thousands:]


def _fixed(exact: Decimal, body: _Tokens) -> str:
    literals = [n for n, token in enumerate(body) if token not in (*_DIGITS, ",")]
    if len(literals) == 1 and body[literals[0]] in ("!.", "\\.", '"."'):
        # A point that is only drawn among the digits, which is how sheets count in 万.
        exact = exact.scaleb(-sum(token in _DIGITS for token in body[literals[0] :]))
        body = (*body[: literals[0]], ".", *body[literals[0] + 1 :])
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
    codes = [token.lower() for token in tokens]
    decimals = max((len(code) - 1 for code in codes if code.startswith(".0")), default=0)
    seconds, rest = divmod(round(value * 86400 * 10**decimals), 10**decimals)
    # Spreadsheets count a 29 February 1900 that never was.
    moment = epoch + timedelta(days=epoch == EPOCHS[0] and value < 60, seconds=seconds)
    halves = not {"am/pm", "a/p", "上午/下午"}.isdisjoint(codes)
    region = next((one[1] or one[2] for one in map(_REGION.fullmatch, codes) if one), "")
    words = _words(moment, region) | {"." + "0" * decimals: f".{rest:0{decimals}}"[: decimals + 1]}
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


def _words(moment: datetime, region: str) -> dict[str, str]:
    """What the codes that depend on the region stand for."""
    day, half = "一二三四五六日"[moment.weekday()], "下午" if moment.hour >= 12 else "上午"
    eras = (era for regions, known in _ERAS.items() if region in regions for era in known)
    year, era = next(
        ((moment.year + 1 - start.year, name) for start, name in eras if start <= moment),
        (moment.year, ""),
    )
    words = {"e": str(year), "ee": f"{year:02}", "yy": f"{moment:%y}", "g": era, "gg": era}
    words |= {"ggg": era.replace("民國", "中華民國"), "aaa": day, "aaaa": f"星期{day}"}
    words |= {"上午/下午": half, "a/p": "AP"[moment.hour >= 12]}
    if region in _CHINESE:
        month = _MONTHS[moment.month - 1]
        words |= {"mmm": f"{moment.month}月", "mmmm": f"{month}月", "mmmmm": month}
        return words | {"ddd": f"周{day}", "dddd": f"星期{day}", "am/pm": half}
    words |= {"mmm": f"{moment:%b}", "mmmm": f"{moment:%B}", "mmmmm": f"{moment:%B}"[0]}
    return words | {"ddd": f"{moment:%a}", "dddd": f"{moment:%A}", "am/pm": words["a/p"] + "M"}
