"""Fits a model's `Heads` to trials, each head on what the ones before it choose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dureader.answering.verdict.yesno import worded_verdict
from dureader.documents import Kind
from dureader.extractors.candidates import Verdict
from dureader.extractors.evidence.extractor import EvidenceExtractor
from dureader.extractors.evidence.verdicts import OUTCOMES, outcome_signals
from dureader.extractors.evidence.weighing import Weighing
from dureader.extractors.heads import Heads
from dureader.text.clean import display
from model.confidence.fit import fit_chance, fit_choice
from model.confidence.trials import Trial

# With few examples, these heads see only the signals that bear on them.
_SPAN_SIGNALS = (
    *("span", "span_covers", "span_margin", "span_size", "run", "row", "labelled", "rare_words"),
    *("cell_coverage", "asks_time", "asks_quantity", "asks_person", "asks_place", "asks_thing"),
    *("asks_method", "asks_reason", "asks_definition", "asks_yesno", "letters"),
)
# The written questions have fewer plain ones than users ask, and more that want a verdict.
_KIND_WEIGHTS = {"keyword": 3.0, "followup": 2.0, "close": 1.5, "yesno": 0.6}


@dataclass(frozen=True)
class Weighed:
    trial: Trial
    rounds: list[Weighing]
    """As things stood after each round of reading."""

    @cached_property
    def worded(self) -> Verdict | None:
        """What the wording of the long answer says to a yes/no question."""
        asked, query = self.trial.asked, self.trial.found.query
        if not self.rounds or query.kind != "yesno" or (asked.answerable and not asked.verdict):
            return None
        passage, (extent, _) = (
            self.rounds[-1].best.passage,
            self.rounds[-1].long_answer(self.rounds[-1].best),
        )
        return worded_verdict(
            query.text, [display(passage.document.text[slice(*extent)])], passage.path
        )


def read_all(extractor: EvidenceExtractor, trial: Trial) -> Weighed:
    return Weighed(trial, list(extractor.rounds_of(trial.found)))


def fit_choices(weighed: Sequence[Weighed]) -> tuple[Heads, list[Weighed]]:
    """The heads that choose a cell and a passage, and the trials as those choose."""
    rows = [
        (one.trial, option)
        for one in weighed
        if one.rounds and one.trial.asked.answer
        for option in one.rounds[-1].options
        if option.passage.kind == Kind.ROW and one.trial.overlaps(option.passage)
    ]
    right = [np.array([t.accepts(o.passage.document, p) for p in o.pieces]) for t, o in rows]
    heads = Heads(cell=fit_choice([option.cell_signals for _, option in rows], right, 1.0))
    weighed = [_under(heads, one) for one in weighed]
    lasts = [(one.trial, one.rounds[-1]) for one in weighed if one.rounds]
    right = [np.array([trial.overlaps(o.passage) for o in last.options]) for trial, last in lasts]
    passage = fit_choice([last.passage_signals for _, last in lasts], right, 4.0)
    heads = replace(heads, passage=passage)
    return heads, [_under(heads, one) for one in weighed]


def fit_chances(heads: Heads, weighed: Sequence[Weighed], gives_verdicts: bool) -> Heads:
    states = [(one.trial, weighing) for one in weighed for weighing in one.rounds]
    weights = [
        _KIND_WEIGHTS.get(one.trial.asked.kind, 1) / len(one.rounds) ** 0.5
        for one in weighed
        for _ in one.rounds
    ]
    right = [_is_found(*one) for one in states]
    found = fit_chance([w.signals for _, w in states], right, 10.0, weights=weights)
    lasts = [(one.trial, one.rounds[-1]) for one in weighed if one.rounds]
    placed = [(t, w) for t, w in lasts if _is_found(t, w) and not t.asked.verdict]
    # CMRC's references often take in a whole clause, where people would accept a phrase of it.
    weights = [0.3 if trial.way.startswith("cmrc") else 1.0 for trial, _ in placed]
    right = [trial.accepts(w.best.passage.document, w.best.phrase) for trial, w in placed]
    span = fit_chance(
        [w.signals for _, w in placed], right, 3.0, names=_SPAN_SIGNALS, weights=weights
    )
    heads = replace(heads, found=found, span=span)
    if not gives_verdicts:
        return heads
    polar = [(one.trial, one.rounds[-1], one.worded) for one in weighed if one.worded]
    polar = [one for one in polar if found.chance(one[1].signals) > 0.4]
    groups = [outcome_signals(w.best.reading.verdict, w.signals, worded) for _, w, worded in polar]
    outcomes = [
        np.array([side == trial.asked.verdict for side in OUTCOMES]) for trial, _, _ in polar
    ]
    return replace(heads, verdict=fit_choice(groups, outcomes, 1.0))


def _is_found(trial: Trial, weighing: Weighing) -> bool:
    return trial.accepts(weighing.best.passage.document, weighing.long_answer(weighing.best)[0])


def _under(heads: Heads, weighed: Weighed) -> Weighed:
    return replace(weighed, rounds=[one.under(heads) for one in weighed.rounds])
