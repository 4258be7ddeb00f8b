"""Asks held questions in each of the ways in which users ask: of a collection, of pasted pages,
of one small document or table, and with the answer taken away."""

import json
import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dureader.documents import Document, Kind
from dureader.query.kinds import asks
from dureader.query.parse import parse_query
from dureader.records import Question
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage
from dureader.text.numbering import article_key
from model.encoder.questions import Asked
from model.recipes.corpora.blind import (
    Labelled,
    LabelledCollection,
    Place,
    library_questions,
    small_documents,
)
from model.recipes.corpora.public import held_wikipedia, tables
from model.recipes.corpora.written import held_collections
from model.recipes.scorer.trials import Trial
from model.recipes.sources import DATA

_PASTED_SHARE, _LONG_SHARE, _LOOKUPS = 0.18, 0.04, 10
_PAGE_MARGIN = 400


def library_trials(data: Path, names: Collection[str] | None = None) -> Iterator[Trial]:
    """The blind questions of the library's collections, or of those with these `names`.

    Lookups come from all of them, as no network trains on those.
    """
    for one in library_questions(data, Counter(), pooled=True):
        index, generator = Index.of(one.documents), random.Random(one.name)
        for asked in one.questions if names is None or one.name in names else ():
            yield Trial(asked, index, "blind", one.name)
            draw = random.Random(asked.question)
            if asked.kind in ("compound", "typo") or (share := draw.random()) > _PASTED_SHARE:
                continue
            yield from _pasted(asked, index, one, draw)
            if share < _LONG_SHARE:
                yield Trial(asked, index, "blind, long", one.name, "long")
        for asked in _lookups(index, generator):
            yield Trial(asked, index, "lookups", one.name)


