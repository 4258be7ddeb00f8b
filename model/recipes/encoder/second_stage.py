"""The examples of the encoder's second stage: what the first left it lacking, among revision."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from dureader.storage import read_json
from model.encoder.examples import NO_SIDE, NO_SPAN, Example, LabelledPassage
from model.encoder.questions import Collection, ExampleMaker, excerpt, right_row, wrong_row
from model.recipes.corpora.library import library
from model.recipes.corpora.public import tables
from model.recipes.corpora.written import written_collections
from model.recipes.encoder.families import Families
from model.recipes.encoder.lookalikes import with_other_names, with_relatives
from model.recipes.encoder.sampling import verdict_drills
from model.recipes.encoder.short import bare_questions, cell_questions, unlabelled

GROUPS = {
    "cmrc": 750,
    "written": 90,
    "unanswerable": 120,
    "bare": 280,
    "keywords": 50,
    "library": 180,
    "table": 130,
    "cells": 110,
    "joined": 220,
    "other name": 600,
    "relative": 330,
    "facts": 900,
    "features": 400,
    "boxes": 250,
    "verdict": 480,
}
"""How many groups of each kind are taken. A group's examples share a training step."""
RANKED = ("written", "bare", "keywords", "library")
"""The kinds whose relevance is held to the teachers'."""
_WIKIPEDIA, _NOT_WRITTEN = ("cmrc", "drcd"), ("cmrc", "drcd", "imtqa", "rule", "yesno")
_JOINERS = ("{}？{}", "{}，{}", "{}，另外{}", "{}？还有{}", "{}，以及{}")
Group = list[Example]


def second_examples(
    data: Path, first: Sequence[Example], limit: int | None = None
) -> list[Example]:
    """`first` are all the examples that the first stage was sampled from.

    With `limit`, only so many of each source's questions are taken, and one of the library's
    collections.
    """
    generator = random.Random(1)
    # Its table rows have the whole row as their evidence. Here the evidence is the answer's cells.
    prose = [one for one in first if not any(map(_is_table_row, one.rows[:1]))]
    kinds = {
        **_revision(prose, generator),
        **_new(data, prose, generator, limit),
        "joined": list(_joined(prose, generator)),
        "verdict": list(verdict_drills(prose, generator)),
    }
    groups = [
        [one._replace(source=kind, follows=at > 0) for at, one in enumerate(group)]
        for kind, count in GROUPS.items()
        for group in generator.sample(kinds[kind], min(count, len(kinds[kind])))
    ]
    generator.shuffle(groups)
    return [example for group in groups for example in group]


def _revision(examples: Sequence[Example], generator: random.Random) -> dict[str, list[Group]]:
    kinds: dict[str, list[Group]] = {"cmrc": [], "written": [], "unanswerable": []}
    for example in _distinct(examples):
        first = example.rows[0]
        if example.source == "cmrc":
            rows = example.rows[: generator.choice((1, 1, 1, 1, 2))]
            if generator.random() < 0.3:
                rows = [excerpt(first, 150, generator)]
            kinds["cmrc"].append([example._replace(rows=rows)])
        elif example.source not in _NOT_WRITTEN and first.verdict in (None, NO_SIDE):
            kind, count = ("written", 4) if first.right else ("unanswerable", 1)
            kinds[kind].append([example._replace(rows=example.rows[:count])])
    return kinds


