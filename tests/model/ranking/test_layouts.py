import random
from dataclasses import replace

from dureader.data.questions import read_questions
from dureader.documents import Document
from model.fast.layouts import manuals, pages, threads
from model.fast.lessons import layout_lessons
from preprocess.sources import SAMPLE

QUESTIONS = list(read_questions(SAMPLE / "trainset/search.train.json"))
ANSWER = "先关机，再取出电池。"
PAGE = Document(f"欢迎来到本站。\n{ANSWER}\n版权所有。", title="怎么换电池_某某网")
ASKED = replace(QUESTIONS[0], documents=(PAGE,), answers=(ANSWER,))


def test_only_one_of_the_two_manuals_holds_the_answer():
    for seed in range(20):
        whole, without = manuals(pages(ASKED), pages(QUESTIONS[1]), random.Random(seed))
        assert ANSWER in whole.text.splitlines()
        assert ANSWER not in without.text


def test_a_thread_opens_with_a_reply_that_holds_the_answer():
    for seed in range(20):
        [thread] = threads(ASKED, pages(ASKED), random.Random(seed)).documents
        assert ANSWER in thread.text.splitlines()[0]
        assert thread.title == PAGE.title


def test_layouts_never_use_another_questions_answers():
    blinded = [QUESTIONS[0], *(replace(one, answers=("无",)) for one in QUESTIONS[1:])]
    first, second = ([x for x in layout_lessons(q) if x.group == 0] for q in (QUESTIONS, blinded))
    assert first == second != []
