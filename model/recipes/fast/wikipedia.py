"""Makes single-passage Wikipedia questions look like real use: distractors, and no answer."""

import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import bm25s

from dureader.documents import Document
from dureader.records import Question, TextSpan
from dureader.storage import write_text
from dureader.text.segment import segment

NETWORK_DATA = ("cmrc2018/train.json", "drcd/dev.json")
DRAWS = 2
"""How often each question enters the network's training set, with other distractors each time."""
_POOL = 12


class Distractors:
    """Finds, among a set's passages, those most like a question that do not hold its answer."""

    def __init__(self, questions: Iterable[Question]) -> None:
        self._texts = list(dict.fromkeys(question.documents[0].text for question in questions))
        self._index = bm25s.BM25()
        self._index.index([segment(text).words for text in self._texts], show_progress=False)

    def similar(self, question: Question, count: int) -> list[Document]:
        words = segment(question.text).words
        ranked = (-self._index.get_scores(words)).argsort(kind="stable")[:_POOL] if words else []
        texts = (self._texts[i] for i in ranked)
        return [
            Document(text)
            for text in texts
            if text != question.documents[0].text
            and not any(answer in text for answer in question.answers)
        ][:count]


def among(question: Question, others: Sequence[Document], generator: random.Random) -> Question:
    """The question with its passage at a random place among others."""
    place = generator.randint(0, len(others))
    return replace(
        question,
        documents=(*others[:place], question.documents[0], *others[place:]),
        answer_offsets=tuple(TextSpan(place, *span[1:]) for span in question.answer_offsets),
    )


def unanswerable(question: Question, documents: Sequence[Document]) -> Question:
    return replace(question, documents=tuple(documents), answers=(), answer_offsets=())


def without_answer(question: Question) -> Question:
    """The same passage, less the sentences that the answer stands in."""
    text = question.documents[0].text
    words = segment(text)
    kept = []
    for first, last in zip(words.sentence_bounds[:-1], words.sentence_bounds[1:], strict=True):
        start, end = words.char_span(first, last)
        if not any(start < s.char_end and s.char_start < end for s in question.answer_offsets):
            kept.append(text[start:end])
    return unanswerable(question, [Document("".join(kept))])


def network_questions(questions: Sequence[Question]) -> list[Question]:
    """Half gain a distractor, and some come once more with no answer to find."""
    generator, distractors = random.Random(0), Distractors(questions)
    made = []
    for original in questions:
        similar = distractors.similar(original, 3)
        for _ in range(DRAWS if original.answer_offsets else 0):
            question = original
            if generator.random() < 0.3:  # People who type a search leave the question mark out.
                question = replace(question, text=question.text.rstrip("?？ "))
            other = generator.sample(similar, min(len(similar), 1))
            made.append(among(question, other[: generator.randint(0, 1)], generator))
            draw = generator.random()
            if draw < 0.1:
                made.append(without_answer(question))
            elif draw < 0.13:
                made.append(unanswerable(question, other))
    return made


def write_questions(path: Path, questions: Iterable[Question]) -> None:
    records = (
        {
            "question": question.text,
            **({"question_type": question.type} if question.type else {}),
            "documents": [document.text for document in question.documents],
            "answers": question.answers,
            "answer_offsets": question.answer_offsets,
        }
        for question in questions
    )
    write_text(path, "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))
