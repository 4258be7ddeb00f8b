"""`Reader`: from a question and raw documents to answers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dureader.answering.entities import find_entities
from dureader.answering.verdict.yesno import judge
from dureader.documents import Document, DocumentLike, as_documents
from dureader.errors import InputError
from dureader.extractors.runs.ranker import Ranker
from dureader.extractors.saved import ModelInfo, model_folder
from dureader.extractors.spans.answers import distinct_answers
from dureader.extractors.spans.baselines import BASELINES, WHOLE_PASSAGES, baseline_info
from dureader.extractors.spans.decode import Distribution, Logits, best_spans, normalise
from dureader.extractors.spans.inputs import encode
from dureader.extractors.spans.material import Material, analyse
from dureader.extractors.spans.runtime import Runtime, load_runtime
from dureader.extractors.spans.vocabulary import Vocabulary
from dureader.extractors.spans.windows import Window, choose_windows
from dureader.query.kinds import question_type
from dureader.records import Explanation, PassageTrace, Result

# Verdicts and entities come from this many answers, if they score this share of the best one.
_EVIDENCE, _EVIDENCE_SHARE = 3, 0.3


@dataclass(frozen=True)
class Reading:
    """A question after the network has read it. `distribution` is None if there was no text."""

    question: str
    documents: tuple[Document, ...]
    material: Material
    logits: list[Logits]
    distribution: Distribution | None


class Reader:
    """Answers questions from documents. One reader may be shared by many threads."""

    def __init__(
        self,
        info: ModelInfo,
        vocabulary: Vocabulary,
        runtime: Runtime,
        ranker: Ranker | None = None,
    ) -> None:
        self.name, self._ranker = info.name, ranker
        self._settings, self._vocabulary, self._runtime = info.reading, vocabulary, runtime
        self._choose: Callable[..., list[Window]] = choose_windows

    @classmethod
    def load(
        cls, path: Path | str | None = None, *, precision: str = "fp32", threads: int | None = None
    ) -> "Reader":
        """Load an exported model, a run's best epoch, a baseline by name, or the built-in model."""
        if (name := str(path)) in BASELINES and not Path(name).exists():
            baseline = cls(baseline_info(name), Vocabulary([]), WHOLE_PASSAGES)
            baseline._choose = BASELINES[name]
            return baseline
        folder = model_folder(path)
        info = ModelInfo.load(folder)
        runtime = load_runtime(folder, precision, threads)
        ranker = Ranker.load(folder) if info.ranker else None
        return cls(info, Vocabulary.load(folder), runtime, ranker)

    def answer(self, question: str, documents: Sequence[DocumentLike], top_k: int = 3) -> Result:
        return self.answer_batch([(question, documents)], top_k)[0]

    def answer_batch(
        self, questions: Iterable[tuple[str, Sequence[DocumentLike]]], top_k: int = 3
    ) -> list[Result]:
        """Answer (question, documents) pairs together. No result depends on the others."""
        _check_top_k(top_k)
        return [self._result(reading, top_k) for reading in self.read(questions)]

    def explain(
        self, question: str, documents: Sequence[DocumentLike], top_k: int = 3
    ) -> Explanation:
        """The result, with the probabilities and attention behind it."""
        _check_top_k(top_k)
        [reading] = self.read([(question, documents)])
        shares, traces = [0.0] * len(reading.documents), []
        if found := reading.distribution:
            for passage, start, end, logits in zip(
                found.passages, found.starts, found.ends, reading.logits, strict=True
            ):
                words = reading.material.documents[passage.document]
                offsets = [words.char_span(i, i + 1) for i in range(*passage[1:])]
                attention = logits.attention.tolist()
                traces.append(
                    PassageTrace(passage.document, offsets, start.tolist(), end.tolist(), attention)
                )
                shares[passage.document] += float(start.sum() + end.sum()) / 2
        return Explanation(self._result(reading, top_k), reading.material.question, shares, traces)

    def read(self, questions: Iterable[tuple[str, Sequence[DocumentLike]]]) -> list[Reading]:
        """Run the network only. Training uses this; it is not part of the public interface."""
        prepared, examples = [], []
        for question, given in questions:
            if not isinstance(question, str):
                raise InputError(f"'question' must be a string, not {type(question).__name__}")
            documents = as_documents(given)
            material = analyse(question, documents, self._settings, self._vocabulary)
            passages = self._choose(material, self._settings) if material.question else []
            prepared.append((question, documents, material, passages))
            examples.append(encode(material, passages, self._settings, self._vocabulary))
        return [
            Reading(question, documents, material, out, normalise(passages, out) if out else None)
            for (question, documents, material, passages), out in zip(
                prepared, self._runtime(examples), strict=True
            )
        ]

    def _result(self, reading: Reading, top_k: int) -> Result:
        found, can_tell = reading.distribution, self._settings.null_answer
        if found is None:
            return Result([], no_answer=1.0 if can_tell else None)
        question, material, limit = (
            reading.question,
            reading.material,
            self._settings.max_answer_words,
        )
        no_answer: float | None
        if self._ranker:
            spans, no_answer = self._ranker.rank(question, material, found, limit)
        else:
            spans = best_spans(found, limit)
            no_answer = float(np.exp(-np.logaddexp(0, -found.null_logit))) if can_tell else None
        answers = distinct_answers(spans, material, reading.documents, max(top_k, _EVIDENCE))
        floor, kind = _EVIDENCE_SHARE * answers[0].score, question_type(question)
        evidence = [one.display_text for one in answers[:_EVIDENCE] if one.score >= floor]
        yesno = judge(question, evidence) if kind == "YES_NO" else None
        entities = find_entities(question, evidence) if kind == "ENTITY" else ()
        return Result(answers[:top_k], yesno, no_answer, entities)


def _check_top_k(top_k: int) -> None:
    if isinstance(top_k, bool) or not isinstance(top_k, int | np.integer) or top_k < 1:
        raise InputError(f"'top_k' must be a whole number of at least 1, not {top_k!r}")
