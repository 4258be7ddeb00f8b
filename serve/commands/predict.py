"""`dureader predict`."""

import sys
from contextlib import ExitStack
from pathlib import Path

import click
from tqdm import tqdm

from dureader.console import Command
from dureader.data.predictions import best_text, predict, prediction_line
from dureader.data.questions import read_questions
from dureader.errors import InputError
from dureader.reader import Reader
from dureader.storage import atomic_file
from serve.commands.options import reader_options


@click.command("predict", cls=Command)
@click.argument("file", metavar="INPUT", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Default: standard output.",
)
@reader_options
def command(file: Path, output: Path | None, model: Path | None, precision: str) -> None:
    """Answer every question of INPUT, one line each, in DuReader's submission format."""
    if output and output.resolve() == file.resolve():
        raise InputError(f"{output} is the input file; choose another place for the predictions")
    # A first pass finds a broken line before any work is done. A pipe can be read only once.
    total = sum(1 for _ in read_questions(file)) if file.is_file() else None
    if total == 0:
        raise InputError(f"{file}: no questions")
    answered = predict(Reader.load(model, precision=precision), read_questions(file))
    with ExitStack() as stack:
        stream = sys.stdout
        if output:
            scratch = stack.enter_context(atomic_file(output))
            stream = stack.enter_context(
                scratch.open("w", encoding="utf-8", errors="backslashreplace")
            )
        for question, result in tqdm(answered, total=total, unit="question", disable=None):
            text = best_text(question, result)
            stream.write(prediction_line(question, text, result.yesno, result.entity_answers))
