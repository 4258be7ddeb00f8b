"""Runs the application on waitress, which left alone drops its requests on shutdown."""

import ipaddress
import logging
import signal
import socket
import time
from operator import attrgetter
from typing import Any

from flask import Flask
from waitress import create_server, wasyncore

from dureader.errors import InputError
from serve.web.channel import Channel

GRACE_SECONDS = 60
# Beyond those that wait in the queue: they serve /healthz, the page and the refusals.
_SPARE_THREADS = 8
# select() watches at most 512 sockets on Windows. Past this, the stalest is dropped.
_CONNECTIONS = 500
_TICK_SECONDS = 0.1
# A question hands over the interpreter's lock at each array call, and waits this long to get it
# back from a busy thread. Python's own 5 ms would multiply its time.
SWITCH_SECONDS = 0.0002


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda one: one[0])  # IPv4, if the name has both.
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"cannot listen on {host}, port {port} ({error}). Choose another --host or --port."
        ) from error


def is_local(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


class Server:
    """`capacity` is the number of requests that the application may keep waiting."""

    def __init__(self, app: Flask, listener: socket.socket, capacity: int) -> None:
        host, port = listener.getsockname()[:2]
        self.url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        self._stopping = False
        self._sockets: dict[int, Any] = {}
        self._waitress = create_server(
            app,
            map=self._sockets,
            sockets=[listener],
            threads=capacity + _SPARE_THREADS,
            connection_limit=_CONNECTIONS + 10,  # It counts its own sockets too.
            channel_request_lookahead=1,  # Reading on is what shows that a client has gone.
            asyncore_use_poll=True,
            recv_bytes=1 << 16,
            log_socket_errors=False,
            ident="dureader",
        )
        self._waitress.channel_class = Channel
        # It would warn at every refusal in a burst.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)

    def run(self) -> None:
        """Serve until `stop`, then finish the requests that have begun to arrive."""
        while not self._stopping:
            self._poll()
        wasyncore.dispatcher.close(self._waitress)  # Its own `close` would also cut off replies.
        deadline = time.monotonic() + GRACE_SECONDS
        while self._waitress.active_channels and time.monotonic() < deadline:
            self._poll()
            for channel in list(self._waitress.active_channels.values()):
                channel.close_if_idle()
        for channel in list(self._waitress.active_channels.values()):
            channel.drop()
        self._waitress.task_dispatcher.shutdown(timeout=1)
        wasyncore.close_all(self._sockets)

    def stop(self) -> None:
        self._stopping = True

    def stop_on_signals(self) -> None:
        """The first Ctrl-C or SIGTERM stops gently, and a second one at once."""

        def handle_with(handler: Any) -> None:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, handler)

        def stop(*_: object) -> None:
            handle_with(signal.SIG_DFL)
            self.stop()

        handle_with(stop)

    def _poll(self) -> None:
        wasyncore.loop(_TICK_SECONDS, use_poll=True, map=self._sockets, count=1)
        if len(channels := self._waitress.active_channels) > _CONNECTIONS:
            stalled = (channel for channel in channels.values() if not channel.requests)
            if stalest := min(stalled, key=attrgetter("last_activity"), default=None):
                stalest.drop()
