"""One connection. Waitress reads a whole body before the application sees its request, so the
limits on bytes are kept here, where a request can be refused as soon as its header is in."""

import contextlib
import copy
import json
import socket
import time
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask

from serve.web import limits

_LINGER_SECONDS = 10


class _Parser(HTTPRequestParser):
    adj: Any

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        self.adj = copy.copy(self.adj)
        self.adj.max_request_body_size = limits.body_bytes(self.path) + 1  # The least it refuses.


class _JsonErrorTask(ErrorTask):
    def execute(self) -> None:
        error = self.request.error
        message = limits.body_too_large(self.request.path) if error.code == 413 else error.body
        body = json.dumps({"error": message}).encode()
        self.status = f"{error.code} {error.reason}"
        self.response_headers.append(("Content-Type", "application/json"))
        self.content_length = len(body)
        self.set_close_on_finish()
        self.channel.refused = True
        self.write(body)


class Channel(HTTPChannel):
    parser_class = _Parser
    error_task_class = _JsonErrorTask

    refused = False
    will_close: bool
    _discard_until: float | None = None

    def send_continue(self) -> None:
        """Do not invite a body that is already refused."""
        if not self.request.error:
            super().send_continue()

    def handle_close(self) -> None:
        """After a refusal, first discard what still arrives.

        Most clients send their whole body before they read, and would see a reset, not the 413.
        """
        if self.refused and self._discard_until is None:
            self._discard_until = time.monotonic() + _LINGER_SECONDS
            self.will_close = False
            with contextlib.suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                return
        super().handle_close()

    def received(self, data: bytes) -> bool:
        if self._discard_until is None:
            return super().received(data)
        self.will_close = time.monotonic() > self._discard_until
        return False

    def close_if_idle(self) -> None:
        with self.requests_lock:
            idle = self.request is None and not self.requests and not self.total_outbufs_len
        if idle:
            self.drop()

    def drop(self) -> None:
        """Close at once. Work for this connection then finds that its client has gone."""
        super().handle_close()
