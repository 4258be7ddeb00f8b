"""Fits the heads that tell which operation a question asks for.

They learn from Chase's opening questions, labelled by their SQL, from IM-TQA's, and from
model-written ones. Ordinary questions teach `none`. A fifth of each source is held, and reported.
"""

import json
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import log_softmax

from dureader.answering.parts.operations import OPERATION_HEADS, OPERATIONS, wording_features
from dureader.console import notice
from dureader.logistic import Head, save_heads
from dureader.storage import read_json
from dureader.text.clean import fold
from model.recipes.sources import DATA
from model.recipes.step import Job

_WEIGHTS = {"written": 10.0, "ordinary": 0.4, "chase": 0.4, "imtqa": 0.3, "cmrc": 0.2}
_PENALTY, _RAREST, _SMALLEST_WEIGHT = 1.5, 1.5, 0.05
_LISTS = re.compile("哪些|哪几")
# Only the documents can tell whether 有几个 is counted or stated, so ordinary ones teach nothing.
_MAY_COUNT = re.compile("(?<!最多)[有共分](?:几|多少)")
_TWO_ASKS = "(?:多少|什么|啥|哪|谁|几).*(?:多少|什么|啥|哪|谁|几|呢)"
_MAY_BE_SEVERAL = re.compile(f"分别|各|区别|不同|{_TWO_ASKS}")
_JOINED = re.compile(f"[和与及、]|{_TWO_ASKS}")


class Example(NamedTuple):
    question: str
    operation: str
    source: str


def build_operation_heads(job: Job) -> None:
    examples = [*_written(), *_ordinary(), *_chase(job.data), *_public(job.data)]
    examples = list(dict.fromkeys(examples))[:: 20 if job.tiny else 1]
    is_held = [zlib.crc32(one.question.encode()) % 5 == 0 for one in examples]
    features = [wording_features(one.question) for one in examples]
    counts: Counter[str] = Counter()
    for one, own in zip(examples, features, strict=True):
        counts.update(dict.fromkeys(own, _WEIGHTS[one.source]))
    names = {name: n for n, name in enumerate(k for k in sorted(counts) if counts[k] > _RAREST)}
    table = _table(features, names)
    labels = np.array([OPERATIONS.index(one.operation) for one in examples])
    weights = np.array([_WEIGHTS[one.source] for one in examples])

    held = np.array(is_held)
    guesses = (table @ _fit(table, labels, weights * ~held)).argmax(axis=1)
    for source in _WEIGHTS:
        own_held = held & np.array([one.source == source for one in examples])
        for name, group in (("operations", labels > 0), ("none", labels == 0)):
            if len(right := (guesses == labels)[own_held & group]):
                notice(f"{source}, {name}: {right.sum()} of {len(right)} held are right")

    heads = {}
    for operation, column in zip(OPERATIONS, _fit(table, labels, weights).T.round(2), strict=True):
        kept = {k: float(column[n]) for k, n in names.items() if abs(column[n]) > _SMALLEST_WEIGHT}
        heads[operation] = Head(kept, float(column[-1]))
    save_heads(job.models / OPERATION_HEADS.name, heads)


def sql_operation(sql: str) -> str | None:
    """What a query does, or None if it groups, nests or does several things."""
    sql = sql.lower()
    calls = re.findall(r"\b(count|sum|avg|max|min) ?\(", sql) + re.findall(r"limit", sql)
    if len(calls) > 1 or re.search("group by|intersect|union|except", sql):
        return None
    if calls:
        return {"count": "count", "sum": "sum", "avg": "average"}.get(calls[0], "extreme")
    return "list" if re.search("[<>]|between", sql) else None


def _table(features: Sequence[list[str]], names: dict[str, int]) -> csr_matrix:
    """[examples, names + 1]. The last column is all ones, for the bias."""
    rows = [[*(names[name] for name in own if name in names), len(names)] for own in features]
    columns = np.concatenate(rows)
    return csr_matrix((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])))


def _fit(table: csr_matrix, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Softmax regression. Returns [columns, operations]."""
    wanted = np.eye(len(OPERATIONS))[labels] * weights[:, None]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(table @ flat.reshape(-1, len(OPERATIONS)), axis=1)
        slope = table.T @ (np.exp(logs) * weights[:, None] - wanted)
        return _PENALTY * flat @ flat - (wanted * logs).sum(), slope.ravel() + 2 * _PENALTY * flat

    start = np.zeros(table.shape[1] * len(OPERATIONS))
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 80})
    return found.x.reshape(-1, len(OPERATIONS))


def _written() -> Iterator[Example]:
    listed = yaml.safe_load((DATA / "operations.yaml").read_text(encoding="utf-8"))
    return (Example(one, name, "written") for name, own in listed.items() for one in own)


def _ordinary() -> Iterator[Example]:
    for file in sorted(f for name in ("blind", "seen", "small") for f in (DATA / name).iterdir()):
        for record in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            if record.get("kind") != "compound":
                for question, *_ in record.get("questions") or [[record["question"]]]:
                    yield from _simple(question, "ordinary")


def _simple(question: str, source: str) -> Iterator[Example]:
    text = fold(question)
    if not (_MAY_COUNT.search(text) or _MAY_BE_SEVERAL.search(text)):
        yield Example(question, "list" if _LISTS.search(text) else "none", source)


def _chase(data: Path) -> Iterator[Example]:
    """Later turns lean on earlier ones, whose operations their SQL repeats."""
    with zipfile.ZipFile(data / "chase" / "Chase.zip") as archive:
        conversations = json.loads(archive.read("chase_train.json"))
    for turn in (one["interaction"][0] for one in conversations):
        if operation := sql_operation(turn["query"]):
            yield Example(turn["utterance"].strip(), operation, "chase")


def _public(data: Path) -> Iterator[Example]:
    for one in read_json(data / "imtqa" / "train_questions.json"):
        question = one["chinese_question"].strip()
        if len(one["answer_cell_list"]) == 1:
            yield from _simple(question, "imtqa")
        elif _JOINED.search(question):
            yield Example(question, "several", "imtqa")
    for article in read_json(data / "cmrc2018" / "train.json")["data"]:
        for entry in (one for paragraph in article["paragraphs"] for one in paragraph["qas"]):
            # The others teach little. These join two things, and mostly ask one.
            if re.search("[和与及、，最比总]", entry["question"]):
                yield from _simple(entry["question"], "cmrc")
