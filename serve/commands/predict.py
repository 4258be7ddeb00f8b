"""`dureader predict`."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import click
from tqdm import tqdm

from dureader.console import Command, escaped, notice
from dureader.data.predictions import PREDICTIONS, prediction_file
from dureader.data.questions import read_questions
from dureader.errors import InputError
from dureader.predicting import predict
from dureader.reader import Reader
from dureader.records import Length, Question
from serve.commands.options import length_option, reader_options


@click.command("predict", cls=Command)
@click.argument("file", metavar="INPUT", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Default: standard output.",
)
@reader_options
@length_option(None, "By default short for SQuAD and CoQA, long for DuReader, else auto.")
def command(
    file: Path,
    output: Path | None,
    model: Path | None,
    precision: str | None,
    length: Length | None,
) -> None:
    """Answer every question of INPUT, one line each, in DuReader's submission format or CoQA's."""
    # A first pass finds a broken line before any work is done. A pipe can be read only once.
    total = sum(1 for _ in read_questions(file)) if file.is_file() else None
    if total == 0:
        raise InputError(f"{file}: no questions")
    ids: Counter[str] = Counter()

    def questions() -> Iterator[Question]:
        for question in read_questions(file):
            ids[str(question.id)] += 1
            yield question

    with PREDICTIONS.writing(output, [file]) if output else nullcontext(sys.stdout) as stream:
        answered = predict(Reader.load(model, precision=precision), questions(), length)
        progress = tqdm(answered, total=total, unit="question", disable=None)
        stream.writelines(map(escaped, prediction_file(progress)))
    if shared := [key for key, count in ids.items() if count > 1]:
        notice(
            f"Several questions have the id {shared[0]}, so these predictions cannot be scored. "
            "Give each a 'question_id' of its own."
        )
