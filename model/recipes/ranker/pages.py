"""What the ranker learns from: the demo's web pages, as they are and laid out in other ways."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dureader.data.predictions import punctuated
from dureader.data.questions import read_questions
from dureader.documents import Document
from dureader.loading import Model
from dureader.records import Question
from dureader.text.clean import display
from model.ranking.examples import RunExample, run_example
from model.recipes.ranker.layouts import labelled_pages, threads
from model.recipes.sources import DATA

FOLDS = 5
"""A question's fold is its position modulo this."""
_DEMO_FILES = [f"dureader-demo/{split}set/search.{split}.json" for split in ("train", "dev")]


def demo_questions(data: Path) -> list[Question]:
    """Those that Baidu's annotators answered."""
    return [one for file in _DEMO_FILES for one in read_questions(data / file) if one.answers]


def model_labelled(data: Path) -> list[Question]:
    """Questions of the demo's test file, with the spans that a model chose for them."""
    lines = (DATA / "demo-test.labels.jsonl").read_text(encoding="utf-8").splitlines()
    spans = {line["question_id"]: line["answer_offsets"] for line in map(json.loads, lines)}
    return [
        replace(
            one,
            answers=tuple(
                punctuated(display(one.documents[d].text[start:end]))
                for d, start, end in spans[one.id]
            ),
        )
        for one in read_questions(data / "dureader-demo/testset/search.test.json")
        if one.id in spans
    ]


def page_examples(model: Model, questions: Sequence[Question]) -> Iterator[RunExample]:
    """Each question as it is, and then as forum threads or with its best page alone."""
    generator = random.Random(0)
    for number, question in enumerate(questions):
        pages = labelled_pages(question)
        best = max(pages, key=lambda page: page.quality)
        alone = Document("".join(best.sentences), best.title if number % 2 else None)
        other = (
            threads(question, pages, generator)
            if number % 3
            else replace(question, documents=(alone,))
        )
        for one, weight in ((question, 1.0), (other, 0.4)):
            if example := run_example(model, one, weight, number % FOLDS):
                yield example
