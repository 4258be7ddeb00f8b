"""The model and the collections, and which lane a request waits in."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from dureader.documents import as_documents
from dureader.errors import InputError
from dureader.files.limits import TooLong
from dureader.files.structure import check_cost
from dureader.pipeline import Outcome, Request
from dureader.reader import Origin, Reader
from dureader.reading.saved import model_folder
from dureader.records import Result
from dureader.retrieval import Index
from dureader.retrieval.passages import Passage
from dureader.written.client import LanguageModel, When
from dureader.written.failures import ENDPOINT_FAULTS, NotWritten
from dureader.written.writing import Brief, brief, unwritten, write
from serve.collection import Collection, View
from serve.corrections import Entry, matching
from serve.state import Correction, StateError
from serve.web import limits
from serve.web.apart import Apart
from serve.web.bodies import LARGE_BODIES
from serve.web.lanes import WAITING, Lane, client_check
from serve.web.metrics import Metrics
from serve.web.schemas import AnswerRequest, Document, Query, SearchRequest

_Value = TypeVar("_Value")
Show = Callable[[Outcome], Any]
Model = Literal["fast"] | None
"""None is the model that the server was started with."""

# Two keep the cores busy, and the third lets a small question past two that are not.
WORKERS = 3
_LOADING = threading.Lock()


class _Job(NamedTuple):
    request: Request
    corrections: Sequence[Entry]
    show: Show | None
    when: When | None
    """When to prepare a brief for the language model. None is never."""


@dataclass(frozen=True)
class Reply:
    result: Result
    shown: Any = None
    """What `show` made of the outcome, unless a correction took its place."""
    brief: Brief | None = None
    correction: Correction | None = None
    log_id: str | None = None

    def fields(self) -> dict[str, Any]:
        """The result's fields, with `correction` and `log_id` if there are any."""
        fields = self.result.public_fields()
        if self.correction:
            fields["correction"] = {"id": self.correction.id, "question": self.correction.question}
        return fields | ({"log_id": self.log_id} if self.log_id else {})


