"""Lays web pages out again as manuals and forum threads, of which the demo has none."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dureader.documents import Document
from dureader.records import Question
from dureader.scoring import rouge_l
from dureader.text.segment import segment
from preprocess.labels.rouge import RougeLocator

_NUMBERINGS = ("", "", "{chinese}、", "{number}. ", "## ", "第{chinese}节 ")
_SECTIONS, _SECTION_SENTENCES, _HEADING_CHARACTERS = 6, 4, 14
_RELEVANT = 0.2


class Page(NamedTuple):
    title: str
    sentences: list[str]
    """Each with the white space that follows it."""
    answer: slice
    """The sentences that come closest to the references."""
    quality: float


def pages(question: Question) -> list[Page]:
    references = [segment(answer).words for answer in question.answers]
    found = []
    for document in question.documents:
        words = segment(document.text)
        if not words:
            continue
        starts = words.starts[words.sentence_bounds[:-1]].tolist()
        sentences = [document.text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
        locator = RougeLocator([words.words])
        page = Page(document.title or "", sentences, slice(0, 2), _RELEVANT)
        for _, start, end in (span for one in references if one for span in locator.locate(one)):
            part = slice(int(words.sentence_of[start]), int(words.sentence_of[end - 1]) + 1)
            if (quality := rouge_l("".join(sentences[part]), question.answers)) > page.quality:
                page = page._replace(answer=part, quality=quality)
        found.append(page)
    return found


def manuals(
    own: Sequence[Page], others: Sequence[Page], generator: random.Random
) -> tuple[Document, Document]:
    """Headed sections from `others`: with the best answer of `own` among them, and without it."""
    best = max(own, key=lambda page: page.quality)
    chosen = generator.sample(others, min(len(others), generator.randint(1, _SECTIONS)))
    sections = [(_heading(page), _excerpt(page, generator)) for page in chosen]
    # A heading often says little about the question that its section answers.
    heading = _heading(best if generator.random() < 0.7 else generator.choice(others))
    place, numbering = generator.randint(0, len(sections)), generator.choice(_NUMBERINGS)

    def joined(parts: list[tuple[str, str]]) -> Document:
        labels = (numbering.format(number=i + 1, chinese=c) for i, c in enumerate("一二三四五六七"))
        lines = (
            f"{label}{head}\n{body}" for label, (head, body) in zip(labels, parts, strict=False)
        )
        return Document("\n".join(lines))

    section = heading, "".join(best.sentences[best.answer]).strip()
    return joined([*sections[:place], section, *sections[place:]]), joined(sections)


def threads(question: Question, own: Sequence[Page], generator: random.Random) -> Question:
    """Each page cut down to a reply that is mostly its answer, and sometimes a worse reply."""
    documents = []
    for page in own:
        before, after = generator.choices((0, 1), (3, 1), k=2)
        part = slice(max(page.answer.start - before, 0), page.answer.stop + after)
        replies = ["".join(page.sentences[part]), _excerpt(page, generator)]
        text = "\n".join(one.replace("\n", "") for one in replies[: generator.randint(1, 2)])
        documents.append(Document(text, title=page.title))
    return replace(question, documents=tuple(documents))


def _heading(page: Page) -> str:
    return re.split(r"[-_|?？,，!！\s]", page.title.strip())[0][:_HEADING_CHARACTERS]


def _excerpt(page: Page, generator: random.Random) -> str:
    start = generator.randrange(len(page.sentences))
    return "".join(page.sentences[start : start + generator.randint(1, _SECTION_SENTENCES)]).strip()
