"""What the built-in ranker learns from: the DuReader demo and CMRC 2018 trial, in many guises."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dureader.data.predictions import punctuated
from dureader.data.questions import read_questions
from dureader.documents import Document
from dureader.records import Question
from dureader.text.clean import display
from model.fast.layouts import manuals, pages, threads
from model.fast.wikipedia import Distractors, among, unanswerable, without_answer
from model.ranking.cases import Lesson

DATA = Path(__file__).parent.parent / "builtin" / "data"
DEMO_FILES = [f"dureader-demo/{split}set/search.{split}.json" for split in ("train", "dev")]


def demo_questions(data: Path) -> list[Question]:
    """Those that Baidu's annotators answered."""
    return [one for file in DEMO_FILES for one in read_questions(data / file) if one.answers]


def model_labelled(data: Path) -> list[Question]:
    """Questions of the demo's test file, with the spans that a model chose for them."""
    lines = (DATA / "demo-test.labels.jsonl").read_text(encoding="utf-8").splitlines()
    spans = {line["question_id"]: line["answer_offsets"] for line in map(json.loads, lines)}
    return [
        replace(
            one,
            answers=tuple(
                punctuated(display(one.documents[d].text[start:end]))
                for d, start, end in spans[one.id]
            ),
        )
        for one in read_questions(data / "dureader-demo/testset/search.test.json")
        if one.id in spans
    ]


def web_lessons(questions: Sequence[Question], seed: int = 0) -> Iterator[Lesson]:
    """Each question as it is, as a user's own files might hold it, and with the wrong documents.

    A question's group is its place in `questions`. Other questions lend only their documents.
    """
    generator = random.Random(seed)
    for group, question in enumerate(questions):
        other = generator.choice([*questions[:group], *questions[group + 1 :]])
        own, strange = _source(question), [Document(one.text) for one in other.documents]
        buried = Document("\n".join([generator.choice(strange).text, own.text]))
        files = generator.choice([[own], [buried], [*strange[:2], own], [own, *strange[:2]]])
        yield Lesson(question, group)
        yield Lesson(replace(question, documents=tuple(files)), group, 0.3, 0.6)
        yield Lesson(unanswerable(question, other.documents), group, 0, 0.4)
        yield Lesson(unanswerable(question, strange[:1]), group, 0, 0.3)


def layout_lessons(questions: Sequence[Question], seed: int = 0) -> Iterator[Lesson]:
    """Each question against a manual with and without its section, and against forum threads."""
    generator = random.Random(seed)
    blind = [pages(replace(question, answers=())) for question in questions]
    for group, question in enumerate(questions):
        others = [page for i, some in enumerate(blind) if i != group for page in some]
        own = pages(question)
        whole, without = manuals(own, others, generator)
        yield Lesson(replace(question, documents=(whole,)), group, 0.35, 0.4)
        yield Lesson(unanswerable(question, [without]), group, 0, 0.2)
        yield Lesson(threads(question, own, generator), group, 0.25, 0.2)


def _source(question: Question) -> Document:
    """The document that holds the most of the references' character pairs, without its title."""
    pairs = {answer[i : i + 2] for answer in question.answers for i in range(len(answer) - 1)}
    texts = (document.text for document in question.documents)
    return Document(max(texts, key=lambda text: sum(pair in text for pair in pairs)))


def wikipedia_lessons(questions: Sequence[Question], first_group: int) -> Iterator[Lesson]:
    """Each question with its passage, and once without its answer. A passage is a group."""
    generator, distractors = random.Random(0), Distractors(questions)
    groups: dict[str, int] = {}
    for question in questions:
        group = groups.setdefault(question.documents[0].text, first_group + len(groups))
        if generator.random() < 0.5:
            question = replace(question, text=question.text.rstrip("?？ "))
        similar = distractors.similar(question, 4)
        mixed = among(question, similar[: generator.choice([0, 0, 2, 4])], generator)
        yield Lesson(mixed, group, 0.3 * (generator.random() < 0.1), 0.6)
        if generator.random() < 0.6 and question.answer_offsets:
            yield Lesson(without_answer(question), group, 0, 0.2)
        else:
            yield Lesson(unanswerable(question, similar[-1:]), group, 0, 0.2)


def all_lessons(data: Path) -> list[Lesson]:
    """The first groups are those of `demo_questions`, in order."""
    web = [*demo_questions(data), *model_labelled(data)]
    trial = list(read_questions(data / "cmrc2018/trial.json"))
    return [*web_lessons(web), *layout_lessons(web), *wikipedia_lessons(trial, len(web))]
