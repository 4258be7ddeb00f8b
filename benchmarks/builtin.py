"""The built-in models from raw text to answer, and from the start of a process."""

import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import click

from benchmarks.harness import DEMO_DEV, data_option, fresh, median_seconds, seconds
from dureader.cpu import cores
from dureader.data.questions import read_questions


def times(data: str, model: str) -> list[float]:
    """Seconds for each demo dev question, asked once, after a warm-up on the last."""
    from dureader import Reader

    reader, questions = Reader.load(model), list(read_questions(Path(data, DEMO_DEV)))
    reader.answer(questions[-1].text, questions[-1].documents)
    return [seconds(partial(reader.answer, one.text, one.documents)) for one in questions[:-1]]


def _ask_seconds(data: str, model: str) -> float:
    question = next(iter(read_questions(Path(data, DEMO_DEV))))
    with tempfile.TemporaryDirectory() as folder:
        for number, document in enumerate(question.documents):
            Path(folder, f"{number}.txt").write_text(document.text, encoding="utf-8")
        program = str(Path(sys.executable).with_name("dureader"))
        command = [program, "ask", question.text, folder, "--model", model]
        ask = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
        return median_seconds(ask, 3)


@click.command()
@data_option
@click.option("--model", help="Default: both built-in models.")
def main(data: str, model: str | None) -> None:
    """Each model is given whole web pages, at its default precision, and chooses what to read."""
    for name in [model] if model else ["meaning", "fast"]:
        each, peak = fresh(times, data, name)
        click.echo(
            f"{name}, {len(each)} demo dev questions on {cores()} threads: median "
            f"{1000 * statistics.median(each):.0f} ms, slowest {1000 * max(each):.0f} ms, "
            f"peak {peak:,.0f} MB"
        )
        click.echo(
            f"  `dureader ask`, start to answer, median of 3: {_ask_seconds(data, name):.2f} s"
        )


if __name__ == "__main__":
    main()
