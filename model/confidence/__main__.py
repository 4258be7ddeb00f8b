"""`python -m model.confidence`: fits a model's `confidence.json`, and prints its figures."""

from dataclasses import replace
from pathlib import Path

import click
from tqdm import tqdm

from dureader.console import Command
from dureader.extractors.evidence.extractor import EvidenceExtractor
from dureader.extractors.evidence.tables import CELL_HEAD
from dureader.extractors.heads import Heads, save_heads
from dureader.extractors.models import Structured, load_extractor
from dureader.reading.saved import model_folder
from model.confidence.calibrate import fit_chances, fit_choices, read_all
from model.confidence.cells import fit_cell_head
from model.confidence.figures import cross_validate, describe
from model.confidence.trials import all_trials


@click.command(cls=Command)
@click.argument("model")
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    required=True,
    help="Holds cmrc2018/, imtqa/, stard/ and collections/.",
)
@click.option("--cells", is_flag=True, help="First refit the package's head for table cells.")
def command(model: str, data: Path, cells: bool) -> None:
    """Calibrate MODEL, an exported encoder or `fast`, on questions that it did not train on."""
    if cells:
        save_heads(CELL_HEAD, {"cell": fit_cell_head(data)})
    for line in calibrate(model_folder(model), data):
        click.echo(line)


def calibrate(folder: Path, data: Path) -> list[str]:
    """Write the folder's heads, and return their cross-validated figures."""
    extractor = evidence_extractor(folder)
    trials = tqdm(list(all_trials(data)), "Reading", leave=False, disable=None)
    heads, weighed = fit_choices([read_all(extractor, trial) for trial in trials])
    fit_chances(heads, weighed, extractor.gives_verdicts).save(folder)
    return list(describe(cross_validate(replace(extractor, heads=heads), weighed)))


def evidence_extractor(folder: Path) -> EvidenceExtractor:
    _, extractor = load_extractor(folder, None, None, Heads())
    assert isinstance(extractor, Structured)
    return extractor.evidence


if __name__ == "__main__":
    command()
