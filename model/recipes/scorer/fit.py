"""Fits a `Scorer` to marked candidates, and answers again under it without reading again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dureader.answering.candidates import Candidate, distinct
from dureader.answering.choose import choose
from dureader.answering.conclude import conclude
from dureader.answering.features import EXTENT
from dureader.answering.scorer import Scorer, no_answer
from dureader.answering.verdict.judge import OF_READING, verdict_features
from dureader.loading import Model
from dureader.pipeline import Request, parse, scored_candidates
from dureader.query.parse import Query
from dureader.records import VERDICTS, Result
from dureader.retrieval.search import search
from model.fitting import fit_chance
from model.recipes.scorer.trials import Trial

_WEIGHTS = {"written": 0.6, "absent": 0.3, "imtqa": 3.0, "web": 0.6, "lookups": 1.5}
"""How much a trial of each set counts, where that is not 1."""
_UNITS, _MEMBERS = 12, 4
_PASSAGE_PENALTY, _EXTENT_PENALTY, _VERDICT_PENALTY = 30.0, 25.0, 10.0


@dataclass(frozen=True)
class Marked:
    """A trial's candidates with their features, and whether each is right."""

    trial: Trial
    query: Query
    candidates: list[Candidate]
    right: list[bool]


@dataclass(frozen=True)
class Judged:
    """A trial's result under some scorer."""

    marked: Marked
    result: Result
    first: Candidate | None
    right: bool
    """Whether the first answer is, shown or not."""


def mark(model: Model, trial: Trial) -> Marked:
    """A question with a typo is taken as it is mended, and any other as it is typed."""
    request = Request(trial.asked.question, trial.collection, length=trial.length)
    queries = iter(parse(request, trial.collection))
    query = next(queries)
    query = next(queries, query) if trial.asked.kind == "typo" else query
    candidates = scored_candidates(model, query, trial.collection, search(query, trial.collection))
    return Marked(trial, query, candidates, trial.marks(candidates))


def fit_scorer(marked: Sequence[Marked], wording_alone: bool) -> Scorer:
    """With `wording_alone`, the verdict takes nothing from the network."""
    passages, extents = [], []
    for one in marked:
        weight = _WEIGHTS.get(one.trial.source, 1.0)
        pairs = list(zip(one.candidates, one.right, strict=True))
        answering = {candidate.evidence for candidate, right in pairs if right}
        read = {candidate.evidence: candidate.features for candidate in one.candidates}
        passages += [(row, evidence in answering, weight) for evidence, row in read.items()]
        extents += [(c.features, right, weight) for c, right in pairs if c.evidence in answering]
    names = list(passages[0][0])
    rows, labels, weights = zip(*passages, strict=True)
    of_passage = [name for name in names if not name.startswith(EXTENT)]
    passage = fit_chance(rows, labels, _PASSAGE_PENALTY, _UNITS, of_passage, weights, _MEMBERS)
    rows, labels, weights = zip(*extents, strict=True)
    extent = fit_chance(rows, labels, _EXTENT_PENALTY, _UNITS, names, weights, _MEMBERS)
    return with_verdicts(Scorer(passage, extent), marked, wording_alone)


def with_verdicts(scorer: Scorer, marked: Sequence[Marked], wording_alone: bool) -> Scorer:
    """The verdict learns from the evidence that the scorer would show, right or wrong."""
    rows, sides = [], []
    for one in marked:
        is_labelled = one.trial.asked.verdict or not one.trial.is_answerable
        if one.query.kind == "yesno" and is_labelled:
            first = judged(scorer, one).first
            if first and first.score > 0.3:
                rows.append(verdict_features(one.query, first))
                sides.append(one.trial.asked.verdict)
    if not rows:
        return scorer
    names = [name for name in rows[0] if not (wording_alone and name in OF_READING)]
    heads = {
        side: fit_chance(rows, [side == one for one in sides], _VERDICT_PENALTY, names=names)
        for side in VERDICTS
    }
    return replace(scorer, verdicts=heads)


def judged(scorer: Scorer, marked: Marked) -> Judged:
    scores = scorer.chances([one.features for one in marked.candidates]).tolist()
    scored = [replace(one, score=s) for one, s in zip(marked.candidates, scores, strict=True)]
    chosen = distinct(choose(marked.query, scored), 1)
    result = conclude(marked.query, chosen, no_answer(scored), scorer.verdicts)
    return Judged(marked, result, next(iter(chosen), None), any(marked.trial.marks(chosen)))
