"""Puts a saved model's parts together as one extractor."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from dureader.extractors.baselines import BASELINES, Baseline
from dureader.extractors.candidates import Candidate, Extractor, Findings
from dureader.reading.encoder.model import Encoder
from dureader.extractors.evidence.extractor import EvidenceExtractor
from dureader.extractors.extents import unbroken
from dureader.extractors.heads import Heads
from dureader.extractors.lookups import look_up
from dureader.extractors.pages.extractor import PageExtractor
from dureader.extractors.pages.ranker import PageRanker
from dureader.reading.readings import Reading
from dureader.reading.saved import ModelInfo, model_folder
from dureader.reading.span.extractor import SpanExtractor
from dureader.reading.span.passages import read_passages
from dureader.query.parse import Query
from dureader.retrieval.codes import with_codes
from dureader.retrieval.found import Found
from dureader.retrieval.passages import Passage
from dureader.text.clean import display

_ENCODER_ROUNDS, _SPAN_ROUNDS = (4, 10, 20), (8,)
_ABSENT = 0.1  # What is left of the belief in an answer about a model or article that is not there.


@dataclass(frozen=True)
class Structured:
    """Answers by the documents' structure where they have one, and otherwise with `prose`."""

    evidence: EvidenceExtractor
    prose: Extractor | None = None
    pages: Extractor | None = None
    """For several ranked web pages, unless the answer must be short."""

    def _read(self, found: Found) -> Findings:
        length = found.query.length
        pages = self.pages or (self.prose if length == "long" else None)
        if pages and length != "short" and found.are_web_pages:
            [findings] = pages.extract([found])
            if not found.query.codes or not with_codes(found.query, found.matches):
                return findings
            return replace(findings, candidates=_own_parts(found.query, findings.candidates))
        return (self.prose if self.prose and found.is_prose else self.evidence).extract([found])[0]

    def extract(self, questions: Sequence[Found]) -> list[Findings]:
        return list(map(self._findings, questions))

    def _findings(self, found: Found) -> Findings:
        if not display(found.query.text):
            return Findings(no_answer=1.0)
        looked_up = look_up(found)
        if looked_up and looked_up.candidates:
            return looked_up
        findings = self._read(found)
        candidates = map(_unbroken, findings.candidates)
        if looked_up is None and not found.lacks_code:
            return replace(findings, candidates=candidates)
        doubted = (replace(one, score=one.score * _ABSENT) for one in candidates)
        no_answer = 1 - (1 - (findings.no_answer or 0)) * _ABSENT
        return replace(findings, candidates=doubted, no_answer=no_answer)


def _own_parts(query: Query, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    """Sentences are cut to their longest part that is about no rival of the question's codes."""
    for one in candidates:
        whole = Passage(one.document, one.start, one.end, one.section(), one.context)
        if parts := with_codes(query, [whole]) if one.method == "sentences" else [whole]:
            part = max(parts, key=lambda part: part.end - part.start)
            yield replace(one, start=part.start, end=part.end)


def _unbroken(one: Candidate) -> Candidate:
    start, end = unbroken(one.document.text, one.start, one.end)
    context = min(one.context[0], start), max(one.context[1], end)
    return replace(one, start=start, end=end, context=context)


def load_extractor(
    path: Path | str | None, precision: str | None, threads: int | None, heads: Heads | None = None
) -> tuple[str, Extractor]:
    """A model's name and its extractor. An encoder runs in int8 unless told otherwise."""
    if (name := str(path)) in BASELINES and not Path(name).exists():
        return name, Baseline(BASELINES[name])
    folder = model_folder(path)
    info, heads = ModelInfo.load(folder), heads or Heads.load(folder)
    if info.kind == "encoder":
        exported = (folder / "model.int8.onnx").exists()
        encoder = Encoder.load(folder, precision or ("int8" if exported else "fp32"), threads)
        return info.name, encoder_extractor(encoder, heads, PageRanker.load(folder))
    spans = SpanExtractor.load(folder, precision or "fp32", threads)
    return info.name, span_extractor(spans, heads)


def encoder_extractor(
    encoder: Encoder, heads: Heads | None = None, ranker: PageRanker | None = None
) -> Structured:
    def read(query: Query, passages: Sequence[Passage]) -> list[Reading]:
        return encoder.read(query.bare, [(one.path, one.pieces) for one in passages])

    evidence = EvidenceExtractor(read, heads or Heads(), _ENCODER_ROUNDS, True)
    return Structured(evidence, pages=PageExtractor(encoder, evidence, ranker) if ranker else None)


def span_extractor(spans: SpanExtractor, heads: Heads | None = None) -> Extractor:
    """Without heads a network answers alone, so that its scores are its own."""
    if heads is None:
        return spans
    read = partial(read_passages, spans)
    return Structured(EvidenceExtractor(read, heads, _SPAN_ROUNDS, False), spans)
