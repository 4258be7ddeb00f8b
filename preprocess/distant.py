"""Distant supervision (Chen et al. 2017): training questions from bare answers and an index.

As in DrQA, an occurrence of the answer in a retrieved text counts only if that text has the
names that the question has, and occurrences are ranked by the question's words and word pairs
around them. Unlike DrQA we keep the other retrieved texts too, since answering meets them.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import rjieba

from dureader.console import notice
from dureader.data.entries import Entry, read_entries
from dureader.data.questions import parse_answers, parse_id, parse_type
from dureader.documents import Document
from dureader.errors import InputError
from dureader.query.terms import topic
from dureader.records import TextSpan
from dureader.retrieval import Index
from dureader.storage import OutputFile
from dureader.text.clean import display, fold

DROP_REASONS = {
    "no_question": "the question is empty",
    "no_answer": "has no answer",
    "nothing_retrieved": "matches nothing in the index",
    "answer_not_found": "the answer is in none of the retrieved texts",
    "name_missing": "no text with the answer has the names in the question",
    "no_context": "no word of the question stands near the answer",
}
_NAME_TAGS = {"nr", "nrt", "nrfg", "ns", "nt"}  # People, places and organisations.
_WORDS = re.compile(r"[a-z]+|[0-9]+|[^\W_a-z0-9]+")
_WINDOW = 40  # Characters on each side of an occurrence: about DrQA's 20 tokens.
_TRAINING_FILE = OutputFile("a training file")


class _Dropped(Exception):
    """Its argument is a key of `DROP_REASONS`."""


def supervise(pairs: Path, index: Index, out: Path, top_k: int = 5) -> Counter[str]:
    """Write a training file, and name each pair that is left out.

    Returns the count of "kept" pairs and of each reason to drop one.
    """
    counts: Counter[str] = Counter()
    with _TRAINING_FILE.writing(out, [pairs]) as file:
        for entry in read_entries(pairs):
            pair = _parse_pair(entry)
            try:
                record = _label(pair, index, top_k)
            except _Dropped as reason:
                counts[str(reason)] += 1
                notice(str(entry.error(f"dropped ({reason}): {pair['question'][:60]!r}")))
            else:
                counts["kept"] += 1
                file.write(json.dumps(record, ensure_ascii=False) + "\n")
        if not counts["kept"]:
            reasons = "".join(f"; {count:,} {reason}" for reason, count in counts.items())
            raise InputError(f"{pairs}: no pair could be labelled, so nothing is written{reasons}")
    return counts


def _parse_pair(entry: Entry) -> dict[str, Any]:
    fields = entry.fields()
    try:
        question = fields.get("question")
        if not isinstance(question, str):
            raise InputError("'question' must be a string")
        if "answers" not in fields and "answer" not in fields:
            raise InputError("the field 'answers' is missing")
        answers = parse_answers(fields.get("answers", fields.get("answer")))
        kind = parse_type(fields.get("question_type"))
        return {
            "question_id": parse_id(fields.get("question_id"), entry.number),
            "question": question,
            **({"question_type": kind} if kind else {}),
            "answers": list(dict.fromkeys(filter(None, map(str.strip, answers)))),
        }
    except InputError as error:
        raise entry.error(str(error)) from error


def _label(pair: dict[str, Any], index: Index, top_k: int) -> dict[str, Any]:
    if not pair["question"].strip():
        raise _Dropped("no_question")
    if not pair["answers"]:
        raise _Dropped("no_answer")
    documents = index.retrieve(pair["question"], top_k)
    if not documents:
        raise _Dropped("nothing_retrieved")
    return pair | {
        "documents": [
            {"id": document.id, "title": document.title, "text": document.text}
            for document in documents
        ],
        "answer_offsets": _locate(pair["question"], pair["answers"], documents),
    }


def _locate(question: str, answers: list[str], documents: Sequence[Document]) -> list[TextSpan]:
    """The best occurrence of each answer, best first."""
    texts = [fold(document.text) for document in documents]
    found = [(answer, span) for answer in answers for span in _occurrences(fold(answer), texts)]
    if not found:
        raise _Dropped("answer_not_found")

    names = [word for word, tag in rjieba.tag(fold(question), False) if tag in _NAME_TAGS]
    on_topic = [
        all(name in text or name in fold(document.title or "") for name in names if len(name) > 1)
        for document, text in zip(documents, texts, strict=True)
    ]
    found = [(answer, span) for answer, span in found if on_topic[span.document]]
    if not found:
        raise _Dropped("name_missing")

    asked = _grams(topic(question))

    def overlap(span: TextSpan) -> int:
        text, (_, start, end) = texts[span.document], span
        return len(asked & _grams(display(text[max(start - _WINDOW, 0) : end + _WINDOW])))

    best: dict[str, TextSpan] = {}
    for negated, span, answer in sorted((-overlap(span), span, answer) for answer, span in found):
        if negated < 0:
            best.setdefault(answer, span)
    if not best:
        raise _Dropped("no_context")
    return list(dict.fromkeys(best.values()))


def _occurrences(answer: str, texts: list[str]) -> Iterator[TextSpan]:
    """Never inside a longer number or Latin word: 12 is not in 2012 or in 3.12."""

    def edge(character: str, digit: str, letter: str) -> str:
        return digit if "0" <= character <= "9" else letter if "a" <= character <= "z" else ""

    pattern = re.compile(
        edge(answer[0], r"(?<![0-9])(?<![0-9]\.)", "(?<![a-z])")
        + re.escape(answer)
        + edge(answer[-1], r"(?!\.?[0-9])", "(?![a-z])")
    )
    for number, text in enumerate(texts):
        for match in pattern.finditer(text):
            yield TextSpan(number, *match.span())


def _grams(text: str) -> set[str | tuple[str, str]]:
    """Words and word pairs. jieba's HMM is off, as it cuts a name differently in each context."""
    found = _WORDS.findall(" ".join(rjieba.cut(text, False)))
    return {*found, *pairwise(found)}
