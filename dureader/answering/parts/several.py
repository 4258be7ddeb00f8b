"""Asks each part of a question on its own, and puts the answers together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from dureader.answering.candidates import Candidate
from dureader.answering.choose import choose
from dureader.answering.parts.arithmetic import combine
from dureader.answering.parts.splitting import MAX_QUESTIONS, Part
from dureader.answering.parts.whole import Whole, contains
from dureader.query.parse import Query, parse_query
from dureader.retrieval.codes import holds
from dureader.text.clean import display, fold
from dureader.text.quantities import Quantity, heading_unit, quantities

Ask = Callable[[Query], Sequence[Candidate]]
"""Searches and reads for a question, and gives its scored candidates."""


def answer_each(query: Query, operation: str, parts: Sequence[Part], ask: Ask) -> Whole:
    """The whole is as sure as its least sure part."""
    if len(parts) > MAX_QUESTIONS:
        return Whole()
    subjects = [one.subject for one in parts]
    found = [ask(parse_query(one.question, query.length, 1, query.threshold)) for one in parts]
    options = [
        _options(query, own, one, subjects) for own, one in zip(found, subjects, strict=True)
    ]
    taken: dict[int, Candidate] = {}
    for n in sorted(
        range(len(parts)), key=lambda n: -max((c.score for c in options[n]), default=0)
    ):
        fresh = (
            one
            for one in options[n]
            if all(_focus(one) != _focus(other) for other in taken.values())
            or names_all(display(one.text), subjects)
        )
        if not (best := next(fresh, None)):
            return Whole()
        taken[n] = best
    quotes = [taken[n] for n in range(len(parts))]
    phrases = [_phrase(*own) for own in zip(quotes, found, subjects, strict=True)]
    values = [value for one in phrases if (value := value_of(one))]
    is_typed = len(values) == len(parts) == len(set(map(_focus, phrases)))
    computed = combine(operation, fold(query.text), subjects, values) if is_typed else None
    entities = [computed.text] if computed else [display(p.text) for p in phrases if p.is_short]
    return Whole(_merged(quotes), min(one.score for one in quotes), computed, entities)


def figure_for(query: Query, question: str, ask: Ask) -> tuple[Candidate, Candidate] | None:
    """The quote that answers another question, and the phrase in it that does."""
    found = ask(parse_query(question, query.length, 1, query.threshold))
    quote = next(iter(_options(query, found, "", ())), None)
    return (quote, _phrase(quote, found, question)) if quote else None


def value_of(phrase: Candidate) -> Quantity | None:
    """A bare number may be in any unit, unless its column's heading gives one."""
    if not phrase.is_short or len(found := quantities(display(phrase.text))) != 1:
        return None
    if found[0].unit:
        return found[0]
    unit = heading_unit(phrase.section[-1] if phrase.method == "cell" and phrase.section else "")
    return Quantity(found[0].value * unit.value, unit.unit) if unit.unit else None


def names_all(text: str, subjects: Sequence[str]) -> bool:
    return all(_share(one, fold(text)) > 0.75 for one in subjects)


def _share(subject: str, text: str) -> float:
    """How much of a subject stands in a folded text."""
    if (subject := fold(subject)).isascii():
        return float(not subject or holds(text, "".join(filter(str.isalnum, subject))))
    letters = set(filter(str.isalnum, subject))
    return sum(one in text for one in letters) / max(len(letters), 1)


def _options(
    query: Query, candidates: Sequence[Candidate], subject: str, subjects: Sequence[str]
) -> list[Candidate]:
    """Sentences say which thing they are about, so they are quoted rather than phrases."""

    def is_own(one: Candidate) -> bool:
        text = fold(one.evidence.passage.searchable if one.evidence else one.text)
        is_rival = any(other and _share(other, text) == 1 for other in subjects)
        # A Latin name has no other wording, so a passage without it is about something else.
        return _share(subject, text) > 0.5 or not (is_rival or subject.isascii())

    own = [c for c in candidates if (c.method != "span" or query.length == "short") and is_own(c)]
    return choose(replace(query, kind="other"), own)


def _focus(candidate: Candidate) -> tuple[str, int, int]:
    """The words that the network took for the answer."""
    if candidate.evidence and not candidate.is_short:
        return candidate.document.text, *candidate.evidence.span
    return candidate.document.text, candidate.start, candidate.end


def _phrase(quote: Candidate, candidates: Sequence[Candidate], subject: str) -> Candidate:
    """The likeliest span or cell inside a quote, if that is nearly as sure as the quote.

    In 早餐6元，午餐15元 it is the figure of that kind in the subject's own clause.
    """
    inside = [one for one in candidates if one.is_short and contains(quote, one)]
    if not (span := max(inside, key=lambda one: one.score, default=None)):
        return quote
    kinds = {one.dimension for one in quantities(span.text) if one.unit}
    figures = [
        (_share(subject, fold(clause[0])), quote.start + clause.start(), one)
        for clause in re.finditer(r"(?:[^，,。；;、\n]|(?<=\d),(?=\d))+", quote.text)
        for one in quantities(clause[0])
        if one.dimension in kinds
    ]
    shares = sorted(share for share, _, _ in figures)
    if len(kinds) == 1 and shares[1:] and shares[-1] > shares[-2]:
        _, at, own = max(figures, key=lambda figure: figure[0])
        return replace(span, start=at + own.start, end=at + own.end)
    return span if span.score >= 0.6 * quote.score else quote


def _merged(quotes: Sequence[Candidate]) -> list[Candidate]:
    """Quotes that overlap become one."""
    merged: list[Candidate] = []
    for one in quotes:
        for n, other in enumerate(merged):
            overlaps = one.start < other.end and other.start < one.end
            if overlaps and one.document.text == other.document.text:
                start, end = min(one.start, other.start), max(one.end, other.end)
                context = min(other.context[0], start), max(other.context[1], end)
                score = min(one.score, other.score)
                merged[n] = replace(other, start=start, end=end, context=context, score=score)
                break
        else:
            merged.append(one)
    return merged
