"""The models and the index, and which lane a request waits in."""

import threading
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, Literal, NamedTuple, TypeVar

from dureader.answering.written.client import LanguageModel
from dureader.answering.written.failures import NotWritten
from dureader.answering.written.writing import Brief, unwritten, write
from dureader.documents import as_documents
from dureader.errors import InputError
from dureader.files.limits import TooLong
from dureader.files.structure import check_cost
from dureader.pipeline import Outcome, Request
from dureader.reader import Origin, Reader
from dureader.records import Result
from dureader.retrieval import Index
from dureader.retrieval.passages import Passage
from serve.live import LiveIndex
from serve.web import limits
from serve.web.apart import Apart
from serve.web.bodies import LARGE_BODIES
from serve.web.lanes import WAITING, Lane, client_check
from serve.web.schemas import AnswerRequest, Query, SearchRequest

_Value = TypeVar("_Value")
View = Callable[[Outcome], Any]
Model = Literal["fast"] | None
"""None is the model that the server was started with."""

# Two keep the cores busy, and the third lets a small question past two that are not.
WORKERS = 3
_LOADING = threading.Lock()


class _Job(NamedTuple):
    request: Request
    view: View | None
    brief: bool


class _Done(NamedTuple):
    result: Result
    viewed: Any
    brief: Brief | None


class Service:
    """Single questions never wait behind a batch, a long text, an upload or a language model."""

    def __init__(
        self,
        reader: Reader,
        index: Index | LiveIndex | None = None,
        writer: LanguageModel | None = None,
    ) -> None:
        self.reader, self.writer, self._index = reader, writer, index
        self.quick, self.batches = Lane("quick", WORKERS), Lane("batches", 1)
        self.long, self._apart = Lane("long", 1), Apart()
        self._writing = threading.Semaphore(WAITING)
        lanes = self.quick, self.batches, self.long, LARGE_BODIES
        self.capacity = sum(lane.capacity for lane in lanes) + WAITING * bool(writer)
        """The most requests that may be waiting at once."""

    @property
    def index(self) -> Index | None:
        """The newest build. A request reads this once."""
        return self._index.current if isinstance(self._index, LiveIndex) else self._index

    def answer(self, queries: Sequence[Query], top_k: int) -> list[Result]:
        """Batches take turns question by question, so a short one passes a long one."""
        index = self.index
        jobs = [self._job(query, top_k, index) for query in queries]
        if len(jobs) == 1:
            return self._written(queries, [self._alone(jobs[0])])
        with self.batches.place():
            done = [lane.turn(work) for lane, work in map(partial(self._plan, self.batches), jobs)]
        return self._written(queries, done)

    def ask(
        self, query: AnswerRequest, view: Callable[[Outcome], _Value], model: Model = None
    ) -> tuple[Result, _Value]:
        """The result, and what `view` makes of its outcome. `view` is as in `run_apart`."""
        done = self._alone(self._job(query, query.top_k, self.index, view), model)
        return self._written([query], [done])[0], done.viewed

    def search(self, query: SearchRequest) -> list[Passage]:
        if (index := self.index) is None:
            raise InputError("there is nothing to search: the server was started without --index")
        request = Request(query.question, index, query.top_k, "auto", query.turns(), query.where)
        return self.quick.run(partial(self.reader.passages, request))

    def run_apart(self, function: Callable[..., _Value], *arguments: Any) -> _Value:
        """For work that may take long. The function, its arguments and its value must pickle."""
        return self.long.run(partial(self._apart.call, function, arguments, client_check()))

    def close(self) -> None:
        self._apart.stop()

    def _job(self, query: Query, top_k: int, index: Index | None, view: View | None = None) -> _Job:
        """A query is answered from its own documents, or else from the index."""
        source = index if query.documents is None else [one.source() for one in query.documents]
        if source is None:
            raise InputError("documents: required, because the server was started without --index")
        request = Request(query.question, source, top_k, query.length, query.turns(), query.where)
        return _Job(request, view, query.generate and self.writer is not None)

    def _alone(self, job: _Job, model: Model = None) -> _Done:
        lane, work = self._plan(self.quick, job, model)
        return lane.run(work)

    def _plan(
        self, usual: Lane, job: _Job, model: Model = None
    ) -> tuple[Lane, Callable[[], _Done]]:
        origin = Origin(model) if model else self.reader.origin
        if origin and _is_long(job.request):
            call = self._apart.call
            return self.long, partial(call, _load_and_do, (origin, job), client_check())
        if model:
            return usual, partial(_load_and_do, Origin(model), job)
        return usual, partial(_do, self.reader, job)

    def _written(self, queries: Sequence[Query], done: Sequence[_Done]) -> list[Result]:
        """The wait is on the request's own thread. Past `WAITING` requests, none is made."""
        briefs = [one.brief for one in done if one.brief]
        reason = NotWritten("not_configured", "the server was started without --llm")
        if briefs and self.writer:
            if self._writing.acquire(blocking=False):
                try:
                    results = iter(write(self.writer, briefs, client_check()))
                finally:
                    self._writing.release()
                return [next(results) if one.brief else one.result for one in done]
            reason = NotWritten("busy", "too many requests are waiting for the language model")
        pairs = zip(queries, done, strict=True)
        return [unwritten(one.result, reason) if q.generate else one.result for q, one in pairs]


def _is_long(request: Request) -> bool:
    if isinstance(request.source, Index):
        return False
    documents = as_documents(request.source)
    text = "\n".join(part or "" for one in documents for part in (one.title, one.text))
    sentences = sum(map(text.count, "。！？；!?;"))
    try:
        limits.QUICK.check_text(blocks=max(sentences, sum(len(one.blocks) for one in documents)))
        check_cost(text, limits.QUICK)
    except TooLong:
        return True
    return False


def _do(reader: Reader, job: _Job) -> _Done:
    (outcome,) = reader.run([job.request])
    viewed = job.view(outcome) if job.view else None
    return _Done(outcome.result, viewed, outcome.brief() if job.brief else None)


def _load_and_do(origin: Origin, job: _Job) -> _Done:
    with _LOADING:
        reader = _loaded(origin)
    return _do(reader, job)


@cache
def _loaded(origin: Origin) -> Reader:
    return Reader.load(origin.path, precision=origin.precision, threads=origin.threads)
