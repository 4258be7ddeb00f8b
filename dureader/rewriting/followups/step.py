"""One turn, with the ways in which it may lean on those before it.

A fragment (那电池呢) takes the place of some words of the last question. Any other turn may borrow
its subject from an earlier question or the last answer. A table's labels or a head choose the
words. Another head gives the chance that the turn leans at all, from what the search finds with
them and without.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dureader.logistic import Head
from dureader.query.kinds import expected_kind
from dureader.retrieval.passages import Passage
from dureader.rewriting.followups.evidence import Clauses, coverage, sizes
from dureader.rewriting.followups.siblings import sibling
from dureader.rewriting.followups.spans import Spans, spans
from dureader.rewriting.followups.wording import Word, Wording

Search = Callable[[str], Sequence[Passage]]
"""A text's few best passages, best first."""
Heads = Mapping[str, Head]

_NAMES_NOTHING = ("yesno", "time", "quantity")
_POSSIBLY, _PROBABLY, _SURELY = 0.2, 0.5, 0.8
"""Chances that a turn leans."""


class Option(NamedTuple):
    question: str
    borrowed: Sequence[Word]


@dataclass(frozen=True)
class Step:
    turn: Wording
    earlier: Sequence[Wording]
    """Latest first. Each has words, and stands alone."""
    answer: str
    search: Search

    def readings(self, heads: Heads) -> list[str]:
        """The turn as it may be meant. As typed comes first unless it probably leans."""
        if replaced := self._by_sibling():
            return [replaced]
        option, typed = self.best(heads), self.turn.text
        if self.turn.must_lean:
            return [option.question]
        signs = self.leaning(option)
        chance = heads["leans"].chance(signs)
        # 保修多久 is answered alone too, but perhaps of another product.
        fits_subject = (
            not self.turn.has_subject
            and signs["borrowed_covered_joined"] > 0.6
            and signs["covered_joined"] >= signs["covered_alone"]
        )
        if chance > _SURELY:
            return [option.question]
        if chance > _PROBABLY or (fits_subject and chance > _POSSIBLY / 2):
            return [option.question, typed]
        return [typed, option.question] if chance > _POSSIBLY else [typed]

    def _by_sibling(self) -> str | None:
        if not (fragment := self.turn.fragment):
            return None
        last, new = self.earlier[0], fragment.text
        span = sibling(last.text, new, [*self.search(new)[:3], *self.search(last.text)[:3]])
        if not span:
            return None
        # 产地呢 after 苹果的单价是多少 does not ask 多少.
        asks_anew = expected_kind(new) not in ("other", self._asked) and span[0] > 0
        return last.spliced(span[0], len(last.text) if asks_anew else span[1], new)

    @property
    def kind(self) -> str:
        """The head that chooses among the options."""
        return "replaced" if self.turn.fragment else "subject"

    def best(self, heads: Heads) -> Option:
        return self.option(int(heads[self.kind](self.signals).argmax()))

    @cached_property
    def _sources(self) -> dict[int, Wording]:
        if self.turn.fragment:
            return {0: self.earlier[0]}
        answer = Wording(self.answer)
        names = answer.words and self._asked not in _NAMES_NOTHING
        return dict(enumerate(self.earlier)) | ({-1: answer} if names else {})

    @cached_property
    def _asked(self) -> str:
        return expected_kind(self.earlier[0].text)

    @cached_property
    def _spans(self) -> Spans:
        texts = [self.turn.text, *(one.text for one in self._sources.values())]
        clauses = Clauses([*self.search("\n".join(texts)), *self.search(self.turn.text)[:3]])
        return spans(
            self._sources, self.turn.fragment or self.turn, clauses, self.kind != "subject"
        )

    @cached_property
    def signals(self) -> dict[str, np.ndarray]:
        """An array for each signal, with a value for each option."""
        source = self._spans.sources
        return self._spans.signals | {
            "last_leading": (source == 0) & self._spans.signals["whole_leading"],
            "gap_for_condition": self._spans.signals["gap"] & self.turn.supposes,
            "age": np.log1p(source.clip(min=0)),
            "older_for_pronoun": (source > 0) & bool(self.turn.pronoun),
            "answer": source < 0,
            "answer_names": (source < 0) & (self._asked == "thing"),
            "answer_for_pronoun": (source < 0) & bool(self.turn.pronoun),
        }

    def option(self, number: int) -> Option:
        source, first, stop = self._spans.place(number)
        wording = self._sources[source]
        if fragment := self.turn.fragment:
            kept = [*wording.words[:first], *wording.words[stop:]]
            return Option(wording.replaced(first, stop, fragment.text), kept)
        subject = wording.piece(first, stop)
        return Option(self.turn.about(subject), wording.words[first:stop])

    def leaning(self, option: Option) -> dict[str, float]:
        """Signs that the turn means `option`, in its wording and in what each reading finds."""
        turn, words, borrowed = self.turn, self.turn.words, option.borrowed
        texts = (turn.text, option.question, " ".join(word.text for word in borrowed))
        alone, joined, context = map(self.search, texts)
        own, both, theirs = (found[0].score if found else 0.0 for found in (alone, joined, context))
        still = sum(one.score for one in alone if _place(one) in map(_place, joined[:1]))
        meets = coverage(borrowed, _read(joined[:1]))
        named = [word for word in words if word.role in ("noun", "latin")]
        said = " ".join(one.text for one in self.earlier).lower()
        return {
            "pronoun": bool(turn.pronoun),
            "linked": turn.is_linked,
            "fragment": bool(turn.fragment),
            "size": np.log1p(sizes(words).sum()),
            "named": np.log1p(sizes(named).sum()),
            "subjectless_meets": (words[0].role in ("asking", "verb", "link")) * meets,
            "same_passage": bool(alone and context and _place(alone[0]) == _place(context[0])),
            "said_before": coverage(words, [said]),
            "covered_alone": coverage(words, _read(alone[:1])),
            "covered_joined": coverage(words, _read(joined[:1])),
            "borrowed_covered_alone": coverage(borrowed, _read(alone[:1])),
            "borrowed_covered_joined": meets,
            "borrowed_in_heading": coverage(borrowed, [one.path for one in joined[:1]]),
            "lead_alone": 1 - alone[-1].score / own if own else 0.0,
            "score_kept": still / own if own else 0.0,
            "score_added": float(np.clip((both - theirs) / own, 0, 1.2)) if own else 0.0,
            "score_share": own / (own + theirs) if own else 0.0,
            "same_document": _share_of(alone, {one.number for one in context[:1]}),
            "stays_in_document": _share_of(joined[:1], {one.number for one in context[:2]}),
        }


def _place(passage: Passage) -> tuple[int, int]:
    return passage.number, passage.start


def _read(passages: Sequence[Passage]) -> list[str]:
    return [one.searchable for one in passages]


def _share_of(passages: Sequence[Passage], documents: set[int]) -> float:
    return sum(one.number in documents for one in passages) / max(len(passages), 1)
