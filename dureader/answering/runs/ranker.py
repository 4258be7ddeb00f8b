"""Proposes the runs of sentences that should come closest to the answer a person would write."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from dureader import migrations
from dureader.answering.candidates import Candidate, distinct
from dureader.answering.evidence import Evidence
from dureader.answering.places import section_at, with_context
from dureader.answering.runs.network import Weights, run_logits
from dureader.answering.runs.readings import ReadRuns, read_runs
from dureader.answering.runs.runs import Runs
from dureader.documents import Kind
from dureader.errors import InputError
from dureader.query.parse import Query
from dureader.retrieval.codes import with_codes
from dureader.retrieval.passages import Passage
from dureader.retrieval.search import Page
from dureader.storage import write_arrays

PROBES = ("opens_answer", "in_answer", "closes_answer")
_RIVALS = 200
_RECALL_WEIGHT = 0.7  # ROUGE-L's own 1.44 gives longer answers that score no better.


@dataclass(frozen=True)
class RunRanker:
    weights: Weights
    unit_names: list[str]
    run_names: list[str]
    """The features that it was fitted to."""
    probes: np.ndarray | None = None
    """[3H + 1, 3]: from a unit's states to its columns `PROBES`, if the network has states."""

    def propose(
        self, query: Query, pages: Sequence[Page], evidence: Sequence[Evidence]
    ) -> list[Candidate]:
        """The best few runs. They are about the pages as a whole, so the best passage backs all.

        There are none if that passage is in a section, a table or an article, as those tell better
        where an answer ends.
        """
        best = max(evidence, key=_belief, default=None)
        if best is None or best.passage.section or best.passage.kind in (Kind.ROW, Kind.ARTICLE):
            return []
        if (read := read_runs(query, pages, evidence)) is None:
            return []
        runs = distinct(self._candidates(query, pages, read), max(query.top_k, 3))
        return [
            replace(
                one,
                section=section_at(one.document, one.start),
                evidence=best,
                is_run=True,
                features=one.features | {"run_rank": np.log1p(rank)},
            )
            for rank, one in enumerate(runs)
        ]

    def rank(self, runs: Runs) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest runs, best first, and the ROUGE-L to expect of each.

        That assumes that the answer is a run, and that two runs share only their overlap.
        """
        logits = run_logits(self.weights, runs.inputs(self.unit_names, self.run_names))
        logits = logits.astype(np.float64)
        chances = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).mean(axis=0)
        likely = np.argsort(-chances, kind="stable")[:_RIVALS]
        ends = runs.sizes.cumsum()
        start, end = (ends - runs.sizes)[runs.first[likely]], ends[runs.last[likely]]
        common = (np.minimum.outer(end, end) - np.maximum.outer(start, start)).clip(min=0)
        sizes = np.add.outer(end - start, _RECALL_WEIGHT * (end - start))
        values = ((1 + _RECALL_WEIGHT) * common / sizes) @ chances[likely]
        order = np.argsort(-values, kind="stable")
        return likely[order], values[order]

    def _candidates(
        self, query: Query, pages: Sequence[Page], read: ReadRuns
    ) -> Iterator[Candidate]:
        runs = probed(read.runs, read.states, self.probes)
        for run, value in zip(*self.rank(runs), strict=True):
            (page, first, _), stop = runs.spans[runs.first[run]], runs.spans[runs.last[run], 2]
            one = with_context(pages[page], read.material.documents[page], first, stop, "sentences")
            whole = Passage(one.document, one.start, one.end, (), one.context)
            # Of a run that speaks of several model numbers, the longest part about the question's.
            if parts := with_codes(query, [whole]):
                own = max(parts, key=lambda part: part.end - part.start)
                yield replace(one, start=own.start, end=own.end, features={"run_value": value})

    def save(self, file: Path) -> None:
        names = json.dumps({"units": self.unit_names, "runs": self.run_names})
        probes = {} if self.probes is None else {"probes": self.probes}
        write_arrays(file, {**self.weights, **probes}, {"features": names})

    @classmethod
    def load(cls, file: Path) -> "RunRanker":
        try:
            with safe_open(file, "numpy") as stored:
                keys, about = stored.keys(), stored.metadata() or {}
                arrays = {name: stored.get_tensor(name) for name in keys}
            arrays, about = migrations.ranker(arrays, about)
            names, probes = json.loads(about["features"]), arrays.pop("probes", None)
            return cls(arrays, names["units"], names["runs"], probes)
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{file} is missing or damaged: {error}") from error


def _belief(evidence: Evidence) -> float:
    return evidence.reading.relevance + evidence.reading.answerable


def probed(runs: Runs, states: np.ndarray, probes: np.ndarray | None) -> Runs:
    """The runs, with a column for each of `PROBES` if there are any."""
    if probes is None:
        return runs
    own = dict(zip(PROBES, (states @ probes).T, strict=True))
    return replace(runs, columns=runs.columns | own)
