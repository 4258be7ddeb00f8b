"""`Reader`: a model, and the ways to ask it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dureader import pipeline
from dureader.documents import DocumentLike
from dureader.extractors.spans.extractor import Extractor
from dureader.loading import Model, load_model
from dureader.pipeline import Outcome, Request
from dureader.records import THRESHOLD, Explanation, History, Length, Result
from dureader.reranking import best_passages
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage

Source = Sequence[DocumentLike] | Index


class Origin(NamedTuple):
    """The arguments of `Reader.load`, from which another process can load the same model."""

    path: Path | str | None
    precision: str | None = None
    threads: int | None = None


class Reader:
    """Answers questions from documents. One reader may be shared by many threads.

    >>> result = Reader.load().answer("保修多久", ["整机的保修期为两年。"])
    >>> None if result.abstains else result.answers[0].display_text
    '两年'
    """

    def __init__(self, name: str, model: Model | Extractor, origin: Origin | None = None) -> None:
        self.name, self.model, self.origin = name, model, origin

    @classmethod
    def load(
        cls,
        path: Path | str | None = None,
        *,
        precision: str | None = None,
        threads: int | None = None,
    ) -> "Reader":
        """Load a model.

        Args:
            path: An exported model, a run (its best epoch), a baseline's name, or "fast".
                By default, the built-in model "meaning".
            precision: "fp32" or "int8". By default int8 for an exported encoder, else fp32.
            threads: How many cores one question may use. By default, all.

        >>> reader = Reader.load("fast", threads=1)
        """
        origin = Origin(path, precision, threads)
        return cls(*load_model(*origin), origin)

    def answer(
        self,
        question: str,
        documents: Source,
        top_k: int = 3,
        *,
        length: Length = "auto",
        history: History = (),
        where: Mapping[str, Any] | None = None,
        threshold: float = THRESHOLD,
    ) -> Result:
        """Answer one question with exact quotes from the documents.

        Args:
            question: A sentence or a few words. A question mark changes nothing.
            documents: An `Index`, or a list of strings, of mappings with `text` or `paragraphs`,
                or of what `extract` gives.
            top_k: The most alternatives in `Result.answers`.
            length: "short" for a span or a cell, "long" for sentences, or "auto".
            history: Earlier turns, oldest first: each a question, or `{question, answer}`.
            where: Only documents whose path or fields have these values are read.
            threshold: It abstains if the chance that it has found the answer is lower.

        Raises:
            InputError: An argument is not of that form.

        >>> reader.answer("那电池呢", index, history=["整机保修多久"], where={"path": "manuals/*"})
        """
        request = Request(question, documents, top_k, length, history, where, threshold)
        return self.run([request])[0].result

    def answer_batch(
        self,
        questions: Iterable[tuple[str, Source]],
        top_k: int = 3,
        *,
        length: Length = "auto",
        threshold: float = THRESHOLD,
    ) -> list[Result]:
        """`answer` for each (question, documents) pair. No result depends on the others.

        >>> first, second = reader.answer_batch([("年假几天", index), ("几点上班", index)])
        """
        requests = (Request(*pair, top_k, length, threshold=threshold) for pair in questions)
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
        threshold: float = THRESHOLD,
    ) -> Explanation:
        """`answer`, with the passages, probabilities and attention behind the result.

        >>> reader.explain("年假几天", index).considered[0].section
        """
        request = Request(question, documents, top_k, length, history, where, threshold)
        return self.run([request])[0].explanation

    def run(self, requests: Iterable[Request]) -> list[Outcome]:
        """For the commands and routes. It is not part of the public interface."""
        return pipeline.run(self.model, requests)

    def passages(self, request: Request) -> list[Passage]:
        """The best `top_k`, reranked if this model can. It is not part of the public interface."""
        return best_passages(self.model, request)
