"""`Reader`: a model, and the ways to ask it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dureader import pipeline
from dureader.documents import DocumentLike
from dureader.extractors.candidates import Extractor
from dureader.extractors.models import load_extractor
from dureader.pipeline import Outcome, Request
from dureader.query.history import History
from dureader.records import Explanation, Length, Result
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage

Source = Sequence[DocumentLike] | Index


class Origin(NamedTuple):
    """The arguments of `Reader.load`, from which another process can load the same model."""

    path: Path | str | None
    precision: str | None = None
    threads: int | None = None


class Reader:
    """Answers questions from documents. One reader may be shared by many threads."""

    def __init__(self, name: str, extractor: Extractor, origin: Origin | None = None) -> None:
        self.name, self.extractor, self.origin = name, extractor, origin

    @classmethod
    def load(
        cls,
        path: Path | str | None = None,
        *,
        precision: str | None = None,
        threads: int | None = None,
    ) -> "Reader":
        """Load an exported model, a run's best epoch, a baseline by name, or a built-in model."""
        origin = Origin(path, precision, threads)
        return cls(*load_extractor(*origin), origin)

    def answer(
        self,
        question: str,
        documents: Source,
        top_k: int = 3,
        *,
        length: Length = "auto",
        history: History = (),
        where: Mapping[str, Any] | None = None,
    ) -> Result:
        return self.run([Request(question, documents, top_k, length, history, where)])[0].result

    def answer_batch(
        self,
        questions: Iterable[tuple[str, Source]],
        top_k: int = 3,
        *,
        length: Length = "auto",
    ) -> list[Result]:
        """Answer (question, documents) pairs together. No result depends on the others."""
        requests = (Request(question, source, top_k, length) for question, source in questions)
        return [outcome.result for outcome in self.run(requests)]

    def explain(
        self,
        question: str,
        documents: Source,
        top_k: int = 3,
        *,
        length: Length = "auto",
        history: History = (),
        where: Mapping[str, Any] | None = None,
    ) -> Explanation:
        """The result, with the passages, probabilities and attention behind it."""
        request = Request(question, documents, top_k, length, history, where)
        return self.run([request])[0].explanation()

    def run(self, requests: Iterable[Request]) -> list[Outcome]:
        """For the commands and routes. It is not part of the public interface."""
        return pipeline.run(self.extractor, requests)

    def passages(self, request: Request) -> list[Passage]:
        """The best `top_k`, reranked if this model can. It is not part of the public interface."""
        return pipeline.passages(self.extractor, request)
