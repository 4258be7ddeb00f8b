"""Questions as the ranker learns from them: every run of their pages, with its ROUGE-L."""

from dataclasses import dataclass

import numpy as np

from dureader.answering.runs.readings import read_runs
from dureader.answering.runs.runs import Runs
from dureader.data.predictions import submitted_text
from dureader.loading import Model
from dureader.query.parse import parse_query
from dureader.records import Question
from dureader.retrieval.index import Index
from dureader.retrieval.search import pages, search
from dureader.scoring.rouge import plain_rouge_l, squeeze
from dureader.text.clean import display


@dataclass(frozen=True)
class RunExample:
    runs: Runs
    states: np.ndarray
    """Those of `ReadRuns`."""
    qualities: np.ndarray
    """Each run's ROUGE-L."""
    weight: float = 1.0
    fold: int = 0
    """Examples made from one question share a fold."""


def run_example(
    model: Model, question: Question, weight: float = 1.0, fold: int = 0
) -> RunExample | None:
    """The network must not have trained on the question, or it would look too sure."""
    query, collection = parse_query(question.text, "long"), Index.of(question.documents)
    passages = search(query, collection)
    own = pages(collection, passages)
    evidence = model.read(query, passages)
    if (found := read_runs(query, own, evidence)) is None:
        return None
    runs, units = found.runs, []
    for page, first, stop in runs.spans.tolist():
        text = own[page].excerpt.text[slice(*found.material.documents[page].char_span(first, stop))]
        units.append(squeeze(submitted_text(question, display(text))))
    references = list(map(squeeze, question.answers))
    bounds = zip(runs.first.tolist(), runs.last.tolist(), strict=True)
    qualities = [plain_rouge_l("".join(units[a : b + 1]), references) for a, b in bounds]
    return RunExample(runs, found.states, np.array(qualities, np.float32), weight, fold)
