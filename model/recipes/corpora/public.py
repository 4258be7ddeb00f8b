"""CMRC, DRCD, IM-TQA and Doc2Bot as collections of documents with questions."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dureader.documents import Document, Kind
from dureader.files.builder import Builder, Cell
from dureader.records import TextSpan
from dureader.storage import read_json
from model.encoder.questions import Asked, Collection, sentences_around
from model.recipes.corpora.written import Split

_HELD_PASSAGES = 130
_SIDES = {"ans/yes": "Yes", "ans/no": "No"}
_POINTS_BACK = re.compile("这[个些种样]|它|上述|刚才|举.{0,4}例|具体的|其[他它]|还有")


def wikipedia(name: str, files: Sequence[Path], drops: Counter[str]) -> Collection:
    """The SQuAD format. An answer whose offset is wrong is taken at its nearest occurrence."""
    found = Collection(name, [])
    for article in (article for file in files for article in read_json(file)["data"]):
        for paragraph in article["paragraphs"]:
            builder, text, number = Builder(), paragraph["context"], len(found.documents)
            builder.add(Kind.PARAGRAPH, text)
            found.documents.append(builder.document(article.get("title")))
            for entry in paragraph["qas"]:
                answer = entry["answers"][0]
                hits = [hit.span() for hit in re.finditer(re.escape(str(answer["text"])), text)]
                if not hits or not str(answer["text"]).strip() or not entry["question"].strip():
                    drops["no question, or its answer is not in the text"] += 1
                    continue
                start, end = min(hits, key=lambda hit: abs(hit[0] - answer["answer_start"]))
                span = TextSpan(number, start, start + len(text[start:end].rstrip("。，；")))
                evidence = (sentences_around(text, span),)
                found.questions.append(Asked(entry["question"], evidence, span, kind="close"))
    return found


def cmrc(data: Path, drops: Counter[str]) -> Split:
    """The last passages of the trial set are held."""
    files = [data / "cmrc2018" / name for name in ("train.json", "trial.json")]
    every = wikipedia("cmrc", files, drops)
    kept = len(every.documents) - _HELD_PASSAGES
    split = Split(Collection("cmrc", every.documents[:kept]), replace(every, questions=[]))
    for asked in every.questions:
        (split.train if asked.evidence[0].document < kept else split.held).questions.append(asked)
    return split


def held_wikipedia(data: Path) -> Collection:
    """The passages of CMRC's trial set that the model never trained on, with their questions."""
    return cmrc(data, Counter()).held


def tables(folder: Path, drops: Counter[str], scattered: bool = False) -> Split:
    """IM-TQA's training set, of which every tenth table is held.

    A question's evidence is the one row of its answer. With `scattered` it is the answer's cells,
    in however many rows.
    """
    generator = random.Random(0)
    stored = read_json(folder / "train_tables.json")
    kept = [table for number, table in enumerate(stored) if number % 10]
    ordered = [*kept, *stored[::10]]
    built = [_table(table, marked=generator.random() < 0.5) for table in ordered]
    numbers = {table["table_id"]: number for number, table in enumerate(ordered)}
    documents = [document for document, _ in built]
    split = Split(Collection("imtqa", documents[: len(kept)]), Collection("imtqa", documents))
    for entry in read_json(folder / "train_questions.json"):
        document, cells = built[number := numbers[entry["table_id"]]]
        answers = [cells[cell] for cell in entry["answer_cell_list"] if cell in cells]
        rows = [b for b in document.blocks if b.kind == Kind.ROW]
        rows = [row for row in rows if any(row.start <= start < row.end for start, _ in answers)]
        if not rows or (len(rows) > 1 and not scattered):
            drops["an answer in no row of a table, or in several"] += 1
            continue
        single = len(entry["answer_cell_list"]) == 1
        evidence = sorted(answers) if scattered else [(rows[0].start, rows[0].end)]
        asked = Asked(
            entry["chinese_question"],
            tuple(TextSpan(number, *place) for place in evidence),
            TextSpan(number, *answers[0]) if single else None,
            exact=single,
            kind="table",
        )
        (split.train if number < len(kept) else split.held).questions.append(asked)
    return split


def _table(table: dict[str, Any], marked: bool) -> tuple[Document, dict[int, tuple[int, int]]]:
    """The document, and the range of each cell that has text. Not every file marks its labels."""
    places = defaultdict(list)
    for row, line in enumerate(table["cell_ID_matrix"]):
        for column, cell in enumerate(line):
            places[cell].append((row, column))
    builder, cells = Builder(), []
    for cell, ((row, column), *_) in places.items():
        rows, columns = (len(set(axis)) for axis in zip(*places[cell], strict=True))
        label = marked and cell in table["column_attribute"]
        text = str(table["chinese_cell_value_list"][cell])
        cells.append(Cell(text, row, column, rows, columns, label))
    builder.grid(cells)
    document, ids = builder.document(), {spots[0]: cell for cell, spots in places.items()}
    filled = (b for b in document.blocks if b.kind == Kind.CELL and b.end > b.start)
    return document, {ids[b.row, b.column]: (b.start, b.end) for b in filled}


def dialogues(folder: Path, drops: Counter[str]) -> Collection:
    """Doc2Bot's turns that stand alone, on insurance and technology. Health is kept to evaluate."""
    found, nodes = Collection("doc2bot", []), {}
    for stored in _lines(folder / "documents.jsonl"):
        document, ranges = node_tree(stored["graph"])
        for node, place in ranges.items():
            nodes[stored["file"], node] = TextSpan(len(found.documents), *place)
        found.documents.append(replace(document, title=stored["name"]))
    for dialogue in _lines(folder / "dialogs.jsonl"):
        for turn, reply in zip(dialogue["turns"], dialogue["turns"][1:], strict=False):
            if turn["role"] != "user" or not reply["act"].startswith("ans/"):
                continue
            keys = ((reply["document"], node) for node in reply["grounding_id"])
            evidence = tuple(nodes[key] for key in keys if key in nodes)
            question = turn["utterance"].strip()
            leans = turn["act"].startswith("ans/") or _POINTS_BACK.search(question)
            if leans or len(question) < 9 or not evidence:
                drops["a turn that does not stand alone"] += 1
                continue
            side = _SIDES.get(reply["act"]) if "举" not in question else None
            found.questions.append(
                Asked(question, evidence, verdict=side, exact=False, kind="real")
            )
    return found


def _lines(file: Path) -> Iterator[dict[str, Any]]:
    records = map(json.loads, file.read_text(encoding="utf-8").splitlines())
    return (record for record in records if record["domain"] != "health")


def node_tree(graph: dict[str, dict[str, str]]) -> tuple[Document, dict[str, tuple[int, int]]]:
    """A short node with children is a heading. Returns the range of every other node."""
    children = defaultdict(list)
    for node, fields in graph.items():
        children[fields["pid"]].append(node)
    builder, written = Builder(), []

    def write(node: str, level: int, listed: bool) -> None:
        text = graph[node]["data"].strip()
        heads = bool(children[node]) and len(text) < 40 and not text.endswith(tuple("：:。，；"))
        kind = Kind.HEADING if heads else Kind.ITEM if listed else Kind.PARAGRAPH
        if text:
            builder.add(kind, text, level if heads else int(listed))
            written.append(node)
        for child in children[node]:
            write(child, level + heads, not heads)

    for root in children["0"]:
        write(root, 1, False)
    document = builder.document()
    blocks = zip(written, document.blocks, strict=True)
    return document, {node: (b.start, b.end) for node, b in blocks if b.kind != Kind.HEADING}
