"""What the commands that work on a user's collection share."""

from collections.abc import Sequence
from pathlib import Path, PurePath

import click

from dureader.console import notice, printable
from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.folders import read_paths
from dureader.retrieval import Index

encoding_option = click.option(
    "--encoding",
    help="The encoding of every file that is text, such as gb18030. By default each is detected.",
)
ocr_option = click.option(
    "--ocr", is_flag=True, help="Also read scanned pages and pictures. Needs the ocr extra."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
index_option = click.option(
    "--index", required=True, type=click.Path(path_type=Path), help="The index's folder."
)


def typed(argument: str) -> str:
    """An argument as it was typed. Under an ASCII locale its UTF-8 arrives as escaped bytes."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def _conditions(
    ctx: click.Context, param: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    conditions: dict[str, str] = {}
    for condition in given:
        key, equals, value = typed(condition).partition("=")
        if not (key.strip() and equals) or key.strip() in conditions:
            raise click.BadParameter(f"{condition!r}: give each key once, as KEY=VALUE")
        conditions[key.strip()] = value.strip()
    return conditions


where_option = click.option(
    "--where",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_conditions,
    help="Only documents whose field has this value. path=hr/* is a glob on the id.",
)


def open_source(
    paths: Sequence[Path], index: Path | None, encoding: str | None, ocr: bool = False
) -> Index | list[Document]:
    if bool(paths) == (index is not None):
        raise InputError("give either files and folders to read, or --index DIR")
    return read_paths(paths, encoding, notice, ocr=ocr) if index is None else Index.load(index)


def source_line(id: str | int | None, title: str | None, page: int | None) -> str:
    """Where a text came from."""
    line = str(id)
    if title and title != PurePath(line).stem:
        line += f" ({title})"
    if page is not None:
        line += f", page {page}"
    return printable(line)
