"""How right a model is on the trials, and how true its scores are."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dureader.answering.result import conclude
from dureader.extractors.evidence.extractor import EvidenceExtractor
from dureader.records import Result
from model.confidence.calibrate import Weighed, fit_chances
from model.confidence.trials import Trial

_FOLDS, _BINS = 5, 10


@dataclass(frozen=True)
class Judged:
    trial: Trial
    result: Result
    right: bool
    """Whether the first answer is, shown or not."""
    read: int


def cross_validate(extractor: EvidenceExtractor, weighed: Sequence[Weighed]) -> list[Judged]:
    """The heads that give a question its scores were fitted on other documents' questions."""
    judged = []
    folds = [zlib.crc32(str(one.trial.home.id).encode()) % _FOLDS for one in weighed]
    for fold in range(_FOLDS):
        others = [one for one, own in zip(weighed, folds, strict=True) if own != fold]
        heads = fit_chances(extractor.heads, others, extractor.gives_verdicts)
        fitted = replace(extractor, heads=heads)
        for one in (one for one, own in zip(weighed, folds, strict=True) if own == fold):
            weighing, trial = fitted.settle(w.under(heads) for w in one.rounds), one.trial
            result, chosen = conclude(trial.found.query, fitted.findings(weighing), 1)
            right = any(trial.accepts(c.document, (c.start, c.end)) for c in chosen[:1])
            judged.append(Judged(trial, result, right, len(weighing.options) if weighing else 0))
    return judged


def calibration_error(scores: Sequence[float], right: Sequence[bool]) -> float:
    """The gap between score and share right in ten equal ranges of score, weighed by count."""
    bins = np.minimum(np.array(scores) * _BINS, _BINS - 1).astype(int)
    gaps = np.bincount(bins, np.array(scores) - np.array(right))
    return float(np.abs(gaps).sum() / len(scores))


def describe(judged: Sequence[Judged]) -> Iterator[str]:
    for way in sorted({one.trial.way for one in judged}):
        own = [one for one in judged if one.trial.way == way]
        yield f"{way}: {_figures(own)}"
        for kind in sorted({one.trial.asked.kind for one in own}) if way == "collections" else ():
            yield f"  {kind}: {_figures([one for one in own if one.trial.asked.kind == kind])}"


def _figures(judged: Sequence[Judged]) -> str:
    shown = [one for one in judged if not one.result.abstains]
    answerable = [one for one in judged if one.trial.asked.answerable]
    polar = [one for one in judged if one.trial.asked.verdict]
    given = [one for one in polar if one.result.yesno]
    scored = [one for one in judged if one.result.answers]
    right = sum(one.right for one in shown)
    refused = sum(one.result.abstains and not one.trial.asked.answerable for one in judged)
    shares = {
        "right": (right, len(answerable)),
        "first": (sum(one.right for one in judged), len(answerable)),
        "of shown": (right, len(shown)),
        "refused": (refused, len(judged) - len(answerable)),
        "verdicts": (len(given), len(polar)),
        "verdicts right": (sum(o.result.yesno == o.trial.asked.verdict for o in given), len(given)),
    }
    error = calibration_error(
        [o.result.answers[0].score for o in scored], [o.right for o in scored]
    )
    parts = [
        f"{name} {part / whole:.1%} of {whole}" for name, (part, whole) in shares.items() if whole
    ]
    read = np.mean([one.read for one in judged])
    return ", ".join([*parts, f"calibration error {error:.3f}", f"{read:.1f} passages read"])
