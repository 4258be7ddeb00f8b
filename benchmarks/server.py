"""Many clients against `dureader serve` on loopback, beside the library on the same questions."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.serving import Post, Running, as_json, receive, send, serving
from dureader import Reader
from dureader.data.questions import read_questions
from serve.commands.options import reader_options
from serve.web.service import WORKERS

_MEMORY_SAMPLES = 6


def _turns(seconds: float, size: int) -> Callable[[], Iterator[int]]:
    """Threads that each call the result share one cycle through the questions, until time is up."""
    numbers, deadline = count(), time.perf_counter() + seconds

    def turns() -> Iterator[int]:
        while time.perf_counter() < deadline:
            yield next(numbers) % size

    return turns


def _library_rate(reader: Reader, requests: list[Any], threads: int, seconds: float) -> float:
    started, turns = time.perf_counter(), _turns(seconds, len(requests))

    def work(_: int) -> int:
        return sum(bool(reader.answer(**requests[turn])) for turn in turns())

    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(work, range(threads))) / (time.perf_counter() - started)


def _load(server: Running, bodies: list[Post], clients: int, seconds: float) -> float:
    """Print the statuses, latencies and memory, and return the answers a second."""
    alone = list(map(server.post, bodies))
    memory = [server.megabytes()]
    started, turns = time.perf_counter(), _turns(seconds, len(bodies))

    def client() -> list[tuple[int, bool, float]]:
        calls = []
        with server.connect() as connection:
            for turn in turns():
                sent = time.perf_counter()
                send(connection, bodies[turn])
                reply = receive(connection)
                calls.append((reply[0], reply == alone[turn], time.perf_counter() - sent))
        return calls

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client) for _ in range(clients)]
        for _ in range(_MEMORY_SAMPLES):
            wait(running, seconds / _MEMORY_SAMPLES)
            memory.append(server.megabytes())
    elapsed = time.perf_counter() - started
    statuses, same, latencies = zip(
        *(call for one in running for call in one.result()), strict=True
    )
    p50, p99 = 1000 * np.percentile(latencies, [50, 99])
    print(f"{clients} clients, {elapsed:.0f} s, replies by status: {dict(Counter(statuses))}")
    print(f"Byte for byte as one client's: {sum(same)} of {len(same)}")
    print(f"Latency: p50 {p50:.0f} ms, p99 {p99:.0f} ms")
    print("Server's memory, start to end, MB:", *map(round, memory))
    return statuses.count(200) / elapsed


@click.command()
@reader_options
@click.option("--data", type=click.Path(exists=True, path_type=Path), default="../shared/data")
@click.option("--seconds", type=click.FloatRange(1, 600), default=60, show_default=True)
@click.option("--clients", type=click.IntRange(1, 32), default=16, show_default=True)
@click.option("--questions", type=click.IntRange(1), default=100, show_default=True)
def main(
    model: Path | None, precision: str, data: Path, seconds: float, clients: int, questions: int
) -> None:
    """Ask the demo's dev questions in turn. Each library run takes a third of --seconds."""
    demo = list(read_questions(data / "dureader-demo/devset/search.dev.json"))[:questions]
    requests: list[Any] = [
        {
            "question": question.text,
            "documents": [{"title": one.title, "text": one.text} for one in question.documents],
        }
        for question in demo
    ]
    reader = Reader.load(model, precision=precision)
    print(f"{reader.name}, {precision or 'default precision'}, {len(requests)} questions")
    for request in requests:  # A warm-up, as the lone client is for the server.
        reader.answer(**request)
    rates = [_library_rate(reader, requests, threads, seconds / 3) for threads in (1, WORKERS)]
    print(f"Library: {rates[0]:.1f} questions/s on 1 thread, {rates[1]:.1f} on {WORKERS}")
    bodies = [as_json("/api/answer", **request) for request in requests]
    with serving(model, precision) as server:
        rate = _load(server, bodies, clients, seconds)
    print(f"Server: {rate:.1f} questions/s, {rate / max(rates):.0%} of the library's best")


if __name__ == "__main__":
    main()
