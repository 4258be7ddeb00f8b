"""`--llm`: the options that name a language model, and how its answer is shown."""

import json
import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, get_args

import click

from dureader.console import echo, notice, printable
from dureader.errors import InputError
from dureader.records import Result
from dureader.written.client import (
    CONTEXT_TOKENS,
    KEY_VARIABLE,
    TIMEOUT_SECONDS,
    LanguageModel,
    When,
)
from dureader.written.writing import SURE
from serve.commands.collection import source_line

_FIELD = re.compile(r"\s*([\w-]+)\s*=(.*)", re.DOTALL)
_WORDS = {"true": True, "false": False, "null": None}


def _fields(_context: click.Context, _option: object, pairs: Sequence[str]) -> dict[str, Any]:
    fields = {}
    for pair in pairs:
        if not (found := _FIELD.fullmatch(pair)):
            raise click.BadParameter("write KEY=VALUE, as in enable_thinking=false")
        key, value = found[1], found[2].strip()
        if key in ("model", "messages", "stream"):
            raise click.BadParameter(f"{key} cannot be changed")
        try:
            fields[key] = json.loads(value, parse_constant=str)
        except (ValueError, RecursionError):
            if value.startswith(("{", "[")):
                raise click.BadParameter(f"the value of {key} is not valid JSON") from None
            fields[key] = _WORDS.get(value.lower(), value)
    return fields


fields_option = click.option(
    "--llm-option",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_fields,
    help="An extra field of each request to it, such as enable_thinking=false. "
    "The value is JSON or plain text, and null leaves a field out.",
)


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
        "--llm-when",
        type=click.Choice(get_args(When), case_sensitive=False),
        default="always",
        show_default=True,
        help=f"With unsure, it is sent nothing if the reader is at least {SURE:.0%} sure.",
    )
    @click.option(
        "--llm-context",
        type=click.IntRange(1500),
        metavar="TOKENS",
        default=CONTEXT_TOKENS,
        show_default=True,
        help="What a prompt and its reply may take together.",
    )
    @click.option(
        "--llm-timeout",
        type=click.FloatRange(0, 3600, min_open=True),
        metavar="SECONDS",
        default=TIMEOUT_SECONDS,
        show_default=True,
        help="The longest wait for one question's calls.",
    )
    @fields_option
    @wraps(function)
    def command(
        llm: str | None,
        llm_model: str | None,
        llm_when: When,
        llm_context: int,
        llm_timeout: float,
        llm_option: dict[str, Any],
        **others: Any,
    ) -> Any:
        if llm is None and llm_model is None and llm_when == "always" and not llm_option:
            return function(llm=None, **others)
        if llm is None or not llm_model:
            raise InputError("give --llm URL and --llm-model NAME together")
        model = LanguageModel(
            llm, llm_model, llm_timeout, when=llm_when, context=llm_context, options=llm_option
        )
        return function(llm=model, **others)

    return command


def show(result: Result, extracted: str, as_json: bool) -> None:
    """Print a result. A written answer follows the `extracted` text, or replaces a refusal."""
    if as_json:
        echo(json.dumps(result.public_fields(), ensure_ascii=False))
    elif written := result.generated:
        lines = [printable(line) for line in written.text.splitlines()]
        if result.abstains:
            lines += ["", "Written by the language model, where the reader found no answer, from:"]
        else:
            lines = [extracted, "", "Written by the language model:", *(f"  {x}" for x in lines)]
        for quote in written.quotes:
            lines += [f"  > {printable(line)}" for line in quote.display_text.splitlines()]
            lines.append(f"    {source_line(quote.id, quote.title, quote.page)}")
        echo("\n".join(lines))
    else:
        echo(extracted)
    if result.generation_error:
        notice(f"No written answer: {printable(result.generation_error.partition(': ')[2])}.")
