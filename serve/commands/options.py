"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click


def reader_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--model` and `--precision`, the arguments of `Reader.load`."""
    function = click.option(
        "--precision",
        type=click.Choice(["fp32", "int8"], case_sensitive=False),
        default="fp32",
        show_default=True,
        help="Which graph of an exported model to run.",
    )(function)
    return click.option(
        "--model",
        type=click.Path(path_type=Path),
        help="An exported model, a run's folder, or a baseline: lead, selected_paragraph or "
        "sliding_window. Default: the built-in model.",
    )(function)
