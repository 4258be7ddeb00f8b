"""Counts a list's numbers as Word does. The file stores only the rules."""

import re
from typing import Any, NamedTuple

from dureader.files.numerals import spell
from dureader.files.word.parts import W, is_on, number, value
from dureader.files.word.styles import Settings, Styles

_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_SERIES = {
    "decimalEnclosedCircle": _CIRCLED,
    "decimalEnclosedCircleChinese": _CIRCLED,
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
}
_DIGITS = {
    "ideographDigital": "〇一二三四五六七八九",
    "taiwaneseDigital": "○一二三四五六七八九",
    "decimalFullWidth": "０１２３４５６７８９",
}
_LEGAL = {
    "chineseLegalSimplified": "壹贰叁肆伍陆柒捌玖拾佰仟",
    "ideographLegalTraditional": "壹貳參肆伍陸柒捌玖拾佰仟",
}
_DEPTHS = 9


class _Level(NamedTuple):
    start: int
    form: str
    pattern: str
    style: str | None
    restarts_after: int
    """An item at a depth above this one starts its count again."""
    in_digits: bool
    gap: str


class Numbering:
    def __init__(self, root: Any, styles: Styles) -> None:
        schemes = {one.get(f"{W}abstractNumId"): one for one in root.iterfind(f"{W}abstractNum")}
        rules = {one.get(f"{W}numId"): one for one in root.iterfind(f"{W}num")}
        named = {name: value(rule, "abstractNumId") for name, rule in rules.items()}
        levels = {key: _levels(scheme.iterfind(f"{W}lvl")) for key, scheme in schemes.items()}
        links = {key: value(scheme, "numStyleLink") for key, scheme in schemes.items()}
        self._lists: dict[str, tuple[dict[int, _Level], dict[int, int], dict[int, int]]] = {}
        counts: dict[str | None, dict[int, int]] = {}  # The lists of one scheme count together.
        for name, rule in rules.items():
            key = named.get(styles.named(links.get(named[name])).get("numId", ""), named[name])
            starts = {
                number(override.get(f"{W}ilvl")): number(start)
                for override in rule.iterfind(f"{W}lvlOverride")
                if (start := value(override, "startOverride")) is not None
            }
            own = levels.get(key, {}) | _levels(rule.iterfind(f"{W}lvlOverride/{W}lvl"))
            own |= {n: own[n]._replace(start=start) for n, start in starts.items() if n in own}
            self._lists[name] = own, counts.setdefault(key, {}), starts

    def count(self, paragraph: Settings) -> tuple[str, int]:
        """The next paragraph's label, such as "2. ", and its depth from 1. A bullet gives ""."""
        levels, counts, fresh = self._lists.get(paragraph.get("numId", ""), ({}, {}, {}))
        linked = (n for n, level in levels.items() if level.style == paragraph.get("id", ""))
        depth = number(paragraph.get("ilvl"), next(linked, 0))
        if (level := levels.get(depth)) is None:
            return "", 0
        if fresh.pop(depth, None) is not None:
            counts.pop(depth, None)
        counts[depth] = counts.get(depth, level.start - 1) + 1
        for other, rule in levels.items():
            if other < depth:
                counts.setdefault(other, rule.start)
            elif other > depth and depth < rule.restarts_after:
                counts.pop(other, None)
        if level.form == "bullet":
            return "", depth + 1

        def shown(place: re.Match[str]) -> str:
            index = int(place[1]) - 1
            rule = levels.get(index, level)
            form = "decimal" if level.in_digits else rule.form
            return _spell(counts.get(index, rule.start), form)

        label = re.sub(r"%([1-9])", shown, level.pattern).strip()
        return (label + level.gap, depth + 1) if label else ("", 0)


def _levels(elements: Any) -> dict[int, _Level]:
    return {
        depth: _Level(
            number(value(level, "start")),
            value(next(level.iter(f"{W}numFmt"), None)) or "decimal",
            (value(level, "lvlText") or "")[:50],
            value(level, "pStyle"),
            number(value(level, "lvlRestart"), depth),
            is_on(value(level, "isLgl")),
            "" if value(level, "suff") == "nothing" else " ",
        )
        for level in elements
        if (depth := number(level.get(f"{W}ilvl"))) < _DEPTHS
    }


def _spell(count: int, form: str) -> str:
    if 0 < count <= len(_SERIES.get(form, "")):
        return _SERIES[form][count - 1]
    if form in _DIGITS:
        return str(count).translate(str.maketrans("0123456789", _DIGITS[form]))
    if form in _LEGAL:
        words = "一" * (10 <= count < 20) + spell(count, "一")
        return words.translate(str.maketrans("一二三四五六七八九十百千", _LEGAL[form]))
    if "Counting" in form:
        return spell(count, "一")
    if form.endswith("Roman"):
        return spell(count, "i" if form == "lowerRoman" else "I")
    if form.endswith("Letter") and 0 < count <= 780:  # After z come aa and bb.
        times, place = divmod(count - 1, 26)
        return spell(place + 1, "a" if form == "lowerLetter" else "A") * (times + 1)
    return {"none": "", "decimalZero": f"{count:02}"}.get(form, str(count))
