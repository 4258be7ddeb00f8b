"""The one fitted model behind every score, the chance of no answer, and the verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from dureader.answering.candidates import Candidate
from dureader.answering.evidence import Evidence
from dureader.answering.features import Row, extent_features, passage_features
from dureader.errors import InputError
from dureader.logistic import Head, load_heads, save_heads
from dureader.query.parse import Query
from dureader.records import VERDICTS
from dureader.retrieval.passages import Passage


@dataclass(frozen=True)
class Scorer:
    """A candidate is right if its passage answers, and its extent then holds the answer.

    The defaults take a network at its word. `python -m model.recipes` fits the shipped ones.
    """

    passage: Head = field(default_factory=lambda: Head({"relevance": 0.4, "answerable": 0.5}))
    """The logit that some candidate from a passage is right."""
    extent: Head = field(
        default_factory=lambda: Head(
            {"extent_span_inside": 0.5, "extent_chance": 0.5, "extent_too_long": -2}
        )
    )
    """If so, the logit that this one is."""
    verdicts: dict[str, Head] = field(
        default_factory=lambda: {side: Head({f"network_{side}": 1}) for side in VERDICTS}
    )
    """For each of `VERDICTS`, the logit that it is the right one."""

    def score(
        self, query: Query, passages: Sequence[Passage], candidates: Sequence[Candidate]
    ) -> list[Candidate]:
        """The candidates, each with the chance that it is right. `passages` are all those found."""
        if not candidates:
            return []
        evidence = list(dict.fromkeys(one.evidence for one in candidates if one.evidence))
        rows, coverage = passage_features(query, passages, evidence)
        own: dict[Evidence | None, Row] = dict(zip(evidence, rows, strict=True))
        features = [own[c.evidence] | extent_features(query, c, coverage) for c in candidates]
        return [
            replace(one, score=float(score), features=row)
            for one, score, row in zip(candidates, self.chances(features), features, strict=True)
        ]

    def chances(self, features: Sequence[Row]) -> np.ndarray:
        return self.passage.chances(features) * self.extent.chances(features)

    def save(self, file: Path) -> None:
        save_heads(file, {"passage": self.passage, "extent": self.extent, **self.verdicts})

    @classmethod
    def load(cls, file: Path) -> "Scorer":
        heads = load_heads(file)
        try:
            return cls(heads["passage"], heads["extent"], {side: heads[side] for side in VERDICTS})
        except KeyError as error:
            raise InputError(f"{file} is damaged: it has no head {error}") from error


def no_answer(scored: Sequence[Candidate]) -> float:
    """The chance that none of the three likeliest passages answers."""
    best = {one.evidence: one.score for one in sorted(scored, key=lambda one: one.score)}
    return math.prod((1 - score for score in sorted(best.values())[-3:]), start=1.0)
