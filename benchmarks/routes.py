"""How each route's cost grows from a tenth of its limits to all of them."""

from collections.abc import Callable, Sequence
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import data_option
from benchmarks.parsers import Cost, cost_of, forked, judged, report
from benchmarks.posts import REQUESTS, prose
from benchmarks.serving import Post
from dureader import Reader
from dureader.documents import Document
from dureader.retrieval import Index
from serve.collection import Collection
from serve.commands.options import reader_options
from serve.web.app import create_app
from serve.web.service import Service

_SECONDS_CAP = 120
_loaded: list[Any] = []


class _Here:
    """Does long work in this process, where it is measured."""

    def call(self, function: Callable[..., Any], arguments: Sequence[Any], _: object) -> Any:
        return function(*arguments)


def _request(name: str, share: float) -> Post:
    return REQUESTS[name](share)


def _work(post: Post, warm_up: Post) -> Cost:
    service = Service(_loaded[0], [Collection(_loaded[1])])
    service._apart = _Here()  # type: ignore[assignment]
    client = create_app(service).test_client()

    def refused(post: Post) -> bool:
        reply = client.post(post.path, data=post.body, content_type=post.kind)
        if reply.status_code not in (200, 413, 422):
            raise MemoryError(reply.text)
        return reply.status_code != 200

    refused(warm_up)
    return cost_of(partial(refused, post), _SECONDS_CAP)


def _measure(name: str, scale: float) -> tuple[str, bool]:
    tiny, *posts = (forked(_request, name, scale * share) for share in (0.001, 0.1, 1))
    try:
        small, large = (forked(_work, post, tiny) for post in posts)
    except (MemoryError, BrokenProcessPool):
        return "failed, or ran out of time or memory", False
    return judged(len(posts[1].body), small, large)


@click.command()
@click.argument("words", nargs=-1)
@data_option
@reader_options
@click.option("--scale", type=click.FloatRange(0.01, 1), default=1.0, help="Multiplies every size.")
def main(
    words: tuple[str, ...], data: str, model: Path | None, precision: str | None, scale: float
) -> None:
    """Measure the requests whose names hold one of WORDS, or all of them. Linux only.

    A line gives the larger body, its CPU time and memory, and their ratios to the smaller's.
    """
    reader = Reader.load(model, precision=precision, threads=1)
    reader.origin = None  # So that long questions are read here too.
    _loaded[:] = reader, Index.of([Document(prose(5000, n), id=f"{n}.txt") for n in range(20)])
    report({name: partial(_measure, name, scale) for name in REQUESTS}, words)


if __name__ == "__main__":
    main()
