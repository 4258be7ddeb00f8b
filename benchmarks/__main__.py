"""`python -m benchmarks [NAME...]`: each figure beside its baseline from the same run."""

import subprocess
import sys
import time

import click

from benchmarks.harness import FOLDER, data_option

# Each benchmark, and which of this command's options it takes.
_QUICK = {
    "training": [],
    "latency": ["run"],
    "preparation": [],
    "glove": [],
    "scoring": [],
    "parsers": [],
    "builtin": ["model"],
}
_SLOW = {"growth": [], "server": ["model"], "retrieval": ["model"]}
_SLOW |= {"quality": ["model"], "indexing": [], "encoder": ["model"]}
_SLOW |= {"corrections": ["model"], "service": ["model"]}
_SLOW |= {"routes": ["model"], "load": ["model"], "conversation": ["model"]}
_ALL = _QUICK | _SLOW


@click.command(epilog=f"With no name: {', '.join(_QUICK)}. Only by name: {', '.join(_SLOW)}.")
@click.argument("names", nargs=-1, type=click.Choice(list(_ALL)), metavar="[NAME]...")
@data_option
@click.option("--run", type=FOLDER, help="A trained run of the paper's model, for `latency`.")
@click.option("--model", help="A model to measure in place of the built-in one.")
def main(names: tuple[str, ...], data: str, **options: str | None) -> None:
    """Run benchmarks, on an otherwise idle machine.

    `python -m benchmarks.NAME --help` lists the sizes that one of them can be given.
    """
    failed = []
    for name in names or _QUICK:
        given = [f"--{key}={options[key]}" for key in _ALL[name] if options[key]]
        click.echo(f"== {name}")
        started = time.perf_counter()
        command = [sys.executable, "-u", "-m", f"benchmarks.{name}", "--data", data, *given]
        if subprocess.run(command).returncode:
            failed.append(name)
        click.echo(f"({time.perf_counter() - started:.0f} s)\n")
    if failed:
        raise click.ClickException(f"these did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
