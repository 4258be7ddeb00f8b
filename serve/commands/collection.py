"""What the commands that work on a user's collection share."""

import re
from pathlib import Path, PurePath

import click

encoding_option = click.option(
    "--encoding",
    help="The encoding of every file that is text, such as gb18030. By default each is detected.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
index_option = click.option(
    "--index", required=True, type=click.Path(path_type=Path), help="The index's folder."
)


def typed(argument: str) -> str:
    """An argument as it was typed. Under an ASCII locale its UTF-8 arrives as escaped bytes."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def source_line(id: str | int | None, title: str | None, page: int | None) -> str:
    """Where a text came from, with no character that a terminal would take for a command."""
    line = str(id)
    if title and title != PurePath(line).stem:
        line += f" ({title})"
    if page is not None:
        line += f", page {page}"
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line)
