"""Asks each part of a question on its own, and puts the answers together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations, product
from math import prod

from dureader.answering.candidates import Candidate
from dureader.answering.choose import choose
from dureader.answering.parts.arithmetic import combine
from dureader.answering.parts.splitting import MAX_QUESTIONS, Part
from dureader.answering.parts.whole import Whole, contains
from dureader.answering.scorer import no_answer
from dureader.query.parse import Query, parse_query
from dureader.retrieval.codes import holds
from dureader.text.clean import display, fold
from dureader.text.quantities import Quantity, heading_unit, quantities

Ask = Callable[[Query], Sequence[Candidate]]
"""Searches and reads for a question, and gives its scored candidates."""
_OPTIONS = 3
_SHARED = 0.6
"""A sentence that is found for two parts often answers only one of them."""


def answer_each(query: Query, operation: str, parts: Sequence[Part], ask: Ask) -> Whole:
    """The whole is as sure as its least sure part."""
    if len(parts) > MAX_QUESTIONS:
        return Whole()
    subjects = [one.subject for one in parts]
    found = [ask(parse_query(one.question, query.length, 1, query.threshold)) for one in parts]
    options = [
        _options(query, own, one, subjects) for own, one in zip(found, subjects, strict=True)
    ]
    choices = product(*(own[:_OPTIONS] for own in options))
    quotes = max(choices, key=lambda own: _worth(own, subjects), default=())
    if not quotes or not _worth(quotes, subjects):
        return Whole()
    phrases = [_phrase(*own) for own in zip(quotes, found, subjects, strict=True)]
    values = [value for one in phrases if (value := value_of(one))]
    is_typed = len(values) == len(parts) == len(set(map(_focus, phrases)))
    computed = combine(operation, fold(query.text), subjects, values) if is_typed else None
    entities = [computed.text] if computed else [display(p.text) for p in phrases if p.is_short]
    # A part is as sure as if it were asked alone, or less if its best quote was passed over.
    chance = min(
        (1 - no_answer(own)) * quote.score / max(one.score for one in own)
        for own, quote in zip(found, quotes, strict=True)
    )
    return Whole(_merged(quotes), chance, computed, entities)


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


def _worth(quotes: Sequence[Candidate], subjects: Sequence[str]) -> float:
    """Of a quote for each part. The same words answer two parts only if they name both things."""
    worth = prod(one.score for one in quotes)
    for one, other in combinations(quotes, 2):
        is_named = names_all(display(one.text), subjects)
        if _overlap(one, other) and not (is_named and all(subjects)):
            worth *= _SHARED * (is_named or _focus(one) != _focus(other))
    return worth


def _overlap(one: Candidate, other: Candidate) -> bool:
    return (
        one.start < other.end and other.start < one.end and one.document.text == other.document.text
    )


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
            if _overlap(one, other):
                start, end = min(one.start, other.start), max(one.end, other.end)
                context = min(other.context[0], start), max(other.context[1], end)
                score = min(one.score, other.score)
                merged[n] = replace(other, start=start, end=end, context=context, score=score)
                break
        else:
            merged.append(one)
    return merged
