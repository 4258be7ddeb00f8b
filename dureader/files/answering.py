"""Answers from the documents that `extract` gives."""

from collections.abc import Mapping, Sequence
from typing import Any

from dureader.documents import Document
from dureader.records import THRESHOLD, Answerer, History, Length, Result


def answer_sources(
    reader: Answerer,
    question: str,
    sources: Sequence[Document],
    top_k: int = 3,
    *,
    length: Length = "auto",
    history: History = (),
    where: Mapping[str, Any] | None = None,
    threshold: float = THRESHOLD,
) -> Result:
    """`Reader.answer`, with `sources` as the documents.

    >>> answer_sources(Reader.load(), "年假几天", extract("手册.docx", data))
    """
    return reader.answer(
        question, sources, top_k, length=length, history=history, where=where, threshold=threshold
    )
