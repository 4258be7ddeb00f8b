"""Labels a question: one span for each reference, in whole documents or in chosen passages."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dureader.extractors.spans.material import Material
from dureader.extractors.spans.windows import Window
from dureader.records import Question
from dureader.scoring import rouge_l
from dureader.text.segment import Segmenter, segment
from preprocess.config import LabelSettings
from preprocess.labels.paper import PaperLocator
from preprocess.labels.rouge import RougeLocator

# Shorter references are not looked for in every passage: 1952年 resembles 1937年, but is wrong.
_MIN_PARAPHRASED_WORDS = 5


class SpanLabel(NamedTuple):
    """A span to train on. `quality` is its ROUGE-L against all the references."""

    passage: int
    token_start: int
    token_end: int
    quality: float


def whole_documents(material: Material) -> list[Window]:
    return [Window(d, 0, len(words)) for d, words in enumerate(material.documents)]


def locate(
    question: Question,
    material: Material,
    passages: Sequence[Window],
    settings: LabelSettings,
    segmenter: Segmenter,
) -> list[SpanLabel]:
    """The spans of `passages` that best match the question's references, best first."""
    texts = [material.documents[d].words[start:end] for d, start, end in passages]
    answers = question.answers or [
        question.documents[d].text[start:end] for d, start, end in question.answer_offsets
    ]
    references = [segment(answer, segmenter).words for answer in dict.fromkeys(answers)]
    if question.answer_offsets:
        spans = list(_given_spans(question, material, passages))
    else:
        spans = list(_located_spans(texts, references, settings))
        if settings.every_passage and len(texts) > 1:
            long = [words for words in references if len(words) >= _MIN_PARAPHRASED_WORDS]
            for p, text in enumerate(texts):
                spans += [
                    (p, start, end) for _, start, end in _located_spans([text], long, settings)
                ]
    joined = ["".join(words) for words in references]
    labels = [
        SpanLabel(p, start, end, rouge_l("".join(texts[p][start:end]), joined))
        for p, start, end in dict.fromkeys(spans)
    ]
    return sorted(labels, key=lambda label: -label.quality)


def _located_spans(
    texts: Sequence[list[str]], references: Sequence[list[str]], settings: LabelSettings
) -> Iterator[tuple[int, int, int]]:
    paper = settings.locator == "paper"
    locator = PaperLocator(texts, settings.max_gap) if paper else RougeLocator(texts)
    return (span for words in references if words for span in locator.locate(words))


def _given_spans(
    question: Question, material: Material, passages: Sequence[Window]
) -> Iterator[tuple[int, int, int]]:
    """The file's own offsets, widened to whole words and cut to each passage that they touch."""
    for document, char_start, char_end in question.answer_offsets:
        words = material.documents[document]
        start = int(np.searchsorted(words.ends, char_start, side="right"))
        end = int(np.searchsorted(words.starts, char_end, side="left"))
        for p, passage in enumerate(passages):
            first, last = max(start, passage.token_start), min(end, passage.token_end)
            if passage.document == document and first < last:
                yield p, first - passage.token_start, last - passage.token_start
