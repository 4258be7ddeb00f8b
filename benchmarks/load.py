"""What a small question, the memory and stopping suffer from the dearest requests and rebuilds."""

import math
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click
import numpy as np

from benchmarks.harness import data_option, seconds
from benchmarks.posts import QUESTION, REQUESTS, prose
from benchmarks.serving import Post, Running, as_json, receive, send, serving
from serve.commands.options import reader_options

_SMALL = as_json("/api/answer", question=QUESTION, documents=[prose(200)])
_DEAREST = (
    "answer, short lines",
    "answer, just quick",
    "answer, only stops",
    "answer, history",
    "answer, ignored words",
    "batch, index",
    "batch, documents",
    "search",
    "upload, list",
    "analysis, questions",
)
_MOST_SLOWER, _MOST_MB, _MOST_SECONDS_STALE, _MOST_KEPT = 5, 1500, 2, 1.15
_CLIENTS, _REBUILDS, _PROBES, _STALLED, _FILES = 16, 10, 9, 500, 100
_PAUSE = 0.05


@contextmanager
def _repeating(server: Running, post: Post, clients: int) -> Iterator[Counter[object]]:
    """Each client sends it again as soon as it is answered. The replies are counted at the end."""
    done, statuses = threading.Event(), Counter[object]()

    def client() -> list[int]:
        replies = [server.post(post)[0]]
        while not done.is_set():
            replies.append(server.post(post)[0])
        return replies

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client) for _ in range(clients)]
        try:
            yield statuses
        finally:
            done.set()
    statuses.update(status for one in running for status in one.result())


def _small_seconds(server: Running) -> float:
    time.sleep(_PAUSE)
    started = time.perf_counter()
    if (status := server.post(_SMALL)[0]) != 200:
        raise click.ClickException(f"the small question got status {status}")
    return time.perf_counter() - started


def _beside(server: Running, name: str, duration: float) -> bool:
    usual = statistics.median(_small_seconds(server) for _ in range(9))
    times: list[float] = []
    peak, done = [server.megabytes()], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            peak.append(server.megabytes())

    threading.Thread(target=watch, daemon=True).start()
    with _repeating(server, REQUESTS[name](1), 2) as statuses:
        deadline = time.perf_counter() + duration
        while time.perf_counter() < deadline:
            times.append(_small_seconds(server))
    done.set()
    slower = statistics.median(times) / usual
    click.echo(
        f"  {name:24} usual {1000 * usual:3.0f} ms, median {slower:4.1f}x, worst of {len(times)} "
        f"{max(times) / usual:4.1f}x, {max(peak):4.0f} MB, replies {dict(statuses)}"
    )
    return slower <= _MOST_SLOWER and max(peak) < _MOST_MB and set(statuses) == {200}


def _build(folder: Path, edition: int) -> None:
    """Only the first file changes."""
    (files := folder / "files").mkdir(exist_ok=True)
    for n in range(_FILES if edition == 0 else 0):
        (files / f"{n}.txt").write_text(prose(20_000, n), encoding="utf-8")
    (files / "版次.txt").write_text(f"本手册的版次是E{edition}。", encoding="utf-8")
    command = [sys.executable, "-c", "from serve.cli import main; main()", "index", str(files)]
    subprocess.run([*command, "--out", str(folder / "index")], check=True, capture_output=True)


def _seconds_stale(server: Running, edition: int) -> float:
    """A request takes its build as it arrives and then queues, so no probe waits for another."""
    probe = as_json("/api/search", question="手册的版次", where={"path": "版次.txt"})

    def sent_after(delay: float) -> float:
        time.sleep(delay)
        return delay if f"E{edition}。".encode() in server.post(probe)[1] else math.inf

    with ThreadPoolExecutor(_PROBES) as pool:
        return min(pool.map(sent_after, np.linspace(0, _MOST_SECONDS_STALE, _PROBES)))


def _rebuilds(server: Running, folder: Path) -> bool:
    asking = as_json("/api/answer", question=QUESTION)
    with _repeating(server, asking, _CLIENTS):
        time.sleep(3)
    before, delays = server.megabytes(), []
    with _repeating(server, asking, _CLIENTS) as statuses:
        for edition in range(1, _REBUILDS + 1):
            _build(folder, edition)
            delays.append(_seconds_stale(server, edition))
    after = server.megabytes()
    click.echo(
        f"  {_CLIENTS} clients, {_REBUILDS} rebuilds: replies {dict(statuses)}, each build in use "
        f"within {max(delays):.2f} s, {before:.0f} MB before and {after:.0f} MB after"
    )
    fresh = max(delays) <= _MOST_SECONDS_STALE
    return set(statuses) == {200} and fresh and after <= _MOST_KEPT * before


def _stalls(server: Running) -> bool:
    with ExitStack() as stack, server.connect() as connection:
        for _ in range(_STALLED + 20):
            stalled = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            stalled.sendall(b"POST /api/answer HTTP/1.1\r\nContent-Length: 9\r\n\r\n")
        taken = seconds(lambda: (connection.request("GET", "/healthz"), receive(connection)))
    click.echo(f"  /healthz behind {_STALLED + 20} stalled connections: {taken:.2f} s")
    return taken < 2


def _stopping(server: Running) -> bool:
    with ExitStack() as stack:
        for _ in range(10):
            send(stack.enter_context(server.connect()), REQUESTS[_DEAREST[0]](1))
        time.sleep(2)
        server.process.terminate()
    taken = seconds(lambda: server.process.wait(120))
    click.echo(f"  SIGTERM with ten long requests whose clients then leave: {taken:.1f} s")
    return taken < 5


@click.command()
@click.argument("words", nargs=-1)
@data_option
@reader_options
@click.option("--seconds", "duration", type=click.FloatRange(1, 60), default=4, show_default=True)
def main(
    words: tuple[str, ...], data: str, model: Path | None, precision: str | None, duration: float
) -> None:
    """Run the checks whose names hold one of WORDS, or all: rebuilds, a request's, stalls, stop.

    Beside two clients that keep sending a request at its limits, a third asks a small question.
    """
    with tempfile.TemporaryDirectory() as scratch:
        _build(folder := Path(scratch), 0)
        with serving(model, precision, folder / "index") as server:
            checks: dict[str, Callable[[], bool]] = {
                "rebuilds": lambda: _rebuilds(server, folder),
                **{name: lambda n=name: _beside(server, n, duration) for name in _DEAREST},
                "stalls": lambda: _stalls(server),
                "stop": lambda: _stopping(server),
            }
            chosen = [name for name in checks if not words or any(w in name for w in words)]
            failed = [name for name in chosen if not checks[name]()]
    if failed:
        raise click.ClickException(f"past its bound: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
