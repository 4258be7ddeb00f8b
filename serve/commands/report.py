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
    help="Default: RUN/report for one folder, and runs/report for several.",
)
def command(runs: tuple[Path, ...], out: Path | None) -> None:
    """Compare runs, or folders of runs, in one HTML page, with the figures as files beside it.

    A RUN may also be a built-in model or a baseline (meaning, fast, lead, ...), which then answers
    the other runs' dev questions.
    """
    with needs_extra("train", "A report"):
        from model.report.page import write_report
    folders = [run for run in runs if run.exists()]
    home = folders[0] if len(folders) == 1 else Path("runs")
    click.echo(write_report(runs, out or home / "report"))
