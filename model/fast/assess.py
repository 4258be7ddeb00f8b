"""The built-in model's figures. No question is scored by a model that trained on it."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import opencc

from dureader.data.predictions import predict
from dureader.data.questions import read_questions
from dureader.documents import Document
from dureader.extractors.heads import Heads
from dureader.extractors.models import span_extractor
from dureader.extractors.runs.ranker import Ranker
from dureader.reading.span.extractor import SpanExtractor
from dureader.reader import Reader
from dureader.records import Question
from dureader.scoring import read_references
from model.fast.lessons import DATA, DEMO_FILES, demo_questions
from model.fast.wikipedia import Distractors, among, without_answer
from model.ranking.cases import Case
from model.ranking.figures import Answered, absence, by_type, f1, quintiles, rouge, swapped
from model.ranking.fit import fit_ranker
from model.ranking.runs import RunSettings

_FOLDS = 5
_SAMPLE = 1000


def assess(folder: Path, data: Path, cases: Sequence[Case], settings: RunSettings) -> Iterator[str]:
    yield from _cross_validate(folder, data, cases, settings)
    reader = Reader.load(folder)
    yield from _wikipedia(reader, _with_ranker(folder, None), data)
    file = DATA / "yesno.test.jsonl"
    yield f"Yes/no, model-written: {_verdicts(list(predict(reader, read_questions(file))), [file])}"


def _with_ranker(folder: Path, ranker: Ranker | None) -> Reader:
    spans = replace(SpanExtractor.load(folder), ranker=ranker)
    return Reader("fast", span_extractor(spans, Heads.load(folder) if ranker else None))


def _cross_validate(
    folder: Path, data: Path, cases: Sequence[Case], settings: RunSettings
) -> Iterator[str]:
    questions = demo_questions(data)
    own: Answered = []
    wrong: Answered = []
    for fold in range(_FOLDS):
        held = range(fold, len(questions), _FOLDS)
        ranker = fit_ranker([case for case in cases if case.lesson.group not in held], settings)
        reader, asked = _with_ranker(folder, ranker), [questions[i] for i in held]
        own += predict(reader, asked)
        wrong += predict(reader, swapped(asked))
    yield f"DuReader Search, {_FOLDS}-fold: {rouge(own)}"
    yield f"  the network alone: {rouge(list(predict(_with_ranker(folder, None), questions)))}"
    yield f"  first 250 characters: {rouge(list(predict(Reader.load('lead'), questions)))}"
    yield from by_type(own)
    yield f"  ROUGE-L by quintile of score: {quintiles(own)}"
    yield f"  another question's documents: {absence(own, wrong)}"
    yield f"  yes/no: {_verdicts(own, [data / file for file in DEMO_FILES])}"


def _wikipedia(reader: Reader, network: Reader, data: Path) -> Iterator[str]:
    questions = list(read_questions(data / "cmrc2018/dev.json"))
    distractors, generator = Distractors(questions), random.Random(0)
    own = list(predict(reader, questions))
    yield f"CMRC 2018 dev: {f1(own)}"
    yield f"  the network alone: {f1(list(predict(network, questions)))}"
    mixed = (among(one, distractors.similar(one, 4), generator) for one in questions)
    yield f"  among four distractors: {f1(list(predict(reader, mixed)))}"
    yield f"  in Traditional characters: {f1(list(predict(reader, _traditional(questions))))}"
    yield f"  ROUGE-L by quintile of score: {quintiles(own)}"
    located = (pair for pair in generator.sample(own, len(own)) if pair[0].answer_offsets)
    some = list(islice(located, _SAMPLE))
    asked = [question for question, _ in some]
    for name, changed in (
        ("another question's passage", swapped(asked)),
        ("the answer's sentence removed", list(map(without_answer, asked))),
    ):
        yield f"  {name}: {absence(some, list(predict(reader, changed)))}"


def _traditional(questions: Sequence[Question]) -> Iterator[Question]:
    convert = opencc.OpenCC("s2t").convert
    for one in questions:
        documents = tuple(Document(convert(document.text)) for document in one.documents)
        answers = tuple(map(convert, one.answers))
        yield replace(one, text=convert(one.text), documents=documents, answers=answers)


def _verdicts(answered: Answered, files: Sequence[Path]) -> str:
    """A verdict is right if any reference gives it."""
    labels = {key: one.labels for file in files for key, one in read_references(file).items()}
    pairs = [(r.likeliest_verdict, labels[str(q.id)]) for q, r in answered if labels[str(q.id)]]
    constant, count = Counter(label for _, own in pairs for label in set(own)).most_common(1)[0]
    right = sum(verdict in own for verdict, own in pairs)
    return f"{right} of {len(pairs)} right; always {constant}: {count}"
