"""The built-in model's figures. No question is scored by a model that trained on it."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import opencc
from scipy.stats import mannwhitneyu

from dureader.data.predictions import best_text, predict
from dureader.data.questions import read_questions
from dureader.documents import Document
from dureader.extractors.heads import Heads
from dureader.extractors.models import span_extractor
from dureader.extractors.runs.ranker import Ranker
from dureader.extractors.spans.extractor import SpanExtractor
from dureader.reader import Reader
from dureader.records import Question, Result
from dureader.scoring import AnswerSet, Scorer, read_references, rouge_l, score_answers
from model.fast.lessons import DATA, DEMO_FILES, demo_questions
from model.fast.wikipedia import Distractors, among, unanswerable, without_answer
from model.ranking.cases import Case
from model.ranking.fit import fit_ranker
from model.ranking.runs import RunSettings

_FOLDS = 5
_SAMPLE = 1000

Answered = list[tuple[Question, Result]]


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
    swapped: Answered = []
    for fold in range(_FOLDS):
        held = range(fold, len(questions), _FOLDS)
        ranker = fit_ranker([case for case in cases if case.lesson.group not in held], settings)
        reader, asked = _with_ranker(folder, ranker), [questions[i] for i in held]
        own += predict(reader, asked)
        swapped += predict(reader, _swapped(asked))
    yield f"DuReader Search, {_FOLDS}-fold: {_rouge(own)}"
    yield f"  the network alone: {_rouge(list(predict(_with_ranker(folder, None), questions)))}"
    yield f"  first 250 characters: {_rouge(list(predict(Reader.load('lead'), questions)))}"
    for kind in sorted({str(question.type) for question in questions}):
        yield f"  {kind}: {_rouge([pair for pair in own if pair[0].type == kind])}"
    yield f"  ROUGE-L by quintile of score: {_quintiles(own)}"
    yield f"  another question's documents: {_absence(own, swapped)}"
    yield f"  yes/no: {_verdicts(own, [data / file for file in DEMO_FILES])}"


def _wikipedia(reader: Reader, network: Reader, data: Path) -> Iterator[str]:
    questions = list(read_questions(data / "cmrc2018/dev.json"))
    distractors, generator = Distractors(questions), random.Random(0)
    own = list(predict(reader, questions))
    yield f"CMRC 2018 dev: {_f1(own)}"
    yield f"  the network alone: {_f1(list(predict(network, questions)))}"
    mixed = (among(one, distractors.similar(one, 4), generator) for one in questions)
    yield f"  among four distractors: {_f1(list(predict(reader, mixed)))}"
    yield f"  in Traditional characters: {_f1(list(predict(reader, _traditional(questions))))}"
    yield f"  ROUGE-L by quintile of score: {_quintiles(own)}"
    located = (pair for pair in generator.sample(own, len(own)) if pair[0].answer_offsets)
    some = list(islice(located, _SAMPLE))
    asked = [question for question, _ in some]
    for name, changed in (
        ("another question's passage", _swapped(asked)),
        ("the answer's sentence removed", list(map(without_answer, asked))),
    ):
        yield f"  {name}: {_absence(some, list(predict(reader, changed)))}"


def _swapped(questions: Sequence[Question]) -> list[Question]:
    others = [*questions[1:], questions[0]]
    return [
        unanswerable(one, other.documents)
        for one, other in zip(questions, others, strict=True)
        if one.documents != other.documents
    ]


def _traditional(questions: Sequence[Question]) -> Iterator[Question]:
    convert = opencc.OpenCC("s2t").convert
    for one in questions:
        documents = tuple(Document(convert(document.text)) for document in one.documents)
        answers = tuple(map(convert, one.answers))
        yield replace(one, text=convert(one.text), documents=documents, answers=answers)


def _rouge(answered: Answered) -> str:
    predicted = {str(i): AnswerSet((best_text(*pair),)) for i, pair in enumerate(answered)}
    wanted = {str(i): AnswerSet(question.answers) for i, (question, _) in enumerate(answered)}
    tally = Scorer().tally(predicted, wanted)
    figures, (low, high) = tally.figures(), tally.intervals()["rouge_l"]
    return (
        f"ROUGE-L {figures['rouge_l']:.1f} ({low:.1f} to {high:.1f}), "
        f"BLEU-4 {figures['bleu_4']:.1f}, {tally.count} questions"
    )


def _f1(answered: Answered) -> str:
    texts = [best_text(*pair) for pair in answered]
    scores = score_answers(texts, [question.answers for question, _ in answered], squad=True)
    return f"F1 {scores['f1']:.1f}, EM {scores['em']:.1f}, {scores['count']} questions"


def _quintiles(answered: Answered) -> str:
    pairs = sorted(
        (result.answers[0].score, rouge_l(best_text(question, result), question.answers))
        for question, result in answered
        if result.answers
    )
    means = (part.mean(axis=0) for part in np.array_split(np.array(pairs), 5))
    return ", ".join(f"{100 * rouge:.1f} (score {score:.2f})" for score, rouge in means)


def _absence(own: Answered, wrong: Answered) -> str:
    low, high = ([result.no_answer for _, result in one] for one in (own, wrong))
    auc = mannwhitneyu(high, low).statistic / (len(low) * len(high))
    needless, right = (np.mean([result.abstains for _, result in one]) for one in (own, wrong))
    return (
        f"AUC {auc:.3f}; abstains on {right:.1%} of {len(high)}, "
        f"and on {needless:.1%} of {len(low)} that have an answer"
    )


def _verdicts(answered: Answered, files: Sequence[Path]) -> str:
    """A verdict is right if any reference gives it."""
    labels = {key: one.labels for file in files for key, one in read_references(file).items()}
    pairs = [(r.likeliest_verdict, labels[str(q.id)]) for q, r in answered if labels[str(q.id)]]
    constant, count = Counter(label for _, own in pairs for label in set(own)).most_common(1)[0]
    right = sum(verdict in own for verdict, own in pairs)
    return f"{right} of {len(pairs)} right; always {constant}: {count}"
