"""What keys, the log and further collections cost a server, and how soon it reads a new file."""

import json
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import data_option
from benchmarks.serving import Post, Running, as_json, serving
from dureader.retrieval import build_index
from model.recipes.sources import DATA
from serve.commands.options import reader_options

_KEY, _CLIENTS, _ROUNDS = "a-key-of-the-benchmark", 16, 4
_COLLECTION = "localrules"


def _config(folder: Path, name: str, **fields: Any) -> Path:
    (file := folder / f"{name}.yaml").write_text(json.dumps(fields | {"state": name}), "utf-8")
    return file


def _cost(server: Running, posts: list[Post]) -> tuple[float, float]:
    """The server's CPU seconds, and those on the clock, while many clients ask."""
    cpu, started = sum(server.process.cpu_times()[:2]), time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as clients:
        if {status for status, _ in clients.map(server.post, posts)} != {200}:
            raise click.ClickException("a request failed")
    return sum(server.process.cpu_times()[:2]) - cpu, time.perf_counter() - started


def _until_answered(server: Running, folder: Path) -> float:
    (folder / "班车.txt").write_text("园区班车每天七点半发车。", encoding="utf-8")
    started, post = (
        time.perf_counter(),
        as_json("/api/answer", question="班车几点", collection="new"),
    )
    while True:
        status, body = server.post(post)
        if status != 200:
            raise click.ClickException("a request failed")
        if "七点半" in body.decode():
            return time.perf_counter() - started
        time.sleep(0.1)


@click.command()
@data_option
@reader_options
@click.option("--questions", type=click.IntRange(1), default=64, help="For each of four rounds.")
def main(data: str, model: Path | None, precision: str | None, questions: int) -> None:
    """Compare an open server with one that has a confined key, the log and ten collections."""
    lines = (DATA / "blind" / f"{_COLLECTION}.jsonl").read_text(encoding="utf-8").splitlines()
    asked = [json.loads(line)["question"] for line in lines[:questions]]
    posts = [as_json("/api/answer", question=q, collection="0")._replace(key=_KEY) for q in asked]
    os.environ["BENCHMARK_KEY"] = _KEY
    with tempfile.TemporaryDirectory() as scratch:
        (dropped := (folder := Path(scratch)) / "dropped").mkdir()
        build_index([Path(data, "library", _COLLECTION)], folder / "index")
        size = sum(file.stat().st_size for file in (folder / "index").iterdir()) / 1e6
        ten = {str(number): {"index": "index"} for number in range(10)}
        key = {"env": "BENCHMARK_KEY", "collections": list(ten), "where": {"path": "*"}}
        plain = _config(folder, "plain", collections={"0": ten["0"], "new": {"paths": ["dropped"]}})
        full = _config(folder, "full", collections=ten, keys=[key], log=True)
        with (
            serving(model, precision, config=plain) as one,
            serving(model, precision, config=full) as other,
        ):
            added = other.process.memory_info().rss - one.process.memory_info().rss
            click.echo(f"Nine more indexes of {size:.1f} MB each add {added / 1e6:.0f} MB")
            costs: dict[Running, list[tuple[float, float]]] = {one: [], other: []}
            for server in costs:
                _cost(server, posts[:4])
            for number in range(_ROUNDS):
                for server in (one, other)[:: 1 if number % 2 else -1]:
                    costs[server].append(_cost(server, posts))
            for column, name in enumerate(("CPU time", "Time")):
                without, keyed = (sum(row[column] for row in rows) for rows in costs.values())
                click.echo(f"{name}: {without:.1f} s open, {keyed:.1f} s with a key and the log")
            click.echo(f"A new file is answered after {_until_answered(one, dropped):.1f} s")


if __name__ == "__main__":
    main()
