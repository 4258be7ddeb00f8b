"""`python -m model.recipes`: builds the shipped files from public data and this repository."""

import shutil
from pathlib import Path

import click

from dureader.console import Command, notice
from dureader.retrieval import lexicon
from dureader.storage import atomic_folder
from model.recipes.sources import fetch_sources
from model.recipes.step import Job
from model.recipes.steps import STEPS
from preprocess.cache import digest

SHIPPED = lexicon.LEXICON.parent
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(cls=Command)
@click.option("--data", type=_FOLDER, default="data", help="Where the data sets are, or go.")
@click.option("--out", type=_FOLDER, default="runs/recipe", show_default=True)
@click.option(
    "--only",
    type=click.Choice([step.name for step in STEPS]),
    multiple=True,
    help="Run only this step. It stands on the shipped files of steps that were not run.",
)
@click.option("--tiny", is_flag=True, help="Use very little data, to see that every step runs.")
def command(data: Path, out: Path, only: tuple[str, ...], tiny: bool) -> None:
    """Fetch the data and run each step. OUT/models is then what dureader/models holds.

    The same command goes on from where it was stopped, and skips the steps that are up to date.
    With --tiny, everything goes to OUT/tiny.
    """
    out = out / "tiny" if tiny else out
    models = out / "models"
    if not models.exists():
        with atomic_folder(models) as folder:
            skipped = shutil.ignore_patterns("fitted")
            shutil.copytree(SHIPPED, folder, ignore=skipped, dirs_exist_ok=True)
    lexicon.LEXICON = models / lexicon.LEXICON.name  # Later steps search with the new one.
    for step in STEPS:
        if only and step.name not in only:
            continue
        if not step.stale(models):
            notice(f"{step.name}: up to date")
            continue
        notice(f"{step.name}: building")
        fetch_sources(data, step.sources)
        # Work that was begun on other inputs is not resumed.
        work = out / "work" / f"{step.name}-{digest(step.inputs(models))}"
        work.mkdir(parents=True, exist_ok=True)
        step.build(Job(data, models, work, tiny))
        step.record(models)
        lexicon.lexicon.cache_clear()


if __name__ == "__main__":
    command()
