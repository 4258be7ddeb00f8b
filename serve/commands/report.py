"""`dureader report`."""

from pathlib import Path

import click

from dureader.console import Command
from dureader.errors import needs_extra


@click.command(cls=Command)
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Default: RUN/report for one RUN, and runs/report for several.",
)
def command(runs: tuple[Path, ...], out: Path | None) -> None:
    """Compare runs, or folders of runs, in one HTML page, with the figures as files beside it."""
    with needs_extra("train", "A report"):
        from model.report.page import write_report
    click.echo(write_report(runs, out or (runs[0] if len(runs) == 1 else Path("runs")) / "report"))
