"""Questions that no network trained on, asked in each of the ways in which users ask."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from dureader.checking import squeezed
from dureader.documents import Document, Kind
from dureader.query.parse import parse_query
from dureader.retrieval.found import Found
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage, Range, split
from model.encoder.questions import Asked, Collection
from model.recipes.corpora.public import tables
from model.recipes.corpora.written import held_collections
from model.recipes.corpora.public import held_wikipedia

_MAX_LENGTH, _MAX_STEPS = 250, 800
_COVERED = 0.6


@dataclass(frozen=True)
class Trial:
    asked: Asked
    found: Found
    way: str
    """What it is asked of, by which figures are reported."""
    home: Document
    """The document with the evidence."""
    shift: int = 0
    """Where the text that is given starts in `home`, if it is only a part."""

    def overlaps(self, passage: Passage) -> bool:
        """Whether an answer from this passage could be right."""
        if not self.asked.answerable or passage.document.id != self.home.id:
            return False
        _, start, end = self.asked.answer or self.asked.evidence[0]
        ranges = [
            (at + self.shift, at + self.shift + len(t))
            for t, at in passage.pieces
            if at is not None
        ]
        return any(first < end and start < last for first, last in ranges)

    def accepts(self, document: Document, answer: Range) -> bool:
        """As `dureader check` would mark it. With no short answer, most evidence must show."""
        asked, shown = self.asked, squeezed(document.text[slice(*answer)])
        _, start, end = asked.evidence[0]
        longest = _MAX_STEPS if asked.kind == "howto" else max(_MAX_LENGTH, end - start + 50)
        if not asked.answerable or document.id != self.home.id or len(shown) > longest:
            return False
        shared = min(end, answer[1] + self.shift) - max(start, answer[0] + self.shift)
        if asked.answer is None:
            return shared >= _COVERED * min(end - start, _MAX_LENGTH)
        wanted = squeezed(self.home.text[slice(*asked.answer[1:])])
        return wanted in shown and (shared > 0 or len(wanted) > 5 or self.way.startswith("cmrc"))


def all_trials(data: Path) -> Iterator[Trial]:
    generator = random.Random(0)
    collections = held_collections(data)
    indexes = [Index.of(one.documents) for one in collections]
    for number, collection in enumerate(collections):
        for asked in (one for one in collection.questions if one.exact):
            home, draw = collection.documents[asked.evidence[0].document], generator.random()
            trial = _searched(asked, home, indexes[number], "collections")
            yield trial
            if draw < 0.4 or asked.kind in ("unanswerable", "close", "keyword"):
                yield from _section_alone(asked, home)
            elif draw < 0.52:
                yield from _rival_alone(trial, generator)
            elif draw < 0.56:
                elsewhere = indexes[number - 1 - generator.randrange(len(indexes) - 1)]
                yield _searched(_unanswerable(asked), home, elsewhere, "off topic")
    wikipedia = _with_ids(held_wikipedia(data))
    index = Index.of(wikipedia.documents)
    for number, asked in enumerate(wikipedia.questions):
        home, (_, start, end) = wikipedia.documents[asked.evidence[0].document], asked.evidence[0]
        if number % 4 == 1:
            yield _searched(asked, home, index, "cmrc, indexed")
        elif number % 4:
            yield _given(asked, home, home.text, "cmrc")
        elif asked.answer:
            rest = home.text[:start] + home.text[end:]
            if home.text[slice(*asked.answer[1:])] not in rest and rest.strip():
                yield _given(_unanswerable(asked), home, rest, "cmrc")
    held = _with_ids(tables(data / "imtqa", Counter()).held)
    for asked in held.questions:
        home = held.documents[asked.evidence[0].document]
        if asked.answer:
            yield Trial(asked, Found(parse_query(asked.question), [home]), "imtqa", home)


def _with_ids(collection: Collection) -> Collection:
    named = [replace(one, id=number) for number, one in enumerate(collection.documents)]
    return replace(collection, documents=named)


def _searched(asked: Asked, home: Document, index: Index, way: str) -> Trial:
    return Trial(asked, Found(parse_query(asked.question), index), way, home)


def _unanswerable(asked: Asked) -> Asked:
    return replace(asked, answerable=False, verdict=None)


def _rival_alone(trial: Trial, generator: random.Random) -> Iterator[Trial]:
    """A passage of another document that shares the question's words."""
    rivals = [one for one in trial.found.matches[3:] if one.document.id != trial.home.id]
    if rivals := [one for one in rivals if one.kind != Kind.ROW]:
        rival = generator.choice(rivals)
        yield _given(_unanswerable(trial.asked), trial.home, rival.text, "pasted", rival.path)


def _section_alone(asked: Asked, home: Document) -> Iterator[Trial]:
    """A few pasted sentences, with no rivals to tell how good a match is."""
    _, start, end = asked.evidence[0]
    for passage in split(home):
        if passage.start <= start and end <= passage.end and asked.kind != "table":
            yield _given(asked, home, passage.text, "pasted", passage.path, passage.start)


def _given(
    asked: Asked, home: Document, text: str, way: str, title: str | None = None, shift: int = 0
) -> Trial:
    found = Found(parse_query(asked.question), [Document(text, title, home.id)])
    return Trial(asked, found, way, home, shift)
