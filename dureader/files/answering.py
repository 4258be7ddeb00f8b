"""Answers from sources, placed in the files that they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dureader.documents import Document
from dureader.records import Result

if TYPE_CHECKING:
    from dureader.reader import Reader


@dataclass(frozen=True)
class Excerpt(Document):
    """A slice of a document, from `start`. Its `pages` are the whole document's."""

    start: int = 0


def answer_sources(
    reader: "Reader", question: str, sources: Sequence[Document], top_k: int = 3
) -> Result:
    """Read the whole of each source. Their order counts as search rank."""
    return locate(reader.answer(question, sources, top_k), sources)


def locate(result: Result, passages: Sequence[Document]) -> Result:
    """Give the answers found in `passages` their source's offsets and page."""
    answers = []
    for answer in result.answers:
        passage = passages[answer.document]
        shift = passage.start if isinstance(passage, Excerpt) else 0
        start, end = shift + answer.start, shift + answer.end
        answers.append(replace(answer, start=start, end=end, page=passage.page_at(start)))
    return replace(result, answers=answers)
