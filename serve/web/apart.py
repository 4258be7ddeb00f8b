"""A second process for long work.

In a thread such work would share the interpreter's lock with every small question, and could not
be stopped. Here it runs at a low priority, and is killed when its client leaves. A file that
crashes a parser takes only this process with it.
"""

import atexit
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge

from dureader.cpu import exit_with_parent
from dureader.errors import InputError
from serve.web import limits
from serve.web.failures import logged
from serve.web.lanes import POLL_SECONDS, Check

_Value = TypeVar("_Value")

IDLE_SECONDS = 120
_NICENESS = 10


class Apart:
    """The process starts when it is needed, and gives its memory back when it has been idle."""

    def __init__(self, background: bool = True) -> None:
        """In the `background`, work has a low priority and a limit on its time."""
        self._background = background
        self._running: tuple[Any, Connection] | None = None
        self._idle: threading.Timer | None = None
        self._lock = threading.RLock()

    def call(
        self, function: Callable[..., _Value], arguments: Sequence[Any], check: Check
    ) -> _Value:
        with self._lock:
            if self._idle:
                self._idle.cancel()
            try:
                value, error = self._exchange((function, arguments), check)
            except BaseException:
                self.close()
                raise
            self._idle = threading.Timer(IDLE_SECONDS, self.close)
            self._idle.daemon = True
            self._idle.start()
        if error:
            raise error
        return value

    def close(self) -> None:
        with self._lock:
            if self._running:
                (process, connection), self._running = self._running, None
                process.kill()
                process.join()
                connection.close()
                atexit.unregister(process.kill)

    def _exchange(self, job: object, check: Check) -> tuple[Any, Exception | None]:
        deadline = time.monotonic() + limits.WORK_SECONDS

        def receive() -> Any:
            while not connection.poll(POLL_SECONDS):
                check()
                if self._background and time.monotonic() > deadline:
                    raise RequestEntityTooLarge(
                        f"the request is over the limit of {limits.WORK_SECONDS} seconds of work"
                    )
            return connection.recv()

        try:
            if self._running and self._running[0].is_alive():
                connection = self._running[1]
            else:
                connection = self._start()
                receive()  # It is ready, so that sending will not block.
            connection.send(job)
            return receive()
        except (EOFError, ConnectionError) as error:
            raise InternalServerError(
                "the process that did the work crashed, or ran out of memory"
            ) from error

    def _start(self) -> Connection:
        self.close()
        context = multiprocessing.get_context("spawn")  # A fork would copy locks that are held.
        ours, theirs = context.Pipe()
        arguments = theirs, _NICENESS * self._background
        process = context.Process(target=_serve, args=arguments, name="long work", daemon=True)
        process.start()
        theirs.close()
        atexit.register(process.kill)  # It ignores the SIGTERM that multiprocessing would send.
        self._running = process, ours
        return ours


def _serve(connection: Connection, niceness: int) -> None:
    # Ctrl-C and service managers signal every process, and the server finishes its requests.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    exit_with_parent()
    if hasattr(os, "nice"):
        os.nice(niceness)
    connection.send(None)
    while _serve_one(connection):
        pass


def _serve_one(connection: Connection) -> bool:
    try:
        function, arguments = connection.recv()
    except EOFError:
        return False
    try:
        connection.send((function(*arguments), None))
    except (InputError, HTTPException) as error:
        connection.send((None, error))
    except Exception as error:
        connection.send((None, logged(error, function.__name__)))
    return True
