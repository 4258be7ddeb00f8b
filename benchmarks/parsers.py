"""How reading a file and cutting it into passages grow when it is ten times the size."""

import gc
import multiprocessing
import resource
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import click
import psutil

from benchmarks.harness import data_option
from benchmarks.shapes import CASES, Case
from dureader import InputError
from dureader.files import extract
from dureader.retrieval.passages import split

MOST_GROWTH, QUICK_REFUSAL = 12, 2.0
_MEMORY_CAP, _TIME_CAP = 1_500_000_000, 20
# Anything less is noise, and counts as this much.
_LEAST_SECONDS, _LEAST_MB = 0.02, 5.0


class Cost(NamedTuple):
    seconds: float
    mb: float
    """How far the resident memory rose."""
    refused: bool


def cost_of(work: Callable[[], bool], seconds: int = _TIME_CAP) -> Cost:
    """Caps this process, so call it in a `forked` one. `work` says whether it was refused."""
    process = psutil.Process()
    resource.setrlimit(resource.RLIMIT_AS, (process.memory_info().vms + _MEMORY_CAP,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)
    gc.freeze()  # Or only the larger file would pay for a pass over the libraries' objects.
    before, started = process.memory_info().rss, time.process_time()
    refused = work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return Cost(time.process_time() - started, (peak - before) / 1e6, refused)


def _work(number: int, data: bytes) -> Cost:
    def refused() -> bool:
        with suppress(InputError):
            for document in extract(CASES[number].name, data, limits=CASES[number].limits):
                for passage in split(document):
                    passage.searchable  # noqa: B018
            return False
        return True

    return cost_of(refused)


def _file(number: int, size: int) -> bytes:
    content = CASES[number].make(size)
    return content.encode() if isinstance(content, str) else content


def forked(function, *arguments):
    """In a process of its own, which inherits the libraries that this one has loaded."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def measure(case: Case, scale: float) -> tuple[str, bool]:
    """A line for the table, and whether the case passes."""
    number, size = CASES.index(case), round(case.size * scale)
    with suppress(InputError):
        extract(case.name, _file(number, 2))
    files = [forked(_file, number, count) for count in (size, 10 * size)]
    try:
        small, large = (forked(_work, number, data) for data in files)
    except (MemoryError, BrokenProcessPool):
        return "ran out of time or memory", False
    return judged(len(files[1]), small, large)


def judged(size: int, small: Cost, large: Cost) -> tuple[str, bool]:
    line = f"{size / 1e6:6.2f} MB {large.seconds:6.2f} s {large.mb:5.0f} MB  "
    if large.refused:
        return line + "refused", large.seconds <= QUICK_REFUSAL
    slower = large.seconds / max(small.seconds, _LEAST_SECONDS)
    larger = large.mb / max(small.mb, _LEAST_MB)
    return line + f"{slower:4.1f}x time {larger:4.1f}x memory", max(slower, larger) <= MOST_GROWTH


def report(cases: Mapping[str, Callable[[], tuple[str, bool]]], words: Sequence[str]) -> None:
    failed = []
    for name, case in cases.items():
        if not words or any(word in name for word in words):
            line, passes = case()
            if not passes:  # A linear case is near the bound, and one pause can take it over.
                line, passes = case()
            click.echo(f"  {name:24} {line}{'' if passes else '  FAILS'}")
            failed += [name] * (not passes)
    if failed:
        raise click.ClickException(f"not in proportion, nor refused quickly: {', '.join(failed)}")


@click.command()
@click.argument("words", nargs=-1)
@data_option
@click.option("--scale", type=click.FloatRange(0.1), default=1.0, help="Multiplies every size.")
def main(words: tuple[str, ...], data: str, scale: float) -> None:
    """Measure the cases whose names hold one of WORDS, or all of them. Linux only.

    A line gives the larger file, its CPU time and memory, and their ratios to the smaller's.
    """
    report({case.name: partial(measure, case, scale) for case in CASES}, words)


if __name__ == "__main__":
    main()
