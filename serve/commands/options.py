"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from dureader.console import escaped
from dureader.errors import InputError
from dureader.query.parse import LENGTHS
from dureader.records import THRESHOLD
from dureader.rewriting.glossary import Glossary, read_glossary


def reader_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--model` and `--precision`, the arguments of `Reader.load`."""
    function = click.option(
        "--precision",
        type=click.Choice(["fp32", "int8"], case_sensitive=False),
        help="Which graph of an exported model to run. Default: int8 for an encoder, else fp32.",
    )(function)
    return click.option(
        "--model",
        type=click.Path(path_type=Path),
        help="`fast`, an exported model, a run's folder, or a baseline: lead, "
        "selected_paragraph or sliding_window. Default: the built-in model.",
    )(function)


def length_option(default: str | None = "auto", note: str = "") -> Callable[..., Any]:
    return click.option(
        "--length",
        type=click.Choice(LENGTHS, case_sensitive=False),
        default=default,
        show_default=True,
        help=f"A span or cell, whole sentences, or whichever the model is sure of. {note}",
    )


def _glossary(_context: click.Context, _option: click.Parameter, path: Path | None) -> Glossary:
    try:
        return read_glossary(path) if path else ()
    except InputError as error:
        raise click.BadParameter(escaped(str(error))) from error


glossary_option = click.option(
    "--glossary",
    type=click.Path(path_type=Path),
    callback=_glossary,
    metavar="FILE",
    help="A CSV file in which each row holds words that mean the same.",
)
threshold_option = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    default=THRESHOLD,
    show_default=True,
    help="Abstain if the chance of having found the answer is lower. 0 never abstains.",
)
