"""All the lessons of the built-in model: those that it learns from, and those that are held."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dureader.documents import Document, Kind
from dureader.query.parse import find_codes
from dureader.retrieval.passages import Passage
from dureader.text.clean import fold
from model.builtin.claims import fact_pairs, modal_pairs, other_number
from model.builtin.public import dialogues, tables, wikipedia
from model.builtin.written import DATA, Split, written_collections
from model.encoder.lessons import NO_SPAN, Lesson, Shown
from model.encoder.teaching import Asked, Collection, Teacher, right_row, with_cut, wrong_row

_HELD_PASSAGES, _WHOLE, _HELD_RIVALS = 130, 640, 19
_WRITTEN_COPIES, _REAL_COPIES, _RIVALS = 3, 2, 6
_PAIRS_A_COLLECTION = 700


def held_wikipedia(data: Path) -> Collection:
    """The passages of CMRC's trial set that the model never trained on, with their questions."""
    return _cmrc(data, Counter()).held


class Course:
    def __init__(self, data: Path) -> None:
        self.drops: Counter[str] = Counter()
        self._random = random.Random(0)
        self._written = list(written_collections(data, self.drops))
        self._cmrc, self._tables = _cmrc(data, self.drops), tables(data / "imtqa", self.drops)
        self._drcd = wikipedia("drcd", [data / "drcd" / "dev.json"], self.drops)
        self._dialogues = dialogues(data / "doc2bot", self.drops)

    def training(self) -> Iterator[Lesson]:
        parts = {
            **{one.name: self._wikipedia(one) for one in (self._cmrc.train, self._drcd)},
            "imtqa": self._ranked(self._tables.train, copies=1, at_home=True),
            "doc2bot": self._ranked(self._dialogues, copies=1, at_home=True),
            **{one.name: self._ranked(one) for one, _ in self._written},
            "yesno": (lesson for _ in range(2) for lesson in _verdicts()),
        }
        for name, lessons in parts.items():
            yield from (self._varied(one)._replace(source=one.source or name) for one in lessons)

    def held(self) -> Iterator[Lesson]:
        """Each among its closest lexical rivals, as it was written."""
        for _, collection in (*self._written, self._tables, self._cmrc):
            teacher = Teacher(collection.documents, self._random)
            public = collection.name in ("imtqa", "cmrc")
            for asked in collection.questions:
                rivals = teacher.rivals(asked, 5 if public else _HELD_RIVALS)
                source = collection.name if public else asked.kind
                if lesson := teacher.lesson(asked, rivals, source):
                    yield lesson

    def _ranked(
        self, collection: Collection, copies: int | None = None, at_home: bool = False
    ) -> Iterator[Lesson]:
        """Each copy of a question meets other rivals. With `at_home`, other documents may be as
        right as its own, and give none."""
        teacher, chance = Teacher(collection.documents, self._random), self._random.random
        for asked in collection.questions:
            rivals = teacher.rivals(asked, at_home=at_home)
            for _ in range(copies or (_WRITTEN_COPIES if asked.exact else _REAL_COPIES)):
                count = _RIVALS if asked.answerable and not at_home else _RIVALS // 2
                if (lesson := teacher.lesson(asked, teacher.sample(rivals, count))) is None:
                    self.drops["an answer in no passage"] += 1
                    break
                whole_sentences = asked.kind != "table" and not asked.verdict
                yield (
                    with_cut(lesson, self._random) if whole_sentences and chance() < 0.3 else lesson
                )
            if asked.answerable and (other := self._other_code(asked, teacher)):
                yield other
        pairs = list(modal_pairs(teacher.passages, self._random))
        for pair in self._random.sample(pairs, min(len(pairs), _PAIRS_A_COLLECTION)):
            yield from (lesson._replace(source="rule") for lesson in pair)

    def _wikipedia(self, collection: Collection) -> Iterator[Lesson]:
        teacher, chance = Teacher(collection.documents, self._random), self._random.random
        for asked in collection.questions:
            rivals = teacher.sample(teacher.rivals(asked, 5), 2)
            document = collection.documents[asked.evidence[0].document]
            if chance() < 0.55 and len(document.text) <= _WHOLE:
                # A whole text names its subject, and so needs no title.
                titled, own = chance() < 0.4, asked.evidence[0].document
                others = [one for one in rivals if one.number != own][:1]
                rows = [right_row(asked, _whole(document, own))]
                rows += [wrong_row(asked, _whole(one.document, one.number)) for one in others]
                rows = [row if titled else row._replace(path="") for row in rows]
                lesson: Lesson | None = Lesson(asked.question, rows)
            else:
                lesson = teacher.lesson(asked, rivals)
            if lesson is None:
                self.drops["an answer in no passage"] += 1
                continue
            yield with_cut(lesson, self._random) if chance() < 0.35 else lesson
            if chance() < 0.12 and (other := self._other_subject(asked, teacher, rivals)):
                yield other
            if chance() < 0.5 and (other := self._other_code(asked, teacher)):
                yield other
        for pair in fact_pairs(collection, self._random):
            for asked in pair if chance() < 0.7 else ():
                if lesson := teacher.lesson(asked, [], "rule"):
                    yield with_cut(lesson, self._random) if chance() < 0.3 else lesson

    def _other_subject(
        self, asked: Asked, teacher: Teacher, rivals: Sequence[Passage]
    ) -> Lesson | None:
        """The question about a like article's subject, of which the passage says nothing."""
        for passage in teacher.holding(asked)[:1]:
            title = passage.document.title or "\0"
            for other in filter(None, (rival.document.title for rival in rivals)):
                if (
                    title in asked.question
                    and other not in passage.searchable
                    and title not in other
                ):
                    return _contrast(asked, asked.question.replace(title, other), passage)
        return None

    def _other_code(self, asked: Asked, teacher: Teacher) -> Lesson | None:
        """The question about another year or model than the one that the passage has."""
        question = fold(asked.question)
        codes = re.findall(r"\d{4}(?=年)|[a-z]+-?\d+[a-z]*", question)
        codes = [code for code in codes if code.isdigit() or find_codes(code)]
        for passage in teacher.holding(asked)[:1] if codes and not asked.verdict else ():
            code, text = self._random.choice(codes), fold(passage.searchable)
            if code in text and (other := other_number(code, self._random)) not in text:
                return _contrast(asked, question.replace(code, other), passage)
        return None

    def _varied(self, lesson: Lesson) -> Lesson:
        """Neither a question mark nor a title should decide anything."""
        question, draw = lesson.question.strip(), self._random.random()
        if self._random.random() < 0.4:
            question = question[:-1] if question.endswith(("？", "?")) else f"{question}？"
        name = self._random.choice(["", "", f"doc{int(draw * 999)}", f"文档{int(draw * 99)}"])
        rows = []
        for row in lesson.rows:
            # A passage's subject often stands only in its path, so a path seldom goes altogether.
            _, *headings = row.path.split(" > ")
            renamed = draw < (0.2 if headings or not row.path else 0.06)
            path = " > ".join(filter(None, [name, *headings]))
            rows.append(row._replace(path=path) if renamed else row)
        return lesson._replace(question=question, rows=rows)


def _contrast(asked: Asked, question: str, passage: Passage) -> Lesson:
    return Lesson(question, [wrong_row(asked, passage, 1)], "rule")


def _whole(document: Document, number: int) -> Passage:
    reach = (0, min(len(document.text), _WHOLE))
    return Passage(document, *reach, (), reach, Kind.PARAGRAPH, number=number)


def _cmrc(data: Path, drops: Counter[str]) -> Split:
    """The last passages of the trial set are held."""
    files = [data / "cmrc2018" / name for name in ("train.json", "trial.json")]
    every = wikipedia("cmrc", files, drops)
    kept = len(every.documents) - _HELD_PASSAGES
    split = Split(Collection("cmrc", every.documents[:kept]), replace(every, questions=[]))
    for asked in every.questions:
        (split.train if asked.evidence[0].document < kept else split.held).questions.append(asked)
    return split


def _verdicts() -> Iterator[Lesson]:
    lines = (DATA / "yesno.train.jsonl").read_text(encoding="utf-8").splitlines()
    for example in map(json.loads, lines):
        row = Shown("", ((example["evidence"], 0),), True, 1, NO_SPAN, None, example["verdict"])
        yield Lesson(example["question"], [row])