def small_trials() -> Iterator[Trial]:
    for one in small_documents(Counter()):
        index = Index.of(one.documents)
        yield from (Trial(asked, index, "small", one.name) for asked in one.questions)
    for line in (DATA / "verdicts.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        text, verdict = record["evidence"], record["verdict"]
        asked = Labelled(
            record["question"], "yesno", [[_middle(0, 0, len(text))]] * bool(verdict), verdict
        )
        yield Trial(asked, Index.of([Document(text)]), "statements", text)


def written_trials(data: Path) -> Iterator[Trial]:
    """Every other question that was written from the text of a held document."""
    for collection in held_collections(data):
        index = Index.of(collection.documents)
        for number, asked in enumerate(one for one in collection.questions if one.exact):
            if number % 2:
                home = collection.documents[asked.evidence[0].document]
                yield Trial(_labelled(asked), index, "written", str(home.id))


def wikipedia_trials(data: Path) -> Iterator[Trial]:
    """CMRC's held questions: of an index, of their own passage, and with the answer cut out."""
    held = held_wikipedia(data)
    index = Index.of(held.documents[-500:])
    for number, asked in enumerate(held.questions):
        home, start, end = asked.evidence[0]
        text, labelled = held.documents[home].text, _labelled(asked)
        [[place]] = labelled.answers
        # Its references often take in a whole clause, where people would accept most of it.
        slack = (place.end - place.start) // 6
        place = place._replace(start=place.start + slack, end=place.end - slack)
        rest, group = text[:start] + text[end:], f"cmrc {home}"
        if number % 4 == 1:
            moved = place._replace(document=home - len(held.documents) + len(index))
            yield Trial(replace(labelled, answers=[[moved]]), index, "cmrc", group)
        elif number % 4:
            own = replace(labelled, answers=[[place._replace(document=0)]])
            yield Trial(own, Index.of([Document(text)]), "cmrc", group)
        elif text[place.start : place.end] not in rest and rest.strip():
            yield Trial(replace(labelled, answers=[]), Index.of([Document(rest)]), "cmrc", group)


def table_trials(data: Path) -> Iterator[Trial]:
    """IM-TQA's held questions, each with its table."""
    held = tables(data / "imtqa", Counter()).held
    for asked in held.questions:
        if asked.answer:
            home, start, end = asked.answer
            labelled = Labelled(asked.question, "table", [[Place(0, start, end)]])
            yield Trial(labelled, Index.of([held.documents[home]]), "imtqa", f"imtqa {home}")


def web_trials(questions: Sequence[Question]) -> Iterator[Trial]:
    """Each with its own pages, and some with another question's. The group is its position."""
    for number, one in enumerate(questions):
        asked = Labelled(one.text, str(one.type), [])
        yield Trial(asked, Index.of(one.documents), "web", str(number), "long", one.answers)
        if number % 6 == 1:
            others = Index.of(questions[number - 1].documents[:3])
            yield Trial(asked, others, "web, other pages", str(number), "long")


def _labelled(asked: Asked) -> Labelled:
    place = Place(*asked.answer) if asked.answer else _middle(*asked.evidence[0])
    return Labelled(asked.question, asked.kind, [[place]] * asked.answerable, asked.verdict)


def _middle(document: int, start: int, end: int) -> Place:
    """With no short answer, the middle of the evidence must show."""
    margin = max((end - start) // 4, (end - start - 100) // 2)
    return Place(document, start + margin, end - margin)


def _pasted(
    asked: Labelled, index: Index, collection: LabelledCollection, draw: random.Random
) -> Iterator[Trial]:
    """A few sections that match the question as the documents, with an answer and without."""
    places = [place for one in asked.answers for place in one]
    keys = {collection.documents[p.document].text[p.start : p.end] for p in places}
    sections: dict[tuple[int, int], tuple[Passage, int, int]] = {}
    for one in index.find(parse_query(asked.question), 20):
        start = max(one.reach[0], one.start - _PAGE_MARGIN)
        if one.kind != Kind.ROW:
            end = min(one.reach[1], one.end + _PAGE_MARGIN)
            sections.setdefault((one.number, one.reach[0]), (one, start, end))
    wrong = [
        s for s in sections.values() if not any(k in s[0].document.text[s[1] : s[2]] for k in keys)
    ]
    wrong, titled = wrong[: draw.choice((1, 2, 3, 5, 8))], draw.random() < 0.7
    right = [
        (section, place)
        for section in sections.values()
        for place in places
        if place.document == section[0].number and section[1] <= place.start < section[2]
    ]

    def trial(own: Sequence[tuple[Passage, int, int]], answers: list[list[Place]]) -> Trial:
        pages = [Document(p.document.text[a:b], p.path if titled else None) for p, a, b in own]
        labelled = replace(asked, answers=answers, verdict=asked.verdict if answers else None)
        return Trial(labelled, Index.of(pages), "pasted", collection.name)

    if wrong and (right or not places):
        yield trial(wrong, [])
    for section, place in right[:1]:
        at, shift = draw.randint(0, max(len(wrong) - 1, 0)), section[1]
        moved = Place(at, place.start - shift, place.end - shift)
        yield trial([*wrong[1:][:at], section, *wrong[1:][at:]], [[moved]])


def _lookups(index: Index, generator: random.Random) -> Iterator[Labelled]:
    """Questions made by rule: a heading that is a question, and an article that is there or not."""
    openings = [one for one in index.passages() if one.start == one.reach[0]]
    entries = [one for one in openings if one.section and asks(one.section[-1])]
    for one in generator.sample(entries, min(len(entries), _LOOKUPS)):
        place = _middle(one.number, one.start, min(one.end, one.start + 80))
        yield Labelled(one.section[-1], "lookup", [[place]])
    articles = [one for one in openings if one.article and one.article.startswith("第")]
    for one in generator.sample(articles, min(len(articles) // 10, 10 * _LOOKUPS)):
        name = one.path.split(" > ")[0].split("(")[0]
        wording = generator.choice(("", "规定了什么", "的内容", "是什么"))
        place = _middle(one.number, one.start, min(one.end, one.start + 80))
        yield Labelled(f"{name}{one.article}{wording}", "lookup", [[place]])
        if generator.random() < 0.5:
            own = {article_key(str(a.article)) for a in articles if a.number == one.number}
            absent = len(own) + generator.randint(5, 200)
            yield Labelled(f"{name}第{absent}条{wording}", "lookup", [])
