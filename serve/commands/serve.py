"""`dureader serve`: the page and the HTTP API."""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from dureader.console import Command, notice
from dureader.errors import InputError
from dureader.written.client import LanguageModel
from serve.commands.llm import llm_options
from serve.commands.options import reader_options


@click.command("serve", cls=Command)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[PATH]...")
@click.option(
    "--config",
    "file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A YAML file of collections and keys, for a service that keeps a log and corrections.",
)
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
    paths: tuple[Path, ...],
    file: Path | None,
    model: Path | None,
    precision: str | None,
    index: Path | None,
    llm: LanguageModel | None,
    host: str,
    port: int,
) -> None:
    """Run the page and the HTTP API, until Ctrl-C or SIGTERM.

    Files and folders under PATH are indexed, and followed as they change.
    """
    from dureader import Reader
    from serve.collection import open_collections
    from serve.config import DEFAULT_COLLECTION, CollectionConfig, read_config
    from serve.state import State
    from serve.web.app import create_app
    from serve.web.server import SWITCH_SECONDS, Server, is_local, listen
    from serve.web.service import Service

    if sum(map(bool, (paths, file, index))) > 1:
        raise InputError("give only one of files and folders, --index DIR and --config FILE")
    config = read_config(file) if file else None
    keys, origins = (config.keys, config.origins) if config else ([], [])
    with listen(host, port) as listener, ExitStack() as stack:
        if config:
            state = stack.enter_context(State(config.state, config.log, config.log_days))
            configs, indexes = config.collections, config.state / "indexes"
        else:
            state, configs, indexes = None, {}, Path()
            if paths or index:
                configs[DEFAULT_COLLECTION] = CollectionConfig(paths=list(paths), index=index)
            if paths:
                indexes = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dureader")))
        reader = Reader.load(model, precision=precision)
        collections = stack.enter_context(open_collections(configs, indexes, state, file))
        service = Service(reader, collections, llm)
        app = create_app(service, is_local(listener), keys, origins)
        server = Server(app, listener, service.capacity)
        if not (keys or is_local(listener)):
            notice("Anyone who can reach this address can ask. Give --config a file with keys.")
        server.stop_on_signals()
        notice(f"Serving {reader.name} on {server.url}")
        sys.setswitchinterval(SWITCH_SECONDS)
        server.run()
        service.close()
