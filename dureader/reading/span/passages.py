"""Has a span network read passages under their headings, and give readings as an encoder does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dureader.documents import Document
from dureader.logistic import logit
from dureader.reading.readings import Reading, Row
from dureader.reading.span.decode import Logits
from dureader.reading.span.extractor import SpanExtractor
from dureader.reading.span.inputs import encode
from dureader.reading.span.material import Material, analyse
from dureader.reading.span.windows import Window


@dataclass(frozen=True)
class PassageNetwork:
    spans: SpanExtractor

    def read(self, question: str, rows: Sequence[Row], keep: int | None) -> list[Reading | None]:
        """Reads the first `keep` rows."""
        spans = self.spans
        texts = [f"{path}\n{''.join(text for text, _ in pieces)}" for path, pieces in rows[:keep]]
        documents = [Document(text) for text in texts]
        material = analyse(question + "？", documents, spans.settings, spans.vocabulary)
        windows = [Window(d, 0, len(words)) for d, words in enumerate(material.documents) if words]
        [outputs] = spans.runtime([encode(material, windows, spans.settings, spans.vocabulary)])
        readings: list[Reading | None] = [None] * len(rows)
        for (d, _, _), logits in zip(windows, outputs, strict=True):
            readings[d] = _reading(material, d, rows[d], logits)
        return readings


def _reading(material: Material, document: int, row: Row, logits: Logits) -> Reading:
    """The network has no head for sentences, so their words in common with the question serve."""
    words, (start, end, attention) = material.documents[document], logits
    places = [-1] * (len(row[0]) + 1)
    for text, at in row[1]:
        places += [-1] * len(text) if at is None else range(at, at + len(text))
    first, last = np.array(places)[[words.starts, words.ends - 1]]
    offsets = np.where(((first >= 0) & (last >= first))[:, None], np.c_[first, last + 1], -1)
    own = offsets[:, 0] >= 0
    relevance = material.relevance(document)[words.sentence_of]
    return Reading(
        offsets=offsets,
        start=start,
        end=end,
        null_start=0.0,
        null_end=0.0,
        inside=logit((relevance + 0.1) ** 2 / 1.25),
        relevance=10 * material.overlap("".join(words.words)),
        answerable=float(np.logaddexp.reduce(start[own]) + np.logaddexp.reduce(end[own])) / 2,
        verdict=np.zeros(4),
        question_words=material.question,
        attention=attention,
    )
