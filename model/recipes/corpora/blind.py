"""Model-written questions that are labelled with every place that would be a right answer.

`data/blind` asks of the library's real collections. Its questions were written from the file names
alone and labelled afterwards, so they are short, bare and often unanswerable, as users' are.
`data/pooled.jsonl` adds places that those labels missed: a reader gave them, and a model judged
that they answer too. `data/seen` has the form of `data/blind`, but was written from the text.
`data/small` holds small model-written documents, each with its questions.
"""

import json
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from dureader.documents import Document
from dureader.files import extract
from dureader.records import VERDICTS
from model.recipes.sources import DATA

_DRIFT = 3000
"""How far a change to a parser may have moved a place since it was labelled."""


class Place(NamedTuple):
    """The shortest text that a right answer must hold."""

    document: int
    start: int
    end: int
    steps: tuple[int, int] | None = None
    """The whole procedure or list that it is part of."""


@dataclass(frozen=True)
class Labelled:
    question: str
    kind: str
    answers: list[list[Place]]
    """Alternatives, each of places that are all needed. Empty if the documents do not answer."""
    verdict: str | None = None


@dataclass(frozen=True)
class LabelledCollection:
    name: str
    documents: list[Document]
    questions: list[Labelled]


def library_questions(
    data: Path,
    drops: Counter[str],
    labels: str = "blind",
    only: Collection[str] | None = None,
    pooled: bool = False,
) -> Iterator[LabelledCollection]:
    """Each collection in `data`/library that has questions in the folder `labels`."""
    for file in sorted((DATA / labels).glob("*.jsonl")):
        if only is not None and file.stem not in only:
            continue
        folder = data / "library" / file.stem
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        named = ((path.relative_to(folder).as_posix(), path.read_bytes()) for path in files)
        documents = [document for one in named for document in extract(*one)]
        numbers, questions = {one.id: n for n, one in enumerate(documents)}, []
        added = _pooled(file.stem) if pooled else {}
        for record in _records(file):
            stored = record["answers"] + added.get(record["question"], [])
            found = [[_place(documents, numbers, p) for p in one] for one in stored]
            answers = [list(filter(None, one)) for one in found if all(one)]
            if record["answers"] and not answers:
                drops["its place is no longer in the text"] += 1
            else:
                verdict = record.get("verdict")
                questions.append(Labelled(record["question"], record["kind"], answers, verdict))
        if documents:
            yield LabelledCollection(file.stem, documents, questions)


def small_documents(drops: Counter[str]) -> Iterator[LabelledCollection]:
    """Each small document as a collection of its own."""
    for file in sorted((DATA / "small").glob("*.jsonl")):
        for number, record in enumerate(_records(file)):
            documents, questions = extract(record["name"], record["text"].encode()), []
            for question, keys, *form in record["questions"]:
                answers = [[p] for key in keys for p in _occurrence(documents, key)]
                if keys and not answers:
                    drops["its key is not in the extracted text"] += 1
                    continue
                verdict = next((one for one in form if one in VERDICTS), None)
                kind = "howto" if "steps" in form else "yesno" if verdict else "short"
                questions.append(Labelled(question, kind, answers, verdict))
            yield LabelledCollection(f"{file.stem}/{number}", documents, questions)


def _pooled(name: str) -> dict[str, list[Any]]:
    records = _records(DATA / "pooled.jsonl")
    return {one["question"]: one["answers"] for one in records if one["collection"] == name}


def _records(file: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, file.read_text(encoding="utf-8").splitlines())


def _place(
    documents: list[Document], numbers: dict[Any, int], stored: dict[str, Any]
) -> Place | None:
    """Labels hold no text of the documents, only its checksum, by which it is found again."""
    if (number := numbers.get(stored["document"])) is None:
        return None
    text, size = documents[number].text, stored["end"] - stored["start"]
    for shift in (sign * step for step in range(_DRIFT) for sign in (1, -1)):
        start = stored["start"] + shift
        if start >= 0 and zlib.crc32(text[start : start + size].encode()) == stored["crc"]:
            first, last = stored.get("steps", (0, 0))
            steps = (max(first + shift, 0), min(last + shift, len(text))) if last else None
            return Place(number, start, start + size, steps)
    return None


def _occurrence(documents: list[Document], key: str) -> list[Place]:
    """`50元@2` is the second 50元."""
    words, count = re.findall(r"^(.+?)(?:@(\d+))?$", key)[0]
    places = [
        Place(number, *found.span())
        for number, document in enumerate(documents)
        for found in re.finditer(re.escape(words), document.text)
    ]
    return places[int(count or 1) - 1 :][:1]
