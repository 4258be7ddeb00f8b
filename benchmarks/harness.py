"""Runs one measurement in a process of its own, and watches its memory."""

import importlib
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil

DEMO_TRAIN = "dureader-demo/trainset/search.train.json"
DEMO_DEV = "dureader-demo/devset/search.dev.json"
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True)
data_option = click.option("--data", type=FOLDER, default="../shared/data", show_default=True)


class Measured(NamedTuple):
    value: Any
    peak_mb: float
    """The most resident memory of the process and its children together, sampled at 10 Hz."""


def fresh(function: Callable[..., Any], *arguments: Any, prefix: Sequence[str] = ()) -> Measured:
    """Call a function in a new interpreter. Its arguments and its result travel as JSON."""
    module = sys.modules[function.__module__].__spec__
    assert module, "run benchmarks with `python -m`"
    with tempfile.TemporaryDirectory() as scratch:
        call, result, log = (Path(scratch, name) for name in ("call", "result", "log"))
        described = json.dumps([module.name, function.__name__, arguments, str(result)])
        call.write_text(described, encoding="utf-8")
        command = [*prefix, sys.executable, "-m", "benchmarks.harness", str(call)]
        peak = 0
        with log.open("wb") as out, psutil.Popen(command, stdout=out, stderr=out) as process:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(one.memory_info().rss for one in family))
                time.sleep(0.1)
        if process.returncode:
            said = log.read_text(encoding="utf-8", errors="replace")
            raise click.ClickException(f"{function.__name__} exited {process.returncode}:\n{said}")
        return Measured(json.loads(result.read_text(encoding="utf-8")), peak / 1e6)


def seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(work: Callable[[], Any], repeats: int) -> float:
    """The first call is a warm-up and does not count."""
    work()
    return statistics.median(seconds(work) for _ in range(repeats))


if __name__ == "__main__":
    module_name, name, values, file = json.loads(Path(sys.argv[1]).read_bytes())
    found = getattr(importlib.import_module(module_name), name)(*values)
    Path(file).write_text(json.dumps(found), encoding="utf-8")
