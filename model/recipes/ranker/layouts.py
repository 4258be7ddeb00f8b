"""Lays web pages out again as forum threads, of which the demo has none."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dureader.documents import Document
from dureader.records import Question
from dureader.scoring import rouge_l
from dureader.text.segment import segment
from preprocess.labels.rouge import RougeLocator

_SECTION_SENTENCES = 4
_RELEVANT = 0.2


class LabelledPage(NamedTuple):
    title: str
    sentences: list[str]
    """Each with the white space that follows it."""
    answer: slice
    """The sentences that come closest to the references."""
    quality: float


def labelled_pages(question: Question) -> list[LabelledPage]:
    references = [segment(answer).words for answer in question.answers]
    found = []
    for document in question.documents:
        words = segment(document.text)
        if not words:
            continue
        starts = words.starts[words.sentence_bounds[:-1]].tolist()
        sentences = [document.text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
        locator = RougeLocator([words.words])
        page = LabelledPage(document.title or "", sentences, slice(0, 2), _RELEVANT)
        for _, start, end in (span for one in references if one for span in locator.locate(one)):
            part = slice(int(words.sentence_of[start]), int(words.sentence_of[end - 1]) + 1)
            if (quality := rouge_l("".join(sentences[part]), question.answers)) > page.quality:
                page = page._replace(answer=part, quality=quality)
        found.append(page)
    return found


def threads(question: Question, own: Sequence[LabelledPage], generator: random.Random) -> Question:
    """Each page cut down to a reply that is mostly its answer, and sometimes a worse reply."""
    documents = []
    for page in own:
        before, after = generator.choices((0, 1), (3, 1), k=2)
        part = slice(max(page.answer.start - before, 0), page.answer.stop + after)
        replies = ["".join(page.sentences[part]), _excerpt(page, generator)]
        text = "\n".join(one.replace("\n", "") for one in replies[: generator.randint(1, 2)])
        documents.append(Document(text, title=page.title))
    return replace(question, documents=tuple(documents))


def _excerpt(page: LabelledPage, generator: random.Random) -> str:
    start = generator.randrange(len(page.sentences))
    return "".join(page.sentences[start : start + generator.randint(1, _SECTION_SENTENCES)]).strip()
