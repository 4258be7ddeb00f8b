"""Answers with a span network that chooses its own windows, and with its ranker if it has one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from dureader.documents import Document
from dureader.extractors.candidates import Candidate, Findings, Method, Trace
from dureader.extractors.heads import sigmoid
from dureader.extractors.runs.ranker import Ranker
from dureader.reading.saved import ModelInfo
from dureader.reading.span.decode import Distribution, Logits, Span, best_spans, normalise
from dureader.reading.span.inputs import encode
from dureader.reading.span.material import Material, analyse
from dureader.reading.span.runtime import Runtime, load_runtime
from dureader.reading.span.settings import ReadingSettings
from dureader.reading.span.vocabulary import Vocabulary
from dureader.reading.span.windows import choose_windows
from dureader.query.parse import Query
from dureader.records import PassageTrace
from dureader.retrieval.found import Found


@dataclass(frozen=True)
class Pass:
    """A question after the network has read it. `distribution` is None if there was no text."""

    material: Material
    logits: list[Logits]
    distribution: Distribution | None


@dataclass(frozen=True)
class SpanExtractor:
    settings: ReadingSettings
    vocabulary: Vocabulary
    runtime: Runtime
    ranker: Ranker | None = None

    @classmethod
    def load(
        cls, folder: Path, precision: str = "fp32", threads: int | None = None
    ) -> "SpanExtractor":
        info, runtime = ModelInfo.load(folder), load_runtime(folder, precision, threads)
        ranker = Ranker.load(folder) if info.ranker else None
        return cls(info.reading, Vocabulary.load(folder), runtime, ranker)

    def read(self, questions: Iterable[tuple[str, Sequence[Document]]]) -> list[Pass]:
        prepared, examples = [], []
        for question, documents in questions:
            material = analyse(question, documents, self.settings, self.vocabulary)
            windows = choose_windows(material, self.settings) if material.question else []
            prepared.append((material, windows))
            examples.append(encode(material, windows, self.settings, self.vocabulary))
        return [
            Pass(material, logits, normalise(windows, logits) if logits else None)
            for (material, windows), logits in zip(prepared, self.runtime(examples), strict=True)
        ]

    def extract(self, questions: Sequence[Found]) -> list[Findings]:
        asked = [(self._wording(q.query), [one.excerpt for one in q.places]) for q in questions]
        return list(map(self._findings, questions, self.read(asked)))

    def _wording(self, query: Query) -> str:
        """A ranker learnt sentences from bare queries, and spans from whole questions."""
        if self.ranker is None or not query.text.strip():
            return query.text
        return query.bare + "？" * (query.length != "long")

    def _findings(self, found: Found, read: Pass) -> Findings:
        limit, can_tell = self.settings.max_answer_words, self.settings.null_answer
        if read.distribution is None:
            return Findings(no_answer=1.0 if can_tell else None)
        ranked: Iterable[tuple[Span, Method]]
        no_answer: float | None
        if self.ranker:
            ranked, no_answer = self.ranker.rank(
                found.query, read.material, read.distribution, limit
            )
        else:
            ranked = ((span, "span") for span in best_spans(read.distribution, limit))
            no_answer = float(sigmoid(read.distribution.null_logit)) if can_tell else None
        candidates = placed(found, read.material, ranked)
        return Findings(candidates, no_answer, partial(_trace, found, read))


def placed(
    found: Found, material: Material, ranked: Iterable[tuple[Span, Method]]
) -> Iterator[Candidate]:
    """Spans of the words of `found.places`. A context is its sentences and one on each side."""
    for span, method in ranked:
        words, place = material.documents[span.document], found.places[span.document]
        bounds = words.sentence_bounds
        first = max(words.sentence_of[span.token_start] - 1, 0)
        last = min(words.sentence_of[span.token_end - 1] + 2, len(bounds) - 1)
        start, end, before, after = (
            place.start + offset
            for offset in (*words.char_span(*span[1:3]), *words.char_span(*bounds[[first, last]]))
        )
        score, section = min(max(span.score, 0.0), 1.0), partial(found.section_at, place, start)
        yield Candidate(
            place.document, place.number, start, end, score, method, (before, after), section
        )


def _trace(found: Found, read: Pass) -> Trace:
    assert read.distribution
    spread, passages = read.distribution, []
    for window, start, end, logits in zip(
        spread.passages, spread.starts, spread.ends, read.logits, strict=True
    ):
        words, place = read.material.documents[window.document], found.places[window.document]
        ranges = np.column_stack([words.starts, words.ends])[slice(*window[1:])] + place.start
        offsets = [(first, last) for first, last in ranges.tolist()]
        attention = logits.attention.tolist()
        passages.append(
            PassageTrace(place.number, offsets, start.tolist(), end.tolist(), attention)
        )
    return Trace([], read.material.question, passages)
