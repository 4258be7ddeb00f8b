"""Has a reader answer the questions of a data set."""

from collections.abc import Iterable, Iterator
from itertools import islice

from dureader.pipeline import Request
from dureader.reader import Reader
from dureader.records import Length, Question, Result

_BATCH = 32


def predict(
    reader: Reader, questions: Iterable[Question], length: Length | None = None
) -> Iterator[tuple[Question, Result]]:
    """Answer a stream in batches. The reader gets each question's text and documents, no more."""
    stream = iter(questions)
    while batch := list(islice(stream, _BATCH)):
        asked = [
            Request(one.text, one.documents, 1, length or one.length, one_quote=True)
            for one in batch
        ]
        yield from zip(batch, (outcome.result for outcome in reader.run(asked)), strict=True)
