"""Has a span network choose its own windows of whole pages, and gives its spans as they are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from dureader.documents import Document
from dureader.extractors.spans.decode import Distribution, Logits, Span, best_spans, normalise
from dureader.extractors.spans.inputs import encode
from dureader.extractors.spans.material import Material, analyse
from dureader.extractors.spans.runtime import Runtime, load_runtime
from dureader.extractors.spans.settings import ReadingSettings
from dureader.extractors.spans.vocabulary import Vocabulary
from dureader.extractors.spans.windows import choose_windows
from dureader.logistic import sigmoid
from dureader.reading.saved import ModelInfo

Asked = tuple[str, Sequence[Document]]


@dataclass(frozen=True)
class Extraction:
    """What a bare network or a baseline makes of one question."""

    material: Material
    spans: Iterable[Span] = ()
    """Best first. They may repeat one another."""
    no_answer: float | None = None
    distribution: Distribution | None = None
    logits: list[Logits] = field(default_factory=list)
    """A network's output for each passage of `distribution`. A baseline has neither."""


class Extractor(Protocol):
    def extract(self, questions: Sequence[Asked]) -> list[Extraction]:
        """Questions may share batches, and no extraction depends on the others."""


@dataclass(frozen=True)
class SpanExtractor:
    settings: ReadingSettings
    vocabulary: Vocabulary
    runtime: Runtime

    @classmethod
    def load(
        cls, folder: Path, precision: str = "fp32", threads: int | None = None
    ) -> "SpanExtractor":
        runtime = load_runtime(folder, precision, threads)
        return cls(ModelInfo.load(folder).reading, Vocabulary.load(folder), runtime)

    def extract(self, questions: Sequence[Asked]) -> list[Extraction]:
        prepared, examples = [], []
        for question, documents in questions:
            material = analyse(question, documents, self.settings, self.vocabulary)
            windows = choose_windows(material, self.settings) if material.question else []
            prepared.append((material, windows))
            examples.append(encode(material, windows, self.settings, self.vocabulary))
        extractions, can_tell = [], self.settings.null_answer
        for (material, windows), logits in zip(prepared, self.runtime(examples), strict=True):
            if not logits:
                extractions.append(Extraction(material, no_answer=1.0 if can_tell else None))
                continue
            found = normalise(windows, logits)
            spans = best_spans(found, self.settings.max_answer_words)
            no_answer = float(sigmoid(found.null_logit)) if can_tell else None
            extractions.append(Extraction(material, spans, no_answer, found, logits))
        return extractions
