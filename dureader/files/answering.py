"""Answers from sources, placed in the files that they came from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from dureader.files.source import Passage, Source, page_at
from dureader.records import Result

if TYPE_CHECKING:
    from dureader.reader import Reader


def answer_sources(
    reader: "Reader", question: str, sources: Sequence[Source], top_k: int = 3
) -> Result:
    """Read the whole of each source. Their order counts as search rank."""
    passages = [source.passage() for source in sources]
    return locate(reader.answer(question, passages, top_k), passages)


def locate(result: Result, passages: Sequence[Passage]) -> Result:
    """Give the answers found in `passages` their source's offsets, page and title."""
    answers = []
    for answer in result.answers:
        passage = passages[answer.document]
        start, end = passage.start + answer.start, passage.start + answer.end
        page = page_at(passage.pages, start)
        answers.append(replace(answer, start=start, end=end, page=page, title=passage.source_title))
    return replace(result, answers=answers)
