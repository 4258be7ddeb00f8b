"""The model-written questions, and STARD's real ones, as collections with located evidence."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from dureader.documents import Document
from dureader.files import extract
from dureader.records import TextSpan
from dureader.storage import read_json
from dureader.text.numbering import article_key
from model.encoder.questions import Asked, Collection
from model.recipes.corpora.locate import Locator
from model.recipes.sources import DATA

_ARTICLE = re.compile(r"(.+?)(第[零〇一二三四五六七八九十百千]+条.*)")
# The laws that the model is measured on.
_MEASURED = re.compile(
    "(中华人民共和国)?(居民身份证法|消防法|食品安全法|道路交通安全.*|义务教育法|护照法|邮政法|契税法|旅游法"
    "|车辆购置税法|车船税法|印花税法|学位法|保险法|快递暂行条例|物业管理条例|居住证暂行条例)"
)


class Split(NamedTuple):
    """`train` has no held document. `held` has all the documents, and the held ones' questions."""

    train: Collection
    held: Collection


def held_collections(data: Path) -> list[Collection]:
    """The questions that the model never trained on. `data` holds stard/ and collections/."""
    return [split.held for split in written_collections(data, Counter()) if split.held.questions]


def written_collections(data: Path, drops: Counter[str]) -> Iterator[Split]:
    shelves: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for file in sorted((DATA / "questions").glob("*.jsonl")):
        for record in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            if record["source"] == "written":
                record["source"], record["file"] = record["file"].split("/", 1)
            shelves[record["source"]].append(record)
    yield _split("stard", *_laws(data, shelves.pop("stard", []), drops), drops)
    for name, records in shelves.items():
        folder = DATA / "documents" / name
        folder = folder if folder.is_dir() else data / "collections" / name
        files = {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*.md"))}
        texts = {key: file.read_text(encoding="utf-8") for key, file in files.items()}
        records = [
            {**record, "evidence": [(record["file"], *record["evidence"])]} for record in records
        ]
        yield _split(name, texts, records, drops)


def _laws(
    data: Path, written: list[dict[str, Any]], drops: Counter[str]
) -> tuple[dict[str, str], list[dict[str, Any]]]:
    """A file for each law, of the articles that STARD quotes, with the records moved into them."""
    queries = read_json(data / "stard" / "queries.json")
    articles = {name: text for query in queries for name, text in query["相关法规"].items()}
    texts: dict[str, str] = {}
    places = {}
    for match in sorted(filter(None, map(_ARTICLE.fullmatch, articles)), key=_in_order):
        name, law, number = match[0], match[1], match[2]
        if not _MEASURED.fullmatch(law):
            head = texts.get(file := f"{law}.md", f"# {law}") + f"\n\n{number} "
            texts[file] = head + articles[name]
            places[name] = file, len(head), len(texts[file])
    records = []
    for record in written:
        if record["file"] not in places:
            drops["a law that is measured"] += 1
            continue
        file, at, _ = places[record["file"]]
        start, end = record["evidence"]
        moved = {"evidence": [(file, at + start, at + end)]}
        records.append(record | moved | {"answer": [at + i for i in record.get("answer", ())]})
    for query in queries:
        if all(name in places for name in query["相关法规"]):
            evidence = [places[name] for name in query["相关法规"]]
            records.append({"question": query["问题"], "kind": "real", "evidence": evidence})
        else:
            drops["a law that is measured"] += 1
    return texts, records


def _in_order(article: re.Match[str]) -> tuple[str, str]:
    return article[1], (article_key(article[2]) or "").zfill(8)


def _split(
    name: str, texts: dict[str, str], records: list[dict[str, Any]], drops: Counter[str]
) -> Split:
    held = {record["evidence"][0][0] for record in records if record.get("held")}
    # The held documents come last, so that a number means the same in both collections.
    files = sorted(texts, key=held.__contains__)
    documents: list[Document] = [extract(file, texts[file].encode())[0] for file in files]
    locators = {
        file: (number, Locator(texts[file], document.text))
        for number, (file, document) in enumerate(zip(files, documents, strict=True))
    }
    split = Split(
        Collection(name, documents[: len(files) - len(held)]), Collection(name, documents)
    )
    for record in records:
        places = {file in held for file, _, _ in record["evidence"]}
        if len(places) > 1:
            drops["evidence both held and not"] += 1
        elif asked := _locate(record, locators, drops):
            (split.held if True in places else split.train).questions.append(asked)
    return split


def _locate(
    record: dict[str, Any], locators: dict[str, tuple[int, Locator]], drops: Counter[str]
) -> Asked | None:
    evidence = []
    for file, start, end in record["evidence"]:
        number, locator = locators[file]
        if (found := locator.evidence(start, end)) is None:
            drops["evidence not found"] += 1
            return None
        evidence.append(TextSpan(number, *found))
    asked = Asked(
        record["question"],
        tuple(evidence),
        answerable=record["kind"] != "unanswerable",
        verdict=record.get("verdict"),
        exact=record["kind"] != "real",
        kind=record["kind"],
        history=tuple(record.get("history", ())),
        typed=record.get("typed"),
    )
    if not record.get("answer"):
        return asked
    start, end = record["answer"]
    if (found := locator.answer(start, end, evidence[0][1:])) is None:
        drops["short answer not found"] += 1
        return None
    return replace(asked, answer=TextSpan(number, *found))
