"""`dureader download`: fetch a public data set."""

from pathlib import Path

import click

from dureader.console import Command, notice
from preprocess.download import DATA_SETS, download


@click.command(cls=Command)
@click.argument("name", type=click.Choice(list(DATA_SETS), case_sensitive=False))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="A new or empty folder for the data set.  [default: data/NAME]",
)
def command(name: str, out: Path | None) -> None:
    """Fetch a public data set and print its folder, which training takes as --data.

    If the download is interrupted, the same command resumes it.
    """
    folder = out or Path("data", name)
    notice(DATA_SETS[name].terms)
    if not download(DATA_SETS[name], folder):
        notice(f"{folder} already holds {name}.")
    click.echo(folder)
