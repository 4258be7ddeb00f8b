"""`dureader serve`: the page and the HTTP API."""

import sys
from contextlib import nullcontext
from pathlib import Path

import click

from dureader.answering.written.client import LanguageModel
from dureader.console import Command, notice
from serve.commands.llm import llm_options
from serve.commands.options import reader_options


@click.command("serve", cls=Command)
@reader_options
@click.option(
    "--index",
    type=click.Path(path_type=Path),
    help="An index that answers the requests which bring no documents. New builds are followed.",
)
@llm_options
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes any free port.",
)
def command(
    model: Path | None,
    precision: str | None,
    index: Path | None,
    llm: LanguageModel | None,
    host: str,
    port: int,
) -> None:
    """Run the page and the HTTP API, until Ctrl-C or SIGTERM."""
    from dureader import Reader
    from serve.live import LiveIndex
    from serve.web.app import create_app
    from serve.web.server import SWITCH_SECONDS, Server, is_local, listen
    from serve.web.service import Service

    with listen(host, port) as listener, LiveIndex(index) if index else nullcontext() as live:
        reader = Reader.load(model, precision=precision)
        service = Service(reader, live, llm)
        server = Server(create_app(service, is_local(listener)), listener, service.capacity)
        if not is_local(listener):
            notice("Anyone who can reach this address can ask: the server has no login.")
        server.stop_on_signals()
        notice(f"Serving {reader.name} on {server.url}")
        sys.setswitchinterval(SWITCH_SECONDS)
        server.run()
        service.close()
