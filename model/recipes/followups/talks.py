"""Turns with their history: model-written follow-ups, changes of topic, and Doc2Bot's dialogues."""

import json
import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from dureader.documents import Document
from dureader.query.history import Turn, parse_history
from dureader.records import TextSpan
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage
from dureader.rewriting.followups.resolve import searcher
from dureader.rewriting.followups.step import Search
from model.encoder.questions import Asked
from model.recipes.corpora.blind import library_questions
from model.recipes.corpora.public import node_tree
from model.recipes.corpora.written import written_collections
from model.recipes.sources import DATA

_FOLLOW_UPS = DATA / "followups.jsonl"
"""Each is written for one of the model-written questions, and shares its evidence."""
_SWITCH_EVERY, _SHORT_EVERY, _SHORT = 8, 4, 12


@dataclass(frozen=True)
class Talk:
    kind: str
    """`followup`, `switch`, `short switch` or `dialogue`."""
    typed: str
    history: Sequence[Turn]
    meant: str | None
    """The same, standing alone, if that is known."""
    evidence: Sequence[TextSpan]
    index: Index
    held: bool

    @property
    def switches(self) -> bool:
        return self.kind.endswith("switch")

    @cached_property
    def search(self) -> Search:
        return searcher(self.index)

    def grounds(self, passage: Passage) -> bool:
        return any(
            number == passage.number and start < passage.end and passage.start < end
            for number, start, end in self.evidence
        )

    def rank(self, question: str) -> int | None:
        """Where the evidence comes among the few best passages, from 1."""
        return next(
            (n for n, one in enumerate(self.search(question), 1) if self.grounds(one)), None
        )


def written_talks(data: Path) -> Iterator[Talk]:
    follow_ups: dict[str, list[dict[str, Any]]] = {}
    for record in _records(_FOLLOW_UPS):
        follow_ups.setdefault(record["question"], []).append(record)
    generator = random.Random(0)
    for split in written_collections(data, Counter()):
        index = Index.of(split.held.documents)
        for held, part in enumerate(split):
            questions = [one for one in part.questions if one.answerable and one.kind != "real"]
            for number, asked in enumerate(questions):
                talk = Talk(
                    "switch", asked.question, (), asked.question, asked.evidence, index, bool(held)
                )
                if asked.typed:
                    history = parse_history(asked.history)
                    yield replace(talk, kind=asked.kind, typed=asked.typed, history=history)
                elif number % _SWITCH_EVERY == 0:
                    yield replace(talk, history=_other_topics(asked, questions, generator))
                for record in follow_ups.pop(asked.question, ()):
                    yield replace(
                        talk,
                        kind="followup",
                        typed=record["typed"],
                        history=parse_history(record["history"]),
                        meant=record.get("meant", asked.question),
                        held=talk.held or record.get("held", False),
                    )


def _other_topics(asked: Asked, questions: Sequence[Asked], generator: random.Random) -> list[Turn]:
    """Questions on other evidence: half the time in the same document, which is harder to tell."""
    others = [one for one in questions if one.evidence != asked.evidence]
    near = [one for one in others if one.evidence[0].document == asked.evidence[0].document]
    pool = near if near and generator.random() < 0.5 else others
    return [Turn(one.question) for one in generator.choices(pool, k=generator.choice((1, 1, 2, 4)))]


def short_switches(data: Path) -> Iterator[Talk]:
    """Short blind questions, each after another of its collection. A third of those are held."""
    generator = random.Random(0)
    for number, collection in enumerate(library_questions(data, Counter())):
        index = Index.of(collection.documents)
        asked = [one for one in collection.questions if one.answers and one.kind != "typo"]
        for one in [one for one in asked if len(one.question) <= _SHORT][::_SHORT_EVERY]:
            before = generator.choice([other for other in asked if other.answers != one.answers])
            evidence = [TextSpan(*place[:3]) for places in one.answers for place in places]
            text, history = one.question, [Turn(before.question)]
            yield Talk("short switch", text, history, text, evidence, index, number % 3 == 0)


def dialogue_talks(folder: Path, domains: Collection[str]) -> Iterator[Talk]:
    """Each user's turn but the first that is answered from the text. A domain is searched whole."""
    for domain in domains:
        documents: list[Document] = []
        nodes = {}
        for stored in _records(folder / "documents.jsonl"):
            if stored["domain"] == domain:
                document, ranges = node_tree(stored["graph"])
                for node, place in ranges.items():
                    nodes[stored["file"], node] = TextSpan(len(documents), *place)
                documents.append(replace(document, title=stored["name"]))
        index = Index.of(documents)
        dialogues = (one for one in _records(folder / "dialogs.jsonl") if one["domain"] == domain)
        for number, dialogue in enumerate(dialogues):
            history: list[Turn] = []
            for turn, reply in zip(dialogue["turns"], dialogue["turns"][1:], strict=False):
                if turn["role"] != "user" or not (typed := turn["utterance"].strip()):
                    continue
                keys = ((reply["document"], node) for node in reply["grounding_id"])
                evidence = [nodes[key] for key in keys if key in nodes]
                if history and evidence and reply["act"].startswith("ans/"):
                    yield Talk("dialogue", typed, history, None, evidence, index, number % 4 == 0)
                history = [*history, Turn(typed, reply["utterance"])]


def _records(file: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, file.read_text(encoding="utf-8").splitlines())
