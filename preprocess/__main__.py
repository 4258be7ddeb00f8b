"""`python -m preprocess`, also `dureader prepare`."""

from pathlib import Path

import click

from dureader.console import Command
from dureader.errors import InputError, needs_extra

try:
    with needs_extra("train", "Preparing data"):
        from preprocess.folder import with_word_classes
        from preprocess.options import config_options, resolve_config
        from preprocess.pipeline import describe_report, prepare
        from preprocess.vectors.tables import word_vectors
except InputError as error:  # Under `python -m`, nothing above this would catch it.
    raise SystemExit(f"Error: {error}") from error


@click.command("prepare", cls=Command)
@config_options
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
def command(source: str | None, data: Path | None, overrides: tuple[str, ...], out: Path) -> None:
    """Label the data and train word vectors. Training with the same --out reuses them."""
    config = with_word_classes(resolve_config(source, data, overrides), out)
    cache = prepare(config, out)
    word_vectors(cache, config.vectors)
    for line in describe_report(cache):
        click.echo(line)


if __name__ == "__main__":
    command()
