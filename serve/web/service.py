"""The models and the index, behind a bounded queue."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Literal, TypeVar

from werkzeug.exceptions import ServiceUnavailable

from dureader.errors import InputError
from dureader.pipeline import Outcome, Request
from dureader.reader import Reader
from dureader.records import Result
from dureader.retrieval import Index
from dureader.retrieval.passages import Passage
from serve.live import LiveIndex
from serve.web.schemas import AnswerRequest, Query, SearchRequest

_Value = TypeVar("_Value")
Model = Literal["fast"] | None
"""None is the model that the server was started with."""

# Two, so that one prepares text while the other is inside the network, which uses every core.
WORKERS = 2
WAITING = 32
RETRY_SECONDS = 1


class Service:
    """Heavy work runs on a few threads in order of arrival, so memory does not grow with load."""

    def __init__(self, reader: Reader, index: Index | LiveIndex | None = None) -> None:
        self.reader = reader
        self.capacity = WORKERS + WAITING
        self._index = index
        self._fast: Reader | None = None
        self._loading = threading.Lock()
        self._places = threading.Semaphore(self.capacity)
        self._workers = ThreadPoolExecutor(WORKERS, "dureader")

    @property
    def index(self) -> Index | None:
        """The newest build. A request reads this once."""
        return self._index.current if isinstance(self._index, LiveIndex) else self._index

    def answer(self, queries: Sequence[Query], top_k: int) -> list[Result]:
        index = self.index
        requests = [_request(query, top_k, index) for query in queries]
        return [outcome.result for outcome in self.run(partial(self.reader.run, requests))]

    def ask(
        self, query: AnswerRequest, view: Callable[[Outcome], _Value], model: Model = None
    ) -> tuple[Result, _Value]:
        """The result, and what `view` makes of its outcome. `view` is as in `run_apart`."""
        request = _request(query, query.top_k, self.index)

        def job() -> tuple[Result, _Value]:
            (outcome,) = self._reader(model).run([request])
            return outcome.result, view(outcome)

        return self.run(job)

    def search(self, query: SearchRequest) -> list[Passage]:
        if (index := self.index) is None:
            raise InputError("there is nothing to search: the server was started without --index")
        request = Request(query.question, index, query.top_k, "auto", query.turns(), query.where)
        return self.run(partial(self.reader.passages, request))

    def run_apart(self, function: Callable[..., _Value], *arguments: Any) -> _Value:
        """For work that may take long. The function, its arguments and its value must pickle."""
        return self.run(partial(function, *arguments))

    def run(self, job: Callable[[], _Value]) -> _Value:
        """Wait for `job`'s turn and its result, or raise 503 at once if the queue is full."""
        if not self._places.acquire(blocking=False):
            raise ServiceUnavailable("the server is busy; try again", retry_after=RETRY_SECONDS)
        try:
            return self._workers.submit(job).result()
        finally:
            self._places.release()

    def _reader(self, model: Model) -> Reader:
        if model is None:
            return self.reader
        with self._loading:
            self._fast = self._fast or Reader.load(model)
        return self._fast


def _request(query: Query, top_k: int, index: Index | None) -> Request:
    """A query is answered from its own documents, or else from the index."""
    source = index if query.documents is None else [one.source() for one in query.documents]
    if source is None:
        raise InputError("documents: required, because the server was started without --index")
    return Request(query.question, source, top_k, query.length, query.turns(), query.where)
