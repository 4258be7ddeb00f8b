"""The labelled questions for the paper's ablation: each among a few short passages."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from dureader.documents import Document
from dureader.records import Question, TextSpan
from model.encoder.examples import NO_SPAN, Example, LabelledPassage, Range
from model.encoder.questions import SENTENCE, ExampleMaker, excerpt
from model.recipes.corpora.public import wikipedia
from model.recipes.corpora.written import held_collections
from model.recipes.fast.examples import LABELS, library, library_examples, shared_examples

_EXCERPT, _LONGEST, _HEADING, _HELD_CMRC = 50, 160, 20, 500


def training_questions(data: Path, distractors: int) -> list[Question]:
    """Every distinct question that `fast` may train on, if it has an answer and a rival."""
    examples = [one for one in shared_examples(data) if one.source != "rule"]
    for labels in LABELS:
        examples += library_examples(library(data, labels), labels)
    return list(among_excerpts(examples, distractors))


def held_questions(data: Path, distractors: int) -> list[Question]:
    """From documents that no training question is asked of."""
    cmrc = wikipedia("cmrc", [data / "cmrc2018" / "dev.json"], Counter())
    generator = random.Random(0)
    examples: list[Example] = []
    cmrc.questions = generator.sample(cmrc.questions, min(len(cmrc.questions), _HELD_CMRC))
    for collection in (cmrc, *held_collections(data)):
        maker = ExampleMaker(collection.documents, generator)
        for asked in collection.questions:
            rivals = maker.sample(maker.rivals(asked), distractors)
            examples += filter(None, [maker.example(asked, rivals)])
    for labels in LABELS:
        examples += library_examples(library(data, labels, held=True), labels)
    return list(among_excerpts(examples, distractors))


def among_excerpts(examples: Sequence[Example], distractors: int) -> Iterator[Question]:
    """A question's `type` is ENTITY if its answer is a short span, and otherwise DESCRIPTION."""
    generator, seen = random.Random(0), set()
    for question, (row, *others), *_ in examples:
        rivals = [one for one in others if not one.right and one.pieces[0] != row.pieces[0]]
        if not row.right or not rivals or (key := question.rstrip("？?")) in seen:
            continue
        seen.add(key)
        is_short = row.span not in (None, NO_SPAN)
        evidence = row.evidence or _likeliest(question, row)
        row = row._replace(evidence=evidence)
        answer = row.span if row.span and is_short else (evidence[0][0], evidence[-1][1])
        text, places = _text(excerpt(row, _EXCERPT, generator))
        inside = [i for i, at in enumerate(places) if answer[0] <= at < answer[1]]
        if not inside:
            continue
        documents = [
            Document(_text(excerpt(cut, _EXCERPT, generator))[0][:_LONGEST])
            for one in rivals[:distractors]
            for cut in [one._replace(evidence=_likeliest(question, one))]
        ]
        place = generator.randint(0, len(documents))
        documents.insert(place, Document(text))
        span = TextSpan(place, inside[0], inside[-1] + 1)
        kind = "ENTITY" if is_short else "DESCRIPTION"
        yield Question(
            len(seen), question, tuple(documents), kind, (text[span[1] : span[2]],), (span,)
        )


def _likeliest(question: str, row: LabelledPassage) -> tuple[Range]:
    """The sentence that has the most of the question's characters."""
    sentences = (
        (len(set(question) & set(found[0])), at + found.start(), at + found.end())
        for text, at in row.pieces
        if at is not None
        for found in SENTENCE.finditer(text)
    )
    return (max(sentences, default=(0, *NO_SPAN))[1:],)


def _text(row: LabelledPassage) -> tuple[str, list[int]]:
    """The row under the end of its path, and each character's offset in the document, or -1."""
    pieces = [(f"{row.path[-_HEADING:]}\n", None), *row.pieces]
    places = [-1 if at is None else at + i for text, at in pieces for i in range(len(text))]
    return "".join(text for text, _ in pieces), places
