"""What every command shares: safe UTF-8 output, notices, and one message for a user's mistake."""

import io
import logging
import re
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

from dureader.errors import InputError

# Control characters other than tab and newline, and those that reverse the direction of text.
_TERMINAL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Command(click.Command):
    """A command that reports bad input, file errors and lack of memory without a traceback."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Refuse a second path for an option that takes one. Click would drop the first."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and isinstance(option.type, click.Path) and not option.multiple:
                raise click.BadParameter("it takes one path, so give it once", ctx, option)
        return super().parse_args(ctx, args)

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
            message = re.sub(r"^\[Errno \d+\] ", "", str(error))
            raise click.ClickException(escaped(message)) from error
        except MemoryError as error:
            message = "there is not enough memory. Free some, or give less input at a time."
            raise click.ClickException(message) from error


def escaped(text: str) -> str:
    """Spell out what a terminal would take for a command, as `\\u001b`. JSON stays the same."""
    return _TERMINAL_CODES.sub(lambda code: f"\\u{ord(code[0]):04x}", text)


def printable(line: str) -> str:
    """A name or other text of the user's as one escaped line."""
    return escaped(re.sub(r"[\t\r\n]", " ", line))


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table's lines, with each column as wide as its widest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def echo(text: str) -> None:
    """Print a result that may hold the user's text."""
    click.echo(escaped(text))


def notice(message: str) -> None:
    """Tell the user something that is not a result."""
    click.echo(escaped(message), err=True)
