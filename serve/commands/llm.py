"""`--llm`: the options that name a language model, and how its answer is shown."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from dureader.answering.written.client import KEY_VARIABLE, TIMEOUT_SECONDS, LanguageModel
from dureader.console import notice, printable
from dureader.errors import InputError
from dureader.records import Result
from serve.commands.collection import source_line


def llm_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets one argument, `llm`: a `LanguageModel`, or None."""

    @click.option(
        "--llm",
        metavar="URL",
        help="An OpenAI-compatible endpoint that also writes an answer, such as "
        f"http://127.0.0.1:8080/v1. It is sent the best passages, and {KEY_VARIABLE} if set.",
    )
    @click.option("--llm-model", metavar="NAME", help="The model's name at that endpoint.")
    @click.option(
        "--llm-timeout",
        type=click.FloatRange(0, 3600, min_open=True),
        metavar="SECONDS",
        default=TIMEOUT_SECONDS,
        show_default=True,
        help="The longest wait for it.",
    )
    @wraps(function)
    def command(llm: str | None, llm_model: str | None, llm_timeout: float, **others: Any) -> Any:
        if llm is None and llm_model is None:
            return function(llm=None, **others)
        if llm is None or not llm_model:
            raise InputError("give --llm URL and --llm-model NAME together")
        return function(llm=LanguageModel(llm, llm_model, llm_timeout), **others)

    return command


def show_written(result: Result, quiet: bool = False) -> None:
    """Print the written answer with its quotes unless `quiet`, or say why there is none."""
    if result.generation_error:
        notice(f"No written answer: {printable(result.generation_error.partition(': ')[2])}.")
    elif result.generated and not quiet:
        click.echo("\nWritten by the language model:")
        for line in result.generated.text.splitlines():
            click.echo(f"  {printable(line)}")
        for quote in result.generated.quotes:
            click.echo(f"  > {printable(quote.display_text)}")
            click.echo(f"    {source_line(quote.id, quote.title, quote.page)}")
