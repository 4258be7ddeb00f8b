"""A full reader's network alone, with no scorer and no ranker.

It orders the search's best 8 passages for the blind questions on collections that `fast` never
trained on, and gives its likeliest span for CMRC 2018 dev.
"""

from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np

from benchmarks.harness import data_option
from dureader.answering.evidence import Evidence, read
from dureader.data.questions import read_questions
from dureader.loading import Model, load_model
from dureader.query.parse import parse_query
from dureader.records import VERDICTS
from dureader.retrieval.index import Index
from dureader.retrieval.search import search
from dureader.scoring import score_answers
from model.recipes.corpora.blind import Labelled, library_questions
from model.recipes.scorer.build import UNSEEN_BY_FAST

_PASSAGES = 8


def _marks(labelled: Labelled, evidence: list[Evidence]) -> dict[str, float]:
    places = [place for answer in labelled.answers for place in answer]
    right = [
        any(
            place.document == one.passage.number and place.start < end and start < place.end
            for place in places
            for start, end in one.pieces
        )
        for one in evidence
    ]
    if not any(right):
        return {}
    best = int(np.argmax([one.reading.relevance for one in evidence]))
    marks = {"search's first is right": right[0], "network's first is right": right[best]}
    if labelled.verdict:
        sides = evidence[right.index(True)].reading.verdict[:3]
        marks["verdict in a right passage"] = VERDICTS[sides.argmax()] == labelled.verdict
    return {name: float(mark) for name, mark in marks.items()}


def _show(name: str, first: list[float], *others: list[float]) -> None:
    """Each further model's gain over the first has a paired 95% interval."""
    line = f"{name}, of {len(first)}: {100 * np.mean(first):.1f}"
    for gains in (100 * np.subtract(other, first) for other in others):
        margin = 1.96 * gains.std() / len(gains) ** 0.5
        line += f"; {100 * np.mean(first) + gains.mean():.1f} ({gains.mean():+.1f} ± {margin:.1f})"
    click.echo(line)


@click.command()
@data_option
@click.option("--model", "names", multiple=True, default=["fast"], help="May be repeated.")
@click.option("--collection", "wanted", multiple=True, default=UNSEEN_BY_FAST)
@click.option("--every", type=click.IntRange(1), default=1, help="Take every nth of CMRC dev.")
def main(data: str, names: tuple[str, ...], wanted: tuple[str, ...], every: int) -> None:
    models = (load_model(name, None, 1)[1] for name in names)
    networks = [model.network for model in models if isinstance(model, Model)]
    marks: dict[str, list[list[float]]] = defaultdict(lambda: [[] for _ in networks])
    for collection in library_questions(Path(data), Counter(), only=wanted):
        index = Index.of(collection.documents)
        for labelled in (one for one in collection.questions if one.answers):
            passages = search(query := parse_query(labelled.question), index)
            for number, network in enumerate(networks):
                evidence = read(network, query, passages, _PASSAGES)
                for name, mark in _marks(labelled, evidence).items():
                    marks[name][number].append(mark)
    for question in list(read_questions(Path(data, "cmrc2018", "dev.json")))[::every]:
        passages = search(query := parse_query(question.text), Index.of(question.documents))
        for number, network in enumerate(networks):
            found = read(network, query, passages, _PASSAGES)
            best = max(found, key=lambda e: e.span_margin * 2 + np.log(e.span_chance), default=None)
            text = question.documents[0].text[slice(*best.span)] if best else ""
            scores = score_answers([text], [question.answers], squad=True)
            for name in ("f1", "em"):
                marks[f"CMRC dev {name.upper()}"][number].append(scores[name] / 100)
    for name, each in marks.items():
        _show(name, *each)


if __name__ == "__main__":
    main()
