"""What the encoder's ranker learns from: web pages, forum threads, and a few pasted passages."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dureader.documents import Document, Kind
from dureader.query.parse import parse_query
from dureader.records import Question
from dureader.retrieval.index import Index
from model.fast.layouts import pages, threads
from model.fast.wikipedia import unanswerable
from model.ranking.cases import Lesson
from model.recipes.corpora.written import held_collections

_PASTED = 120


def page_lessons(questions: Sequence[Question]) -> Iterator[Lesson]:
    """Each question as it is and as threads; some also without titles, or with others' pages.

    A question's group is its place in `questions`.
    """
    generator = random.Random(0)
    for group, question in enumerate(questions):
        thread = threads(question, pages(question), generator)
        yield Lesson(question, group)
        yield Lesson(thread, group, 0.3)
        if group % 6 == 0:
            bare = tuple(Document(one.text) for one in question.documents[:3])
            yield Lesson(replace(question, documents=bare), group, 0.3)
        elif group % 6 == 1:
            other = questions[group - 1]
            yield Lesson(unanswerable(question, other.documents[: 2 + group % 4]), group, 0)


def pasted_lessons(data: Path, first_group: int) -> Iterator[Lesson]:
    """Questions with their best matches as the documents. Half are on topic and unanswered."""
    generator = random.Random(0)
    collections = held_collections(data)
    indexes = [Index.of(one.documents) for one in collections]
    everything = [
        (asked, one.documents, index)
        for one, index in zip(collections, indexes, strict=True)
        for asked in one.questions
        if asked.exact and asked.kind != "table"
    ]
    generator.shuffle(everything)
    chosen = [[one for one in everything if one[0].answerable == can] for can in (True, False)]
    for group, (asked, documents, index) in enumerate(
        [*chosen[0][:_PASTED], *chosen[1][:_PASTED]], first_group
    ):
        found = index.find(parse_query(asked.question), generator.randint(2, 4))
        found, titled = [one for one in found if one.kind != Kind.ROW], generator.random() < 0.5
        given = tuple(Document(one.text, one.path if titled else None) for one in found)
        number, start, end = asked.evidence[0]
        if not asked.answerable:
            yield Lesson(Question(group, asked.question, given), group, 0)
        elif any(p.number == number and p.start <= start < p.end for p in found):
            answers = (documents[number].text[start:end],)
            yield Lesson(Question(group, asked.question, given, answers=answers), group, 0.15)
