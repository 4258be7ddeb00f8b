"""Has a span network read passages under their headings, and give readings as an encoder does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dureader.documents import Document
from dureader.extractors.spans.decode import Logits
from dureader.extractors.spans.extractor import SpanExtractor
from dureader.extractors.spans.inputs import Example, encode
from dureader.extractors.spans.material import Material, analyse
from dureader.extractors.spans.windows import Window
from dureader.logistic import logit
from dureader.reading.readings import Reading, Row
from dureader.text.segment import Words


class Layout(NamedTuple):
    """A question and its rows as a network takes them. Training and answering both come here."""

    material: Material
    inputs: Example
    numbers: list[int]
    """The rows that have any words, which are the passages of `inputs`."""
    offsets: list[np.ndarray]
    """For each of those, `Reading.offsets`."""


@dataclass(frozen=True)
class PassageNetwork:
    spans: SpanExtractor

    def read(self, question: str, rows: Sequence[Row], keep: int | None) -> list[Reading | None]:
        """Returns a reading for each of the first `keep` rows, and None for the others."""
        material, inputs, numbers, offsets = self.lay_out(question, rows[:keep])
        [outputs] = self.spans.runtime([inputs])
        readings: list[Reading | None] = [None] * len(rows)
        for number, places, logits in zip(numbers, offsets, outputs, strict=True):
            readings[number] = _reading(material, number, places, logits)
        return readings

    def lay_out(self, question: str, rows: Sequence[Row]) -> Layout:
        """Each row is one text: its path, a line break and its pieces."""
        settings, vocabulary = self.spans.settings, self.spans.vocabulary
        documents = [
            Document(f"{path}\n{''.join(text for text, _ in pieces)}", title=path)
            for path, pieces in rows
        ]
        material = analyse(question.rstrip("?？ ") + "？", documents, settings, vocabulary)
        numbers = [n for n, words in enumerate(material.documents) if words]
        windows = [Window(n, 0, len(material.documents[n])) for n in numbers]
        offsets = [_offsets(rows[n], material.documents[n]) for n in numbers]
        return Layout(material, encode(material, windows, settings, vocabulary), numbers, offsets)


def _offsets(row: Row, words: Words) -> np.ndarray:
    places = [-1] * (len(row[0]) + 1)
    for text, at in row[1]:
        places += [-1] * len(text) if at is None else range(at, at + len(text))
    first, last = np.array(places)[[words.starts, words.ends - 1]]
    return np.where(((first >= 0) & (last >= first))[:, None], np.c_[first, last + 1], -1)


def _reading(material: Material, number: int, offsets: np.ndarray, logits: Logits) -> Reading:
    own = offsets[:, 0] >= 0
    totals = np.array([np.logaddexp.reduce(side[own]) for side in (logits.start, logits.end)])
    if logits.inside is None or logits.passage is None:
        # A network that gives only spans. Words in common with the question mark the sentences.
        words = material.documents[number]
        inside = logit((material.relevance(number)[words.sentence_of] + 0.1) ** 2 / 1.25)
        relevance = answerable = totals.mean()
        null, verdict = 0.0, np.zeros(4)
    else:
        inside, (long, answerable), verdict = logits.inside, logits.passage[:2], logits.passage[2:]
        # The passage's part of the softmax across passages. "No answer" has the logit 0 there.
        relevance, null = np.logaddexp(totals, long).mean(), np.logaddexp(0, long)
    return Reading(
        offsets=offsets,
        start=logits.start,
        end=logits.end,
        null_start=float(null),
        null_end=float(null),
        inside=inside,
        relevance=float(relevance),
        answerable=float(answerable),
        verdict=verdict,
        question_words=material.question,
        attention=logits.attention,
    )
