"""Questions with the passages that hold their evidence, and how high a search ranks those."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dureader.retrieval.passages import Passage, split
from model.encoder.questions import Collection
from model.recipes.corpora.written import written_collections


@dataclass(frozen=True)
class Marked:
    passages: list[Passage]
    questions: list[str]
    kinds: list[str]
    right: np.ndarray
    """[questions, passages]: whether the passage holds some of the evidence."""

    def ranks(self, scores: np.ndarray) -> np.ndarray:
        """The place of each question's best right passage, from 1. It loses a tie."""
        best = np.where(self.right, scores, 0).max(1, keepdims=True)
        return ((scores >= best) & ~self.right).sum(1) + 1


def marked_collections(data: Path, limit: int | None = None) -> tuple[list[Marked], list[Marked]]:
    """For training, then held out: the laws, and all other documents as one collection.

    With `limit`, only so many of each source's questions are taken.
    """
    laws, *others = written_collections(data, Counter())
    return (
        [_marked([laws.train], limit), _marked([one.train for one in others], limit)],
        [_marked([laws.held], limit), _marked([one.held for one in others], limit)],
    )


def _marked(collections: Sequence[Collection], limit: int | None) -> Marked:
    passages: list[Passage] = []
    found = []
    for collection in (one.first(limit) for one in collections):
        first = len(passages)
        passages += [p for n, one in enumerate(collection.documents) for p in split(one, n)]
        owners, starts, ends = np.array([(p.number, p.start, p.end) for p in passages[first:]]).T
        for asked in collection.questions:
            holds = [(owners == n) & (starts < b) & (ends > a) for n, a, b in asked.evidence]
            if asked.answerable and np.any(holds):
                found.append((asked, first + np.flatnonzero(np.any(holds, axis=0))))
    right = np.zeros((len(found), len(passages)), bool)
    for row, (_, columns) in zip(right, found, strict=True):
        row[columns] = True
    return Marked(passages, [a.question for a, _ in found], [a.kind for a, _ in found], right)
