"""Has a span network read passages under their headings, to be weighed as an encoder's are."""

from collections.abc import Sequence

import numpy as np

from dureader.documents import Document
from dureader.extractors.heads import logit
from dureader.reading.readings import Reading
from dureader.reading.span.extractor import SpanExtractor
from dureader.reading.span.inputs import encode
from dureader.reading.span.material import analyse
from dureader.reading.span.windows import Window
from dureader.query.parse import Query
from dureader.retrieval.passages import Passage


def read_passages(spans: SpanExtractor, query: Query, passages: Sequence[Passage]) -> list[Reading]:
    """The network has no head for sentences, so their words in common with the question serve."""
    documents = [Document(passage.searchable) for passage in passages]
    material = analyse(query.bare + "？", documents, spans.settings, spans.vocabulary)
    windows = [Window(d, 0, len(words)) for d, words in enumerate(material.documents) if words]
    [outputs] = spans.runtime([encode(material, windows, spans.settings, spans.vocabulary)])
    found = {window.document: logits for window, logits in zip(windows, outputs, strict=True)}
    readings = []
    for d, (passage, words) in enumerate(zip(passages, material.documents, strict=True)):
        start, end, attention = found.get(d, (np.zeros(0),) * 3)
        places = np.full(len(passage.path) + 1, -1).tolist()
        for text, at in passage.pieces:
            places += [-1] * len(text) if at is None else range(at, at + len(text))
        first, last = np.array(places)[[words.starts, words.ends - 1]]
        offsets = np.where(((first >= 0) & (last >= first))[:, None], np.c_[first, last + 1], -1)
        own = offsets[:, 0] >= 0
        total = float(np.logaddexp.reduce(start[own]) + np.logaddexp.reduce(end[own])) / 2
        relevance = material.relevance(d)[words.sentence_of] if words else np.zeros(0)
        readings.append(
            Reading(
                offsets=offsets,
                start=start,
                end=end,
                null_start=0.0,
                null_end=0.0,
                inside=logit((relevance + 0.1) ** 2 / 1.25),
                relevance=10 * material.overlap("".join(words.words)),
                answerable=total,
                verdict=np.zeros(4),
                question_words=material.question,
                attend=attention.copy,
            )
        )
    return readings
