"""`dureader experiment`."""

from pathlib import Path

import click

from dureader.console import Command, notice
from dureader.errors import needs_extra


@click.command(cls=Command)
@click.argument("source", metavar="NAME|FILE")
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    help="For paper, DuReader's folder. For the others, the one with cmrc2018/, cloze/ and c3/. "
    "ablation and summary download what they need into it.",
)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Default: runs/NAME.")
@click.option(
    "--jobs",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    help="Runs at once. With more than one, each takes a single thread.",
)
@click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a setting in every run. May be repeated.",
)
def command(
    source: str, data: Path | None, out: Path | None, jobs: int, overrides: tuple[str, ...]
) -> None:
    """Train a set of configs and seeds, then write their report.

    NAME is paper, ablation, summary, features or readers.
    If it is stopped, the same command goes on where it was.
    """
    with needs_extra("train", "Running an experiment"):
        from model.experiment.plan import find_experiment, load_experiment, plan_jobs
        from model.experiment.runner import run_jobs
        from model.report.page import REPORT, write_report
        from preprocess.sources import uses_sample
    file = find_experiment(source)
    experiment, out = load_experiment(file), out or Path("runs", file.stem)
    REPORT.check(out / "report")
    planned = plan_jobs(experiment, file, data, out, overrides)
    if any(uses_sample(job.config) for job in planned):
        notice("No data given: using the bundled, model-written sample.")
    run_jobs(planned, jobs)
    about = experiment.about + (f" Changed: {', '.join(overrides)}." if overrides else "")
    click.echo(write_report([job.folder for job in planned], out / "report", about))
