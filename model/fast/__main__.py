"""`python -m model.fast`: trains the model `fast` from the public data sets."""

import shutil
from dataclasses import replace
from pathlib import Path

import click
from tqdm import tqdm

from dureader.console import Command, notice
from dureader.data.questions import read_questions
from dureader.reading.saved import ModelInfo, model_folder
from dureader.reading.span.extractor import SpanExtractor
from dureader.reading.span.vocabulary import Vocabulary
from dureader.storage import atomic_folder
from model.confidence.__main__ import calibrate
from model.export.convert import export
from model.fast.assess import assess
from model.fast.lessons import all_lessons
from model.fast.wikipedia import (
    NETWORK_DATA,
    SERVING_PASSAGES,
    network_questions,
    write_questions,
)
from model.ranking.cases import make_cases
from model.ranking.fit import fit_ranker
from model.ranking.runs import RunSettings
from model.recipes.sources import fetch_sources
from model.saving import load_network, save_graph, save_weights
from model.training.run import train
from preprocess.config import load_config

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_PLACE = click.Path(file_okay=False, path_type=Path)


@click.command(cls=Command)
@click.option("--data", type=_PLACE, default="data", help="Where the data sets are, or go.")
@click.option("--out", type=_PLACE, default="runs/fast")
@click.option("--set", "overrides", multiple=True, help="Change a setting of the network.")
@click.option("--network", type=_FOLDER, help="A trained network, so that only the ranker trains.")
def command(data: Path, out: Path, overrides: tuple[str, ...], network: Path | None) -> None:
    """Train the network, the ranker and the confidence; write OUT/export and print its figures.

    The same command resumes a network's training that was stopped.
    """
    fetch_sources(data)
    lessons = all_lessons(data)
    source = model_folder(network or _train_network(data, out, overrides))
    info = ModelInfo.load(source)
    reading = info.reading.model_copy(update={"max_passages": SERVING_PASSAGES})
    info = replace(info, name="fast", reading=reading, ranker=False)
    with atomic_folder(out / "model") as folder:
        info.save(folder)
        Vocabulary.load(source).save(folder)
        weights = load_network(source)
        save_weights(weights, folder)
        save_graph(weights, folder)
    export(out / "model", out / "export")

    spans, settings = SpanExtractor.load(out / "export"), RunSettings()
    progress = tqdm(lessons, "Reading", leave=False, disable=None)
    cases = list(make_cases(spans, progress))
    notice("Training the ranker.")
    fit_ranker(cases, settings).save(out / "export")
    replace(info, ranker=True).save(out / "export")
    shutil.rmtree(out / "model")
    notice("Fitting its confidence.")
    for line in calibrate(out / "export", data):
        click.echo(line)
    notice(f"The model is in {out / 'export'}. Measuring it.")
    for line in assess(out / "export", data, cases, settings):
        click.echo(line)


def _train_network(data: Path, out: Path, overrides: tuple[str, ...]) -> Path:
    sets = (network_questions(list(read_questions(data / file))) for file in NETWORK_DATA)
    write_questions(out / "train.jsonl", (question for one in sets for question in one))
    files = {"train": [out / "train.jsonl"], "dev": [data / "cmrc2018/trial.json"]}
    train(load_config("builtin", overrides).replace("data", **files), out / "network", resume=True)
    return out / "network"


if __name__ == "__main__":
    command()
