"""Level lines that change what text says: a stroke through it, and the bar of a fraction."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from dureader.files.layout.page import Drawing, Glyph, Rule
from dureader.files.layout.typeset import line_of
from dureader.files.scripts import fraction

_LOWEST, _HIGHEST = 0.14, 0.6
"""The heights over the baseline, in font sizes, between which a line runs through the text."""
_MOST_RULES, _LONGEST_TERM = 100, 60


def read_bars(drawing: Drawing) -> None:
    """Marks struck-out glyphs and joins fractions. Their lines then count as no table's rules."""
    if not (rules := sorted(drawing.across)):
        return
    glyphs, places = drawing.glyphs, [rule.place for rule in rules]

    def over(glyph: Glyph, top: float, bottom: float) -> Iterator[Rule]:
        first, middle = bisect_left(places, top), (glyph.left + glyph.right) / 2
        stop = min(bisect_left(places, bottom, first), first + _MOST_RULES)
        return (rule for rule in rules[first:stop] if rule.start < middle < rule.end)

    crossed: dict[Rule, list[int]] = defaultdict(list)
    for at, glyph in enumerate(glyphs):
        foot, size = glyph.baseline, glyph.size
        for rule in over(glyph, foot - _HIGHEST * size, foot - _LOWEST * size):
            crossed[rule].append(at)
    used = {rule for rule, found in crossed.items() if _strikes(rule, [glyphs[n] for n in found])}
    for at in {at for rule in used for at in crossed[rule]}:
        glyphs[at] = glyphs[at]._replace(struck=True)

    kept: list[Glyph] = []
    at = 0
    while at < len(glyphs):
        glyph, length = glyphs[at], 0
        if kept and 0 < glyph.baseline - kept[-1].baseline < 3 * glyph.size:
            for rule in over(glyph, kept[-1].baseline, glyph.baseline - _HIGHEST * glyph.size):
                if length := _join_fraction(kept, glyphs[at : at + _LONGEST_TERM], rule):
                    used.add(rule)
                    break
        kept += [glyph] * (not length)
        at += length or 1
    drawing.glyphs, drawing.across = kept, [rule for rule in rules if rule not in used]


def _strikes(rule: Rule, glyphs: Sequence[Glyph]) -> bool:
    """Whether the rule ends where these glyphs do. A grid line or a border would run on."""
    size = glyphs[0].size
    left, right = min(one.left for one in glyphs), max(one.right for one in glyphs)
    inked = sum(one.right - one.left for one in glyphs)
    return max(left - rule.start, rule.end - right) < 1.2 * size and inked > 0.5 * (right - left)


def _join_fraction(before: list[Glyph], after: Sequence[Glyph], bar: Rule) -> int:
    """If `bar` is a fraction's, puts the fraction in place of its numerator, which ends `before`.

    Returns how many glyphs of `after` are its denominator, or 0 if there is no fraction.
    """

    def term(glyphs: Sequence[Glyph], side: int) -> int:
        outside = (
            at
            for at, one in enumerate(glyphs)
            if not bar.start < (one.left + one.right) / 2 < bar.end
            or not 0 < side * (one.baseline - bar.place) < 1.5 * one.size
        )
        return next(outside, len(glyphs))

    over, under = term(before[: -_LONGEST_TERM - 1 : -1], -1), term(after, 1)
    if not (over and under):
        return 0
    terms = [line_of(list(one), 0) for one in (before[-over:], after[:under])]
    spare = [(one.left - bar.start, bar.end - one.right) for one in terms]
    size = terms[0].size
    if min(map(sum, spare)) > 0.6 * size or any(abs(a - b) > 0.3 * size for a, b in spare):
        return 0  # It is an underline, or a border between two cells.
    previous = before[-over - 1 : -over]
    for host in (*previous, *after[under : under + 1]):
        near = max(bar.start - host.right, host.left - bar.end) < host.size
        if near and _LOWEST < (host.baseline - bar.place) / host.size < _HIGHEST:
            text = fraction(terms[0].text, terms[1].text)[0]
            apart = any(one.text[-1].isdigit() for one in previous)
            before[-over:] = [
                Glyph(text, bar.start, bar.end, host.baseline, host.size, after_space=apart)
            ]
            return under
    return 0
