"""A real `dureader serve` on loopback, and a plain client for it."""

import http.client
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil

_BOUNDARY = "a-boundary-of-the-benchmark"


class Post(NamedTuple):
    path: str
    body: bytes
    kind: str = "application/json"
    key: str | None = None


def as_json(path: str, **fields: Any) -> Post:
    return Post(path, json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode())


def as_form(path: str, **files: tuple[str, str]) -> Post:
    parts = (
        f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="{field}"; filename="{name}"'
        f"\r\n\r\n{text}\r\n"
        for field, (name, text) in files.items()
    )
    body = f"{''.join(parts)}--{_BOUNDARY}--\r\n".encode()
    return Post(path, body, f"multipart/form-data; boundary={_BOUNDARY}")


class Running(NamedTuple):
    process: psutil.Process
    port: int

    def connect(self) -> closing[http.client.HTTPConnection]:
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=300))

    def post(self, post: Post) -> tuple[int, bytes]:
        with self.connect() as connection:
            send(connection, post)
            return receive(connection)

    def megabytes(self) -> float:
        """Resident, with the processes that it started."""
        total = 0
        for one in (self.process, *self.process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += one.memory_info().rss
        return total / 1e6


def send(connection: http.client.HTTPConnection, post: Post) -> None:
    key = {"Authorization": f"Bearer {post.key}"} if post.key else {}
    connection.request("POST", post.path, post.body, {"Content-Type": post.kind} | key)


def receive(connection: http.client.HTTPConnection) -> tuple[int, bytes]:
    response = connection.getresponse()
    return response.status, response.read()


@contextmanager
def serving(
    model: Path | None, precision: str | None, index: Path | None = None, config: Path | None = None
) -> Iterator[Running]:
    given = {"model": model, "precision": precision, "index": index, "config": config}
    command = [sys.executable, "-m", "serve", "--host", "127.0.0.1", "--port", "0"]
    command += [f"--{name}={value}" for name, value in given.items() if value]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stderr
        with ThreadPoolExecutor(1) as relay:
            try:
                for line in process.stderr:
                    if found := re.search(r"http://127\.0\.0\.1:(\d+)", line):
                        others = (one for one in process.stderr if not one.startswith("Loaded"))
                        relay.submit(sys.stderr.writelines, others)
                        yield Running(psutil.Process(process.pid), int(found[1]))
                        return
                    sys.stderr.write(line)
                raise click.ClickException("the server did not start")
            finally:
                process.terminate()
