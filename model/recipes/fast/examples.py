"""The examples that make `fast` a full reader: the encoder's, and the questions on the library."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from dureader.data.questions import read_questions
from dureader.documents import Document, Kind
from dureader.records import TextSpan
from model.encoder.examples import Example, LabelledPassage
from model.encoder.questions import (
    SENTENCE,
    Asked,
    ExampleMaker,
    right_row,
    sentences_around,
    wrong_row,
)
from model.recipes.corpora.blind import Labelled, LabelledCollection, Place, library_questions
from model.recipes.encoder.training_set import TrainingSet
from model.recipes.scorer.build import UNSEEN_BY_FAST
from model.recipes.sources import LIBRARY

FAST_SOURCES = ("cmrc2018", "drcd", "imtqa", "doc2bot", "stard", "collections", "library")
LABELS = ("blind", "seen")
# How often a source's questions are taken on average, and the numbers of rows that they keep.
_DRAWS = {
    "cmrc": (1, (1, 1, 2)),
    "drcd": (0.6, (1, 2)),
    "imtqa": (0.7, (3,)),
    "doc2bot": (1, (4,)),
    "stard": (1, (4,)),
    "rule": (0.5, (1,)),
}
_WRITTEN_DRAWS = 1.6, (4,)
_SHORT_ANSWER, _POOL, _RIGHT, _RIVALS = 40, 16, 2, 4
_OWN_SENTENCE = 16
"""A sentence of this many characters tells which text it is from."""


def training_examples(
    shared: Iterable[Example], data: Path, limit: int | None = None
) -> list[Example]:
    """As many of the `shared` examples as a CPU can afford, and the library's questions twice.

    With `limit`, only so many are returned, and only one of the library's collections is read.
    """
    generator, taken = random.Random(0), []
    seen: Counter[tuple[str, str]] = Counter()
    for example in shared:
        copies, sizes = _DRAWS.get(example.source, _WRITTEN_DRAWS)
        seen[key := (example.source, example.question.rstrip("？?"))] += 1
        if seen[key] - generator.random() <= copies:
            taken.append(example._replace(rows=example.rows[: generator.choice(sizes)]))
    for labels in LABELS:
        taken += library_examples(islice(library(data, labels), limit and 1), labels, copies=2)
    return taken if limit is None else generator.sample(taken, limit)


def shared_examples(data: Path, limit: int | None = None) -> Iterator[Example]:
    """The encoder's examples, less all text of CMRC's trial set, on which `fast` is calibrated."""
    trial = {
        sentence
        for question in read_questions(data / "cmrc2018" / "trial.json")
        for sentence in SENTENCE.findall(question.documents[0].text)
        if len(sentence) >= _OWN_SENTENCE
    }

    def is_free(row: LabelledPassage) -> bool:
        return all(trial.isdisjoint(SENTENCE.findall(text)) for text, _ in row.pieces)

    for example in TrainingSet(data, limit).training():
        if is_free(example.rows[0]):
            yield example._replace(rows=list(filter(is_free, example.rows)))


def library(data: Path, labels: str, held: bool = False) -> Iterator[LabelledCollection]:
    """The collections with the questions of the folder `labels`: those held, or the others."""
    names = [name for name in LIBRARY if (name in UNSEEN_BY_FAST) == held]
    return library_questions(data, Counter(), labels, names)


def library_examples(
    collections: Iterable[LabelledCollection], source: str, copies: int = 1
) -> Iterator[Example]:
    """Each copy of a question meets other rivals. Every right place is labelled, so none is one."""
    generator = random.Random(0)
    for collection in collections:
        maker = ExampleMaker(collection.documents, generator)
        for labelled in collection.questions:
            places = [place for answer in labelled.answers for place in answer]
            asked = [_asked(labelled, place, collection.documents) for place in places]
            right = [
                row
                for one, place in zip(asked, places, strict=True)
                for row in _right_rows(maker, one, place)
            ]
            right = list({row.pieces: row for row in right}.values())
            near = [TextSpan(p.document, *(p.steps or p[1:3])) for p in places]
            whole = Asked(labelled.question, (*near, *(one.evidence[0] for one in asked)))
            rivals = maker.rivals(whole, _POOL)
            for _ in range(copies if right or not places else 0):
                rows = generator.sample(right, min(len(right), _RIGHT))
                count = _RIVALS if right else _RIVALS - 1
                rows += [wrong_row(whole, one) for one in maker.sample(rivals, count)]
                yield Example(labelled.question, rows, source)


def _asked(labelled: Labelled, place: Place, documents: list[Document]) -> Asked:
    span = TextSpan(*place[:3])
    evidence = sentences_around(documents[place.document].text, span)
    if labelled.kind == "howto" and place.steps:
        evidence = TextSpan(place.document, *place.steps)
    is_short = labelled.kind != "howto" and place.end - place.start <= _SHORT_ANSWER
    answer = span if is_short and not labelled.verdict else None
    return Asked(labelled.question, (evidence,), answer, verdict=labelled.verdict)


def _right_rows(maker: ExampleMaker, asked: Asked, place: Place) -> Iterator[LabelledPassage]:
    span = TextSpan(*place[:3])
    for passage in maker.holding(replace(asked, answer=span)):
        in_table = passage.kind == Kind.ROW
        yield right_row(replace(asked, evidence=(span,)) if in_table else asked, passage)
