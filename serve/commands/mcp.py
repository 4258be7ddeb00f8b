"""`dureader mcp`: an index as tools for agents."""

from pathlib import Path

import click

from dureader.console import Command
from dureader.reader import Reader
from dureader.rewriting.glossary import Glossary
from serve.commands.collection import index_option
from serve.commands.options import glossary_option, reader_options, threshold_option
from serve.live import LiveIndex


@click.command("mcp", cls=Command)
@index_option
@reader_options
@threshold_option
@glossary_option
def command(
    index: Path, model: Path | None, precision: str | None, threshold: float, glossary: Glossary
) -> None:
    """Offer the tools `search` and `answer` over standard input and output, until input ends."""
    from serve.agents import tool_server

    with LiveIndex(index) as live:
        tool_server(Reader.load(model, precision=precision), live, threshold, glossary).run("stdio")
