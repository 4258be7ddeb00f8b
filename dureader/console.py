"""What every command shares: UTF-8 output, notices, and one message for a user's mistake."""

import io
import logging
import re
import sys
from typing import Any

import click

from dureader.errors import InputError


class Command(click.Command):
    """A command that reports bad input and file errors without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        # Paddle gives the root logger a handler and a low level, which prints others' chatter.
        logging.disable(logging.INFO)
        ctx.call_on_close(lambda: logging.disable(logging.NOTSET))
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(re.sub(r"^\[Errno \d+\] ", "", str(error))) from error


def notice(message: str) -> None:
    """Tell the user something that is not a result."""
    click.echo(message, err=True)
