"""`python -m model.train`, also `dureader train`."""

from itertools import count
from pathlib import Path

import click

from dureader.console import Command, notice
from dureader.errors import InputError, needs_extra

try:
    with needs_extra("train", "Training"):
        from model.training.closing import closing_lines
        from model.training.run import train
        from model.training.start import default_config
        from preprocess.config import DEFAULT_PRESET
        from preprocess.folder import CHECKPOINT
        from preprocess.options import config_options, resolve_config
        from preprocess.sources import uses_sample
except InputError as error:  # Under `python -m`, nothing above this would catch it.
    raise SystemExit(f"Error: {error}") from error


@click.command("train", cls=Command)
@config_options
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The run's folder. Default: runs/NAME after the config, numbered if that is taken.",
)
@click.option("--resume", is_flag=True, help="Go on from the run's last checkpoint.")
def command(
    source: str | None,
    data: Path | None,
    overrides: tuple[str, ...],
    out: Path | None,
    resume: bool,
) -> None:
    """Prepare the data if needed, train, and score the dev set after each epoch."""
    out = out or _default_folder(Path(source or DEFAULT_PRESET), resume)
    config = resolve_config(source or default_config(out, resume, overrides), data, overrides)
    if history := train(config, out, resume):
        click.echo("\n".join(closing_lines(config, out, history)))
        if uses_sample(config):
            click.echo(
                "These scores come from a small model-written sample. "
                "They show that the pipeline works, and mean no more than that."
            )
        elif not config.data.dev:
            notice("There was no dev set, so nothing was scored and the last epoch counts as best.")


def _default_folder(source: Path, resume: bool) -> Path:
    """The config's own run to resume it; else the first free of runs/NAME, runs/NAME-2, …"""
    if resume and (source.parent / CHECKPOINT).exists():
        return source.parent
    latest = Path("runs", source.stem)
    for number in count(1):
        folder = Path("runs", source.stem + (f"-{number}" if number > 1 else ""))
        if not any((folder / name).exists() for name in (CHECKPOINT, "last")):
            break
        latest = folder
    return latest if resume and not folder.exists() else folder


if __name__ == "__main__":
    command()
