"""Answers from the documents that `extract` gives."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dureader.documents import Document
from dureader.records import Length, Result

if TYPE_CHECKING:
    from dureader.query.history import History
    from dureader.reader import Reader


def answer_sources(
    reader: "Reader",
    question: str,
    sources: Sequence[Document],
    top_k: int = 3,
    *,
    length: Length = "auto",
    history: "History" = (),
    where: Mapping[str, Any] | None = None,
) -> Result:
    """As from an index of `sources`, but that an answer's `document` is a position in them."""
    return reader.answer(question, sources, top_k, length=length, history=history, where=where)
