"""Rewrites a follow-up so that it stands alone, or leaves it if the topic has changed.

A fragment (那电池呢) takes the place of some words of the last question. Any other turn may borrow
its subject from the last question or its answer. One small head chooses the words, and another
decides, by searching for both readings, whether the turn leans on the last at all.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from dureader.conversation.evidence import Clauses, sizes
from dureader.conversation.spans import spans
from dureader.conversation.wording import Wording
from dureader.extractors.heads import Head, load_heads
from dureader.extractors.saved import FAST
from dureader.query.history import Turn
from dureader.query.parse import parse_query
from dureader.retrieval.found import Found
from dureader.retrieval.passages import Passage

HEADS = FAST.with_name("conversation.json")
RECALLED = 6
"""So many of the latest turns are read."""
_LONGEST_TURN, _LONGEST_ANSWER = 120, 30

Search = Callable[[str], Sequence[Passage]]
"""A text's few best passages, best first."""


def standalone(question: str, history: Sequence[Turn], found: Found) -> str:
    def search(text: str) -> list[Passage]:
        return found.asking(parse_query(text)).best(8)

    last = None
    for turn in [*history[-RECALLED:], Turn(question)]:
        text = turn.question
        if last and (step := Step.of(text, last, search)):
            text = step.resolved(_heads())
        last = Turn(text, turn.answer)
    return text


@cache
def _heads() -> dict[str, Head]:
    return load_heads(HEADS)


@dataclass(frozen=True)
class Option:
    question: str
    borrowed: str


@dataclass(frozen=True)
class Step:
    """A turn, after one that stands alone."""

    turn: Wording
    earlier: Wording
    answer: Wording
    search: Search

    @classmethod
    def of(cls, question: str, last: Turn, search: Search) -> "Step | None":
        """None if there is nothing to resolve. A long turn says all that it needs to."""
        if len(question) > _LONGEST_TURN:
            return None
        answer = last.answer.strip() if len(last.answer) <= _LONGEST_ANSWER else ""
        step = cls(
            Wording(question), Wording(last.question[:_LONGEST_TURN]), Wording(answer), search
        )
        return step if step.turn.words and step.earlier.words else None

    def resolved(self, heads: Mapping[str, Head]) -> str:
        option = self.option(int(heads[self.kind](self.signals).argmax()))
        leans = self.turn.is_elliptical or heads["leans"].chance(self.leaning(option)) > 0.5
        return option.question if leans else self.turn.text

    @property
    def kind(self) -> str:
        """Which head chooses among the options."""
        return "replaced" if self.turn.fragment else "subject"

    @cached_property
    def _clauses(self) -> Clauses:
        return Clauses(self.search(f"{self.turn.text}\n{self.earlier.text}\n{self.answer.text}"))

    @cached_property
    def _spans(self):
        fragment = self.turn.fragment
        return spans(self.earlier, fragment or self.turn, self._clauses, empty=bool(fragment))

    @cached_property
    def signals(self) -> dict[str, np.ndarray]:
        """An array for each signal, with a value for each option."""
        return self._spans.signals

    def option(self, number: int) -> Option:
        first, stop = int(self._spans.firsts[number]), int(self._spans.stops[number])
        if fragment := self.turn.fragment:
            kept = self.earlier.replaced(first, stop, " ")
            return Option(self.earlier.replaced(first, stop, fragment.text), kept)
        subject = self.earlier.piece(first, stop)
        return Option(self.turn.about(subject), subject)

    def leaning(self, option: Option) -> dict[str, float]:
        words = self.turn.words
        return {"pronoun": bool(self.turn.pronoun), "size": float(sizes(words).sum())}