def _new(
    data: Path, prose: Sequence[Example], generator: random.Random, limit: int | None
) -> dict[str, list[Group]]:
    written = [split.train.first(limit) for split in written_collections(data, Counter())]
    keywords = {one["问题"]: one["关键词"] for one in read_json(data / "lecoqa" / "queries.json")}
    real = [one for one in written[0].questions if isinstance(keywords.get(one.question), str)]
    by_keyword = [replace(one, question=keywords[one.question]) for one in real]
    bare = [one for c in written for one in _ranked(bare_questions(c), generator, at_home=True)]
    tabled = tables(data / "imtqa", Counter(), scattered=True).train.first(limit)
    rows = list(_table_examples(tabled, generator))
    queries: list[Example] = []
    cells: list[Example] = []
    for collection in islice(library(data), limit and 1):
        maker = ExampleMaker(collection.documents, generator)
        given = [one.question for one in (*real, *by_keyword)] * (collection.name == "localrules")
        queries += unlabelled(maker, 40 if given else 12, given, generator)
        cells += cell_questions(maker.passages, generator)
    short = [
        one._replace(rows=[excerpt(one.rows[0], 40, generator)])
        for one in _distinct([*bare, *prose])
        if one.source not in ("rule", *_WIKIPEDIA) and one.rows[0].evidence
    ]
    families = Families(generator)
    return {
        "bare": _alone(bare),
        "keywords": _alone(_ranked(replace(written[0], questions=by_keyword), generator)),
        "library": _alone(queries),
        "table": _alone(one for one in rows if one.source == "table"),
        "cells": _alone(one for one in rows if one.source == "cells"),
        "other name": list(with_other_names([*rows, *cells, *short], generator)),
        "relative": list(with_relatives([*short, *rows], families.subjects(), generator)),
        "facts": [families.facts() for _ in range(GROUPS["facts"])],
        "features": [families.features() for _ in range(GROUPS["features"])],
        "boxes": [families.boxes() for _ in range(GROUPS["boxes"])],
    }


def _ranked(
    collection: Collection, generator: random.Random, at_home: bool = False
) -> Iterator[Example]:
    maker = ExampleMaker(collection.documents, generator)
    for asked in collection.questions:
        rivals = maker.sample(maker.rivals(asked, at_home=at_home), 2)
        if example := maker.example(asked, rivals):
            yield example._replace(rows=list(map(_cell_as_evidence, example.rows)))


def _table_examples(collection: Collection, generator: random.Random) -> Iterator[Example]:
    """Every row that holds an answer's cell is right, and those cells are its evidence."""
    maker = ExampleMaker(collection.documents, generator)
    for asked in collection.questions:
        rows = []
        for passage in maker.holding(asked)[:4]:
            own = tuple(one for one in asked.evidence if passage.start <= one[1] < passage.end)
            if own:
                row = right_row(replace(asked, evidence=own, answer=own[0], exact=True), passage)
                rows.append(row if len(own) == 1 else row._replace(span=None))
        rivals = maker.sample(maker.rivals(asked, 6, at_home=True), 2)
        if rows:
            rows += [wrong_row(asked, one, 0.7) for one in rivals]
            yield Example(asked.question, rows, "table" if len(asked.evidence) == 1 else "cells")


def _joined(examples: Sequence[Example], generator: random.Random) -> Iterator[Group]:
    """Two questions on one document, asked at once. Each answer's sentences are marked."""
    by_document = defaultdict(list)
    for example in _distinct(examples):
        row = example.rows[0]
        if row.evidence and row.span not in (None, NO_SPAN) and len(example.question) < 24:
            by_document[example.source, row.path.split(" > ")[0]].append(example)
    for (source, title), own in by_document.items():
        if source == "drcd" or not title or title.startswith(("doc", "文档")):
            continue
        pairs = zip(own[::2], own[1::2], strict=False)
        for one, other in islice(pairs, 1 if source == "cmrc" else 9):
            a, b = one.rows[0], other.rows[0]
            if a.evidence == b.evidence or (source == "cmrc" and generator.random() < 0.8):
                continue
            rows = [a, b]
            if a.pieces == b.pieces:
                both = sorted({*(a.evidence or ()), *(b.evidence or ())})
                rows = [a._replace(span=None, evidence=tuple(both))]
            elif _overlap(a, b):
                continue
            question = generator.choice(_JOINERS).format(one.question.rstrip("？?"), other.question)
            yield [Example(question, rows)]


def _overlap(one: LabelledPassage, other: LabelledPassage) -> bool:
    a, b = ([(at, at + len(t)) for t, at in row.pieces if at is not None] for row in (one, other))
    return a[0][0] < b[-1][1] and b[0][0] < a[-1][1]


def _is_table_row(row: LabelledPassage) -> bool:
    return any(start is None and text != "\n" for text, start in row.pieces)


def _cell_as_evidence(row: LabelledPassage) -> LabelledPassage:
    if not (row.right and _is_table_row(row)):
        return row
    return row._replace(evidence=(row.span,) if row.span and row.span != NO_SPAN else None)


def _distinct(examples: Iterable[Example]) -> list[Example]:
    return list({one.question.rstrip("？?"): one for one in examples}.values())


def _alone(examples: Iterable[Example]) -> list[Group]:
    return [[one] for one in examples]
