import random
from dataclasses import replace

from dureader.data.questions import read_questions
from dureader.documents import Document
from model.recipes.ranker.layouts import labelled_pages, threads
from preprocess.sources import SAMPLE

QUESTIONS = list(read_questions(SAMPLE / "trainset/search.train.json"))
ANSWER = "先关机，再取出电池。"
PAGE = Document(f"欢迎来到本站。\n{ANSWER}\n版权所有。", title="怎么换电池_某某网")
ASKED = replace(QUESTIONS[0], documents=(PAGE,), answers=(ANSWER,))


def test_a_thread_opens_with_a_reply_that_holds_the_answer():
    for seed in range(20):
        [thread] = threads(ASKED, labelled_pages(ASKED), random.Random(seed)).documents
        assert ANSWER in thread.text.splitlines()[0]
        assert thread.title == PAGE.title