class Service:
    """Single questions never wait behind a batch, a long text, an upload or a language model."""

    def __init__(
        self,
        reader: Reader,
        collections: Sequence[Collection] = (),
        writer: LanguageModel | None = None,
    ) -> None:
        self.reader, self.collections, self.writer = reader, collections, writer
        self.quick, self.batches = Lane("quick", WORKERS), Lane("batches", 1)
        self.long, self._apart = Lane("long", 1), Apart()
        self._writing = threading.Semaphore(WAITING)
        lanes = self.quick, self.batches, self.long, LARGE_BODIES
        self.capacity = sum(lane.capacity for lane in lanes) + WAITING * bool(writer)
        """The most requests that may be waiting at once."""
        self.metrics = Metrics(lambda: sum(one.is_behind for one in collections))
        self._model_files = _stamps(reader.origin)

    def answer(
        self, queries: Sequence[Query], views: Sequence[View | None], top_k: int
    ) -> list[Reply]:
        """Each query is answered from its own documents, or else from its view.

        Batches take turns question by question, so a short one passes a long one.
        """
        jobs = [self._job(query, view, top_k) for query, view in zip(queries, views, strict=True)]
        if len(jobs) == 1:
            done = [self._alone(jobs[0])]
        else:
            with self.batches.place():
                plans = map(partial(self._plan, self.batches), jobs)
                done = [lane.turn(work) for lane, work in plans]
        return list(map(self._finished, queries, views, self._written(queries, done)))

    def ask(
        self,
        query: AnswerRequest,
        view: View | None,
        show: Show | None,
        model: Model = None,
        count: bool = True,
    ) -> Reply:
        """For the page. `show` is as in `run_apart`. Without `count`, it is not logged."""
        done = self._alone(self._job(query, view, query.top_k, show), model)
        return self._finished(query, view, self._written([query], [done])[0], count)

    def search(self, query: SearchRequest, view: View) -> list[Passage]:
        request = Request(query.question, view.index, query.top_k, "auto", query.turns())
        request = replace(request, where=query.where, glossary=view.collection.glossary)
        return self.quick.run(partial(self.reader.passages, request))

    def correction(self, query: SearchRequest, view: View) -> tuple[Correction, Result] | None:
        entries, question = view.entries(query.where), query.question
        return self.quick.run(partial(matching, self.reader, entries, question, question))

    def run_apart(self, function: Callable[..., _Value], *arguments: Any) -> _Value:
        """For work that may take long. The function, its arguments and its value must pickle."""
        return self.long.run(partial(self._apart.call, function, arguments, client_check()))

    def close(self) -> None:
        self._apart.close()

    def _job(self, query: Query, view: View | None, top_k: int, show: Show | None = None) -> _Job:
        given: Sequence[Document] = query.documents or ()
        source: Any = [one.source() for one in given]
        corrections: Sequence[Entry] = ()
        if view and query.documents is None:
            source, corrections = view.index, view.entries(query.where)
        options = query.length, query.turns(), query.where, query.threshold
        glossary = view.collection.glossary if view else ()
        request = Request(query.question, source, top_k, *options, glossary)
        when: When | None = None
        if query.generate and self.writer:  # No caller can lift the operator's "unsure".
            when = "unsure" if query.generate == "unsure" else self.writer.when
        return _Job(request, corrections, show, when)

    def _alone(self, job: _Job, model: Model = None) -> Reply:
        lane, work = self._plan(self.quick, job, model)
        return lane.run(work)

    def _plan(
        self, usual: Lane, job: _Job, model: Model = None
    ) -> tuple[Lane, Callable[[], Reply]]:
        origin = Origin(model) if model else self.reader.origin
        if origin and _is_long(job.request):
            if model or _stamps(origin) == self._model_files:
                call = self._apart.call
                return self.long, partial(call, _load_and_do, (origin, job), client_check())
            usual = self.long  # The other process would load a model that has replaced ours.
        if model:
            return usual, partial(_load_and_do, Origin(model), job)
        return usual, partial(_do, self.reader, job)

    def _written(self, queries: Sequence[Query], done: Sequence[Reply]) -> list[Reply]:
        """The wait is on the request's own thread. Past `WAITING` requests, none is made."""
        briefs = [one.brief for one in done if one.brief]
        reason = NotWritten("not_configured", "the server was started without --llm")
        if briefs and self.writer:
            if self._writing.acquire(blocking=False):
                try:
                    results = iter(_logged(write(self.writer, briefs, client_check())))
                finally:
                    self._writing.release()
                return [replace(one, result=next(results)) if one.brief else one for one in done]
            reason = NotWritten("busy", "too many requests are waiting for the language model")
        return [
            replace(one, result=unwritten(one.result, reason))
            if one.brief or (query.generate and not (self.writer or one.correction))
            else one
            for query, one in zip(queries, done, strict=True)
        ]

    def _finished(self, query: Query, view: View | None, reply: Reply, count: bool = True) -> Reply:
        """Count it, and give an answer from a collection its links and its place in the log."""
        result = reply.result
        if count:
            outcome = "abstained" if result.abstains else "answered"
            self.metrics.answers.labels("corrected" if reply.correction else outcome).inc()
        if view is None or query.documents is not None:
            return reply
        log_id, state = None, view.collection.state
        if count and state and state.logs:
            question = result.question if query.history else query.question
            # A full disk must not stop the answers.
            with suppress(StateError), self.metrics.unlogged.count_exceptions():
                log_id = state.record(view.collection.name, view.filter, question, result)
        return replace(reply, result=view.linked(result), log_id=log_id)


def _logged(results: list[Result]) -> list[Result]:
    """Tell the operator of the endpoint's faults, whose causes hold no user's text."""
    for error in {one.generation_error or "" for one in results}:
        if error.partition(":")[0] in ENDPOINT_FAULTS:
            logging.getLogger(__name__).warning("No written answer: %s", error)
    return results


def _stamps(origin: Origin | None) -> set[tuple[Path, int, int]]:
    """What shows that the files of a model have been replaced."""
    with suppress(OSError, InputError):  # A baseline has none.
        files = model_folder(origin.path).iterdir() if origin else ()
        return {(file, (status := file.stat()).st_ino, status.st_ctime_ns) for file in files}
    return set()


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


def _do(reader: Reader, job: _Job) -> Reply:
    (outcome,) = reader.run([job.request])
    questions = job.request.question, outcome.result.question
    if match := matching(reader, job.corrections, *questions, job.request.threshold):
        return Reply(match[1], correction=match[0])
    shown = job.show(outcome) if job.show else None
    return Reply(outcome.result, shown, brief(outcome, job.when) if job.when else None)


def _load_and_do(origin: Origin, job: _Job) -> Reply:
    with _LOADING:
        reader = _loaded(origin)
    return _do(reader, job)


@cache
def _loaded(origin: Origin) -> Reader:
    return Reader.load(origin.path, precision=origin.precision, threads=origin.threads)
