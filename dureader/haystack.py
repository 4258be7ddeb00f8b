"""The reader as a component of a Haystack pipeline. It needs the `haystack` extra."""

import os
from typing import Any

from dureader.errors import needs_extra
from dureader.reader import Reader

with needs_extra("haystack", "The Haystack component"):
    from haystack import Document, ExtractedAnswer, component


@component
class DuReaderReader:
    """Finds the answer to `query` in `documents`, which come best first, as from a retriever.

    `model` and `precision` are the arguments of `Reader.load`.
    """

    def __init__(
        self, model: str | os.PathLike[str] | None = None, precision: str = "fp32", top_k: int = 3
    ) -> None:
        # Haystack saves a pipeline from the attributes that are named as these arguments.
        self.model = None if model is None else os.fspath(model)
        self.precision = precision
        self.top_k = top_k
        self._reader: Reader | None = None

    def warm_up(self) -> None:
        if self._reader is None:
            self._reader = Reader.load(self.model, precision=self.precision)

    @component.output_types(answers=list[ExtractedAnswer], no_answer=float | None, yesno=str | None)
    def run(
        self, query: str, documents: list[Document], top_k: int | None = None
    ) -> dict[str, Any]:
        self.warm_up()
        assert self._reader is not None
        texts = [{"text": doc.content or "", "title": _title(doc)} for doc in documents]
        result = self._reader.answer(query, texts, self.top_k if top_k is None else top_k)
        answers = [
            ExtractedAnswer(
                query=query,
                score=answer.score,
                data=answer.text,
                document=documents[answer.document],
                context=answer.context,
                document_offset=ExtractedAnswer.Span(answer.start, answer.end),
                meta={"display_text": answer.display_text},
            )
            for answer in result.answers
        ]
        return {"answers": answers, "no_answer": result.no_answer, "yesno": result.yesno}


def _title(document: Document) -> str | None:
    title = document.meta.get("title")
    return title if isinstance(title, str) else None
