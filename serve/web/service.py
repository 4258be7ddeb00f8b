"""The model and the index, behind a bounded queue."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from werkzeug.exceptions import ServiceUnavailable

from dureader.documents import Document
from dureader.errors import InputError
from dureader.records import Result
from serve.web.schemas import Query

if TYPE_CHECKING:
    from dureader import Reader
    from dureader.retrieval import Index

_Value = TypeVar("_Value")

# Two, so that one prepares text while the other is inside the network, which uses every core.
WORKERS = 2
WAITING = 32
RETRY_SECONDS = 1


class Service:
    """Heavy work runs on a few threads in order of arrival, so memory does not grow with load."""

    def __init__(self, reader: "Reader", index: "Index | None" = None) -> None:
        self.reader = reader
        self.index = index
        self.capacity = WORKERS + WAITING
        self._places = threading.Semaphore(self.capacity)
        self._workers = ThreadPoolExecutor(WORKERS, "dureader")

    def run(self, job: Callable[[], _Value]) -> _Value:
        """Wait for `job`'s turn and its result, or raise 503 at once if the queue is full."""
        if not self._places.acquire(blocking=False):
            raise ServiceUnavailable("the server is busy; try again", retry_after=RETRY_SECONDS)
        try:
            return self._workers.submit(job).result()
        finally:
            self._places.release()

    def source(self, query: Query) -> "Sequence[Document] | Index":
        """What to answer a query from: its own documents, or else the index."""
        if query.documents is not None:
            return [document.source() for document in query.documents]
        if self.index is None:
            raise InputError("documents: required, because the server was started without --index")
        return self.index

    def answer(self, queries: Sequence[Query], top_k: int) -> list[Result]:
        return self.reader.answer_batch(
            [(one.question, self.source(one)) for one in queries], top_k
        )
