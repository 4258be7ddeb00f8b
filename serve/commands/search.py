"""`dureader search`: list an index's best matches for a question."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from dureader.console import Command, echo, notice, printable
from dureader.retrieval import Index
from serve.commands.collection import (
    index_option,
    json_option,
    source_line,
    typed,
    where_option,
)


@click.command(cls=Command)
@click.argument("question", type=typed)
@index_option
@click.option("--top-k", type=click.IntRange(1), default=5, show_default=True, help="Matches.")
@where_option
@json_option
def command(question: str, index: Path, top_k: int, where: dict[str, str], as_json: bool) -> None:
    """List the files and records that best match QUESTION."""
    hits = Index.load(index).search(question, top_k, where=where)
    if as_json:
        echo(json.dumps([asdict(hit) for hit in hits], ensure_ascii=False))
        return
    if not hits:
        notice("Nothing in the index shares a word with the question.")
    for hit in hits:
        echo(f"{hit.score:7.2f}  {source_line(hit.id, hit.title, hit.page)}")
        if hit.section:
            echo(f"{'':9}{printable(' > '.join(hit.section))}")
