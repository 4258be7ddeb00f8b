"""Which of the passages read answers the question, and the signals of how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz

from dureader.documents import Kind
from dureader.extractors.candidates import Method
from dureader.extractors.evidence.options import Option
from dureader.extractors.evidence.subject import Subject
from dureader.extractors.extents import COMFORTABLE, widen
from dureader.extractors.heads import Heads, logit, sigmoid, softmax
from dureader.extractors.lookups import is_cited
from dureader.query.kinds import KINDS
from dureader.query.parse import Query
from dureader.retrieval.passages import Range

_ALIKE = 90


@dataclass(frozen=True)
class Weighing:
    query: Query
    options: Sequence[Option]
    """In the order of the search."""
    subject: Subject
    heads: Heads
    is_last: bool = True
    """Whether nothing is left to read."""

    def under(self, heads: Heads) -> "Weighing":
        """The same readings, weighed by other heads."""
        options = [
            replace(one, cell_head=heads.cell)
            if one.passage.kind == Kind.ROW and one.cell_head != heads.cell
            else one
            for one in self.options
        ]
        return replace(self, options=options, heads=heads)

    @cached_property
    def passage_signals(self) -> dict[str, np.ndarray]:
        rows = [
            {
                **option.signals,
                "search": option.passage.score,
                "search_rank": np.log1p(rank),
                "cited": bool(self.query.article) and is_cited(self.query, option.passage),
            }
            for rank, option in enumerate(self.options)
        ]
        signals = {name: np.array([row[name] for row in rows], np.float64) for name in rows[0]}
        signals["search"] /= max(signals["search"].max(), 1e-9)
        for name in ("relevance", "answerable"):
            signals[f"{name}_behind"] = signals[name] - signals[name].max()
        return signals

    @cached_property
    def _own_shares(self) -> np.ndarray:
        return softmax(self.heads.passage(self.passage_signals))

    @cached_property
    def shares(self) -> np.ndarray:
        """Passages that give the same answer share their chances, if each may hold one."""
        own = self._own_shares
        likely = np.flatnonzero(own > 0.01).tolist()
        shares = own.copy()
        for i in likely:
            shares[i] += sum(own[j] * self._agreement(i, j) for j in likely if j != i)
        return shares

    @cached_property
    def order(self) -> list[int]:
        return np.lexsort((-self._own_shares, -self.shares.round(6))).tolist()

    @property
    def best(self) -> Option:
        return self.options[self.order[0]]

    def _agreement(self, i: int, j: int) -> float:
        one, other = self.options[i], self.options[j]
        if (
            fuzz.ratio(one.passage.text, other.passage.text) >= _ALIKE
            and one.wording == other.wording
        ):
            return 1.0
        if one.passage.document is other.passage.document or one.wording != other.wording:
            return 0.0
        return float(sigmoid(min(one.reading.answerable, other.reading.answerable)))

    def long_answer(self, option: Option) -> tuple[Range, Method]:
        passage, (run, _) = option.passage, option.run
        if passage.kind != Kind.ROW:
            holds_span = option.span_margin > 0 and option.signals["span"] > -1
            return widen(self.query, passage, run, holds_span or self.query.kind == "yesno")
        row = min(passage.start, option.span[0]), max(passage.end, option.span[1])
        if row[1] - row[0] <= COMFORTABLE:
            return row, "row"
        return (option.span if option.span[1] - option.span[0] <= COMFORTABLE else run), "cell"

    @cached_property
    def found(self) -> float:
        """The chance that the best passage's long answer is right."""
        chance, passage = self.heads.found.chance(self.signals), self.best.passage
        swapped = self.query.kind != "yesno" and self.subject.is_swapped(passage.searchable)
        return chance / 2 if swapped else chance

    @cached_property
    def signals(self) -> dict[str, float]:
        """Of the best passage, among the others."""
        first, best = self.order[0], self.best
        (start, end), _ = self.long_answer(best)
        others = [one for one in self.options if one is not best]
        rival = max((one.signals["nearly_all"] for one in others), default=1.0)
        evidence = f"{best.passage.path}\n{best.passage.document.text[start:end]}"
        return {
            **{name: float(values[first]) for name, values in self.passage_signals.items()},
            **self.subject.anywhere(),
            **self.subject.signals(evidence, "evidence_"),
            **{f"asks_{kind}": float(kind == self.query.kind) for kind in KINDS},
            "share": float(logit(self.shares[first])),
            "runner_up": float(sigmoid(max((o.reading.answerable for o in others), default=-9))),
            "alone_holds_all": max(best.signals["nearly_all"] - rival, 0),
            "run": float(logit(best.run[1])),
            "run_size": float(np.log(end - start + 1)),
            "matches": float(np.log(self.subject.passages)),
            "unread": float(not self.is_last),
            "question_size": float(np.log(len(self.query.bare) + 1)),
        }
