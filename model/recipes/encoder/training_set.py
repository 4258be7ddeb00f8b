"""All the examples from which the encoder's first stage is sampled."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from dureader.documents import Document, Kind
from dureader.query.parse import find_codes
from dureader.retrieval.passages import Passage
from dureader.text.clean import fold
from model.encoder.examples import NO_SPAN, Example, LabelledPassage
from model.encoder.questions import Asked, Collection, ExampleMaker, right_row, with_cut, wrong_row
from model.recipes.corpora.public import cmrc, dialogues, tables, wikipedia
from model.recipes.corpora.written import DATA, written_collections
from model.recipes.encoder.claims import fact_pairs, modal_pairs, other_number

_WHOLE = 640
_WRITTEN_COPIES, _REAL_COPIES, _RIVALS = 3, 2, 6
_PAIRS_A_COLLECTION = 700


class TrainingSet:
    def __init__(self, data: Path, limit: int | None = None) -> None:
        """With `limit`, only so many of each source's questions are taken."""
        self.drops: Counter[str] = Counter()
        self._data, self._limit, self._random = data, limit, random.Random(0)

    def training(self) -> Iterator[Example]:
        data, limit, drops = self._data, self._limit, self.drops
        written = [split.train.first(limit) for split in written_collections(data, drops)]
        articles = cmrc(data, drops).train, wikipedia("drcd", [data / "drcd" / "dev.json"], drops)
        at_home = tables(data / "imtqa", drops).train, dialogues(data / "doc2bot", drops)
        parts = {
            **{one.name: self._wikipedia(one.first(limit)) for one in articles},
            **{one.name: self._ranked(one.first(limit), 1, at_home=True) for one in at_home},
            **{one.name: self._ranked(one) for one in written},
            "yesno": (example for _ in range(2) for example in _verdicts()),
        }
        for name, examples in parts.items():
            yield from (self._varied(one)._replace(source=one.source or name) for one in examples)

    def _ranked(
        self, collection: Collection, copies: int | None = None, at_home: bool = False
    ) -> Iterator[Example]:
        """Each copy of a question meets other rivals.

        With `at_home` they come only from its own document, since others may be as right.
        """
        maker, chance = ExampleMaker(collection.documents, self._random), self._random.random
        for asked in collection.questions:
            rivals = maker.rivals(asked, at_home=at_home)
            for _ in range(copies or (_WRITTEN_COPIES if asked.exact else _REAL_COPIES)):
                count = _RIVALS if asked.answerable and not at_home else _RIVALS // 2
                if (example := maker.example(asked, maker.sample(rivals, count))) is None:
                    self.drops["an answer in no passage"] += 1
                    break
                whole_sentences = asked.kind != "table" and not asked.verdict
                yield (
                    with_cut(example, self._random)
                    if whole_sentences and chance() < 0.3
                    else example
                )
            if asked.answerable and (other := self._other_code(asked, maker)):
                yield other
        pairs = list(modal_pairs(maker.passages, self._random))
        for pair in self._random.sample(pairs, min(len(pairs), _PAIRS_A_COLLECTION)):
            yield from (example._replace(source="rule") for example in pair)

    def _wikipedia(self, collection: Collection) -> Iterator[Example]:
        maker, chance = ExampleMaker(collection.documents, self._random), self._random.random
        for asked in collection.questions:
            rivals = maker.sample(maker.rivals(asked, 5), 2)
            document = collection.documents[asked.evidence[0].document]
            if chance() < 0.55 and len(document.text) <= _WHOLE:
                # A whole text names its subject, and so needs no title.
                titled, own = chance() < 0.4, asked.evidence[0].document
                others = [one for one in rivals if one.number != own][:1]
                rows = [right_row(asked, _whole(document, own))]
                rows += [wrong_row(asked, _whole(one.document, one.number)) for one in others]
                rows = [row if titled else row._replace(path="") for row in rows]
                example: Example | None = Example(asked.question, rows)
            else:
                example = maker.example(asked, rivals)
            if example is None:
                self.drops["an answer in no passage"] += 1
                continue
            yield with_cut(example, self._random) if chance() < 0.35 else example
            if chance() < 0.12 and (other := self._other_subject(asked, maker, rivals)):
                yield other
            if chance() < 0.5 and (other := self._other_code(asked, maker)):
                yield other
        for pair in fact_pairs(collection, self._random):
            for asked in pair if chance() < 0.7 else ():
                if example := maker.example(asked, [], "rule"):
                    yield with_cut(example, self._random) if chance() < 0.3 else example

    def _other_subject(
        self, asked: Asked, maker: ExampleMaker, rivals: Sequence[Passage]
    ) -> Example | None:
        """The question about a like article's subject, of which the passage says nothing."""
        for passage in maker.holding(asked)[:1]:
            title = passage.document.title or "\0"
            for other in filter(None, (rival.document.title for rival in rivals)):
                if (
                    title in asked.question
                    and other not in passage.searchable
                    and title not in other
                ):
                    return _contrast(asked, asked.question.replace(title, other), passage)
        return None

    def _other_code(self, asked: Asked, maker: ExampleMaker) -> Example | None:
        """The question about another year or model than the one that the passage has."""
        question = fold(asked.question)
        codes = re.findall(r"\d{4}(?=年)|[a-z]+-?\d+[a-z]*", question)
        codes = [code for code in codes if code.isdigit() or find_codes(code)]
        for passage in maker.holding(asked)[:1] if codes and not asked.verdict else ():
            code, text = self._random.choice(codes), fold(passage.searchable)
            if code in text and (other := other_number(code, self._random)) not in text:
                return _contrast(asked, question.replace(code, other), passage)
        return None

    def _varied(self, example: Example) -> Example:
        """Neither a question mark nor a title should decide anything."""
        question, draw = example.question.strip(), self._random.random()
        if self._random.random() < 0.4:
            question = question[:-1] if question.endswith(("？", "?")) else f"{question}？"
        name = self._random.choice(["", "", f"doc{int(draw * 999)}", f"文档{int(draw * 99)}"])
        rows = []
        for row in example.rows:
            # A passage's subject often stands only in its path, so a path seldom goes altogether.
            _, *headings = row.path.split(" > ")
            renamed = draw < (0.2 if headings or not row.path else 0.06)
            path = " > ".join(filter(None, [name, *headings]))
            rows.append(row._replace(path=path) if renamed else row)
        return example._replace(question=question, rows=rows)


def _contrast(asked: Asked, question: str, passage: Passage) -> Example:
    return Example(question, [wrong_row(asked, passage, 1)], "rule")


def _whole(document: Document, number: int) -> Passage:
    reach = (0, min(len(document.text), _WHOLE))
    return Passage(document, *reach, (), reach, Kind.PARAGRAPH, number=number)


def _verdicts() -> Iterator[Example]:
    lines = (DATA / "yesno.train.jsonl").read_text(encoding="utf-8").splitlines()
    for example in map(json.loads, lines):
        row = LabelledPassage(
            "", ((example["evidence"], 0),), True, 1, NO_SPAN, None, example["verdict"]
        )
        yield Example(example["question"], [row])
