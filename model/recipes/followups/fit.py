"""Fits the heads that choose a follow-up's words, and the one that tells if it needs them."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from dureader.rewriting.followups.evidence import shares, sizes
from dureader.rewriting.followups.resolve import last_step
from dureader.rewriting.followups.step import Heads, Option, Step
from dureader.text.clean import fold
from model.fitting import fit_chance, fit_choice
from model.recipes.followups.talks import Talk

_PENALTIES = {"replaced": 5.0, "subject": 3.0, "leans": 2.0}
_LEAST_LIKENESS = 0.6


def fit(talks: Sequence[Talk]) -> Heads:
    """Heads that learn from second turns resolve the middle turns of the longer talks."""
    cases = _cases([one for one in talks if len(one.history) == 1], {})
    return _fit(cases + _cases([one for one in talks if len(one.history) > 1], _fit(cases)))


def _cases(talks: Sequence[Talk], heads: Heads) -> list[tuple[Talk, Step]]:
    steps = ((one, last_step(one.typed, one.history, one.search, heads)) for one in talks)
    return [(talk, step) for talk, step in steps if step]


def _fit(cases: Sequence[tuple[Talk, Step]]) -> Heads:
    heads = {}
    for kind in ("replaced", "subject"):
        own = [(talk, step) for talk, step in cases if step.kind == kind and not talk.switches]
        # A written follow-up's label is surer than a dialogue's, so it counts twice.
        own += [(talk, step) for talk, step in own if talk.meant]
        labels = [_best_options(talk, step) for talk, step in own]
        heads[kind] = fit_choice([step.signals for _, step in own], labels, _PENALTIES[kind])
    rows, leans = [], []
    for talk, step in cases:
        option = step.best(heads)
        if not step.turn.must_lean and (wanted := _leans(talk, option)) is not None:
            rows.append(step.leaning(option))
            leans.append(wanted)
    return heads | {"leans": fit_chance(rows, leans, _PENALTIES["leans"])}


def likeness(one: str, other: str) -> float:
    first, second = ("".join(filter(str.isalnum, fold(text))) for text in (one, other))
    return SequenceMatcher(None, first, second).ratio()


def _best_options(talk: Talk, step: Step) -> np.ndarray:
    """Those most like what was meant or, where that is unknown, that best name the headings."""
    options = [step.option(number) for number in range(len(step.signals["age"]))]
    if talk.meant:
        scores = np.array([likeness(one.question, talk.meant) for one in options]) - _LEAST_LIKENESS
    else:
        path = fold(next(one for one in talk.index.passages() if talk.grounds(one)).path)
        words = list({word for one in options for word in one.borrowed})
        named, said = shares(words, [path, fold(talk.typed)]).T
        gains = dict(zip(words, sizes(words) * (named * (2 - said) - 1) - 0.1, strict=True))
        scores = np.array([sum(gains[word] for word in one.borrowed) for one in options])
    return (scores > 0) & (scores >= scores.max() - 0.01)


def _leans(talk: Talk, option: Option) -> bool | None:
    """A dialogue's turn leans if that lifts its evidence, and teaches nothing if it moves none."""
    if talk.meant:
        return not talk.switches
    alone, joined = (talk.rank(text) or np.inf for text in (talk.typed, option.question))
    return None if alone == joined else joined < alone
