"""The built-in model from raw text to answer, beside BERT-base in int8 ONNX on the same text."""

import statistics
import subprocess
import sys
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click

from benchmarks.baselines import bert
from benchmarks.harness import DEMO_DEV, FOLDER, data_option, fresh, median_seconds, seconds
from dureader.cpu import cores
from dureader.data.questions import read_questions
from dureader.records import Question


def _questions(data: str, count: int | None) -> list[Question]:
    return list(islice(read_questions(Path(data, DEMO_DEV)), count))


def ours(data: str, model: str | None) -> list[float]:
    """Seconds for each demo dev question, asked once, after a warm-up on the last."""
    from dureader import Reader

    reader, questions = Reader.load(model), _questions(data, None)
    reader.answer(questions[-1].text, questions[-1].documents)
    return [seconds(partial(reader.answer, one.text, one.documents)) for one in questions[:-1]]


def baseline(data: str, count: int) -> dict[str, Any]:
    reader = bert.BertReader()
    reader.answer("谁", ["文" * bert.WINDOW])
    reader.tokens = 0
    times = [
        seconds(partial(reader.answer, one.text, [document.text for document in one.documents]))
        for one in _questions(data, count)
    ]
    return {"times": times, "tokens": reader.tokens}


def _ask_seconds(question: Question, model: str | None) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for number, document in enumerate(question.documents):
            Path(folder, f"{number}.txt").write_text(document.text, encoding="utf-8")
        command = [str(Path(sys.executable).with_name("dureader")), "ask", question.text, folder]
        command += ["--model", model] if model else []
        ask = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
        return median_seconds(ask, 3)


@click.command()
@data_option
@click.option("--model", type=FOLDER, help="Default: the built-in model.")
@click.option("--questions", type=click.IntRange(1, 99), default=12, help="For BERT to read.")
def main(data: str, model: str | None, questions: int) -> None:
    """Both are given whole documents. BERT reads all of them; ours chooses what to read."""
    if not bert.folder().exists():
        click.echo(f"Building {bert.NAME} in {bert.folder()}, once")
        fresh(bert.build)
    own = fresh(ours, data, model)
    click.echo(
        f"Ours, {len(own.value)} demo dev questions on {cores()} threads: median "
        f"{1000 * statistics.median(own.value):.1f} ms, slowest {1000 * max(own.value):.0f} ms, "
        f"peak {own.peak_mb:,.0f} MB"
    )
    theirs = fresh(baseline, data, questions)
    total, own_total = sum(theirs.value["times"]), sum(own.value[:questions])
    click.echo(
        f"The first {questions}, a question: ours {1000 * own_total / questions:.1f} ms, BERT "
        f"{1000 * total / questions:,.0f} ms ({theirs.value['tokens'] / total:,.0f} tokens/s, "
        f"peak {theirs.peak_mb:,.0f} MB); {total / own_total:.1f} times"
    )
    elapsed = _ask_seconds(_questions(data, 1)[0], model)
    click.echo(f"`dureader ask`, process start to answer, median of 3: {elapsed:.2f} s")


if __name__ == "__main__":
    main()
