"""Bounded queues. Work waits its turn in one, and is dropped when its client has gone."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from flask import has_request_context, request
from werkzeug.exceptions import ClientDisconnected, ServiceUnavailable

_Value = TypeVar("_Value")
Check = Callable[[], None]
"""Raises if the work is no longer wanted."""

WAITING = 32
RETRY_SECONDS = 1
POLL_SECONDS = 0.1


def client_check() -> Check:
    """The check for the current request. Any thread may call it."""
    gone = request.environ.get("waitress.client_disconnected") if has_request_context() else None

    def check() -> None:
        if gone and gone():
            raise ClientDisconnected("the client has gone")

    return check


def busy() -> ServiceUnavailable:
    return ServiceUnavailable("the server is busy; try again", retry_after=RETRY_SECONDS)


class Lane:
    """A few threads that work in order of arrival, so that memory does not grow with load."""

    def __init__(self, name: str, workers: int) -> None:
        self.capacity = workers + WAITING
        self._places = threading.Semaphore(self.capacity)
        self._workers = ThreadPoolExecutor(workers, name)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Raises 503 at once if the queue is full."""
        if not self._places.acquire(blocking=False):
            raise busy()
        try:
            yield
        finally:
            self._places.release()

    def run(self, job: Callable[[], _Value]) -> _Value:
        with self.place():
            return self.turn(job)

    def turn(self, job: Callable[[], _Value]) -> _Value:
        """Wait for `job`'s turn and its value, for a request that holds a place in some lane."""
        check, held = client_check(), [job]

        def begin() -> _Value:
            check()
            return held.pop()()

        future = self._workers.submit(begin)
        try:
            while wait([future], POLL_SECONDS).not_done:
                check()
            return future.result()
        finally:
            # A cancelled job stays in the executor's queue, and must not keep its text there.
            held.clear()
            future.cancel()
            del future  # Its exception refers to this frame.
