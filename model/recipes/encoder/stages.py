"""`python -m model.builtin`: rebuilds the built-in model from public data and this repository."""

from collections import defaultdict
from pathlib import Path

import click
from tqdm import tqdm

from dureader.console import Command, notice
from dureader.errors import needs_extra
from dureader.reading.encoder.graphs import load_graph
from dureader.reading.encoder.model import Encoder
from dureader.reading.saved import CONFIDENCE, MANIFEST, RANKER, SAVED_EPOCH, model_folder
from model.confidence.__main__ import calibrate
from model.encoder.batches import encode
from model.encoder.examples import SUFFIX, read_examples, write_examples
from model.encoder.marks import mark
from model.encoder.saving import new_encoder, save_encoder
from model.export.convert import export
from model.networks import network_settings
from model.networks.bert_weights import fill
from model.networks.encoder import EncoderSettings
from model.networks.layers import seed_everything
from model.pages.__main__ import fit_and_assess
from model.recipes.encoder.sampling import sample
from model.recipes.encoder.training_set import TrainingSet
from model.recipes.sources import fetch_sources
from model.saving import weights_of
from model.training.run import train
from preprocess.config import Config, load_config

_RECIPE = (
    *("train.epochs=1", "train.batch_size=12", "train.learning_rate=0.00015"),
    *("model.distil=0.05", "model.dropout=0"),
)
_PUBLIC = ("cmrc", "imtqa", "real")
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(cls=Command)
@click.option("--data", type=_FOLDER, default="data", help="Where the data sets are, or go.")
@click.option("--out", type=_FOLDER, default="runs/meaning")
@click.option("--set", "overrides", multiple=True, help="Change a setting of the preset `encoder`.")
@click.option(
    "--examples", "count", type=click.IntRange(1), help="Only the first so many, for a trial."
)
@click.option("--torch", "twin", is_flag=True, help="Train with the PyTorch twin, in bfloat16.")
def command(
    data: Path, out: Path, overrides: tuple[str, ...], count: int | None, twin: bool
) -> None:
    """Fetch the data, train, export to OUT/meaning, calibrate, fit the ranker, and print figures.

    The same command goes on from where it was stopped.
    """
    config = load_config("encoder", [*_RECIPE, *overrides])
    fetch_sources(data)
    examples, held, model = out / f"train{SUFFIX}", out / f"held{SUFFIX}", out / "meaning"
    if not examples.exists():
        training_set = TrainingSet(data)
        write_examples(held, training_set.held())
        write_examples(examples, sample(list(training_set.training()))[:count])
        notice("Dropped: " + "; ".join(f"{n} for {why}" for why, n in training_set.drops.items()))
    if not (model / MANIFEST).exists():
        run = out / "run" / "meaning"
        if twin:
            _train_twin(config, examples, run)
        else:
            train(config.replace("data", train=[examples]), run, resume=True)
        export(model_folder(run), model)
    if not (model / CONFIDENCE).exists():
        click.echo("\n".join(calibrate(model, data)))
    if not (model / RANKER).exists():
        click.echo("\n".join(fit_and_assess(model, data)))
    for source, marks in held_marks(model, held, "int8").items():
        click.echo(f"{source}: " + ", ".join(f"{name} {x:.4g}" for name, x in marks.items()))


def held_marks(model: Path, file: Path, precision: str) -> dict[str, dict[str, float]]:
    tokens, graph = Encoder.load(model, threads=1).tokens, load_graph(model, precision)
    groups = defaultdict(list)
    for example in tqdm(read_examples(file), "Marking", leave=False, disable=None):
        rows = encode(tokens, example)
        inputs = ((row.ids[None].astype("i8"), row.segments[None].astype("i8")) for row in rows)
        outputs = [[array[0] for array in graph(*one)[:2]] for one in inputs]
        groups[example.source].append((rows, outputs))
        if example.source not in _PUBLIC:
            groups["written"].append((rows, outputs))
    return {source: mark(group) for source, group in sorted(groups.items())}


def _train_twin(config: Config, examples: Path, run: Path) -> None:
    with needs_extra("benchmark", "The PyTorch twin"):
        from model.encoder.twin import Twin
        from model.encoder.twin_training import fit_twin
    settings, size = network_settings(config), config.train.batch_size
    assert isinstance(settings, EncoderSettings) and settings.architecture
    seed_everything(config.train.seed)
    (network, tokens), shape = new_encoder(settings), settings.architecture
    heads, epsilon = shape.num_attention_heads, shape.layer_norm_eps
    twin = Twin(weights_of(network), heads, epsilon, settings.frozen_layers, half=True)
    rate, checkpoint = config.train.learning_rate, run / "twin.safetensors"
    fit_twin(twin, tokens, read_examples(examples), int(size), rate, settings.distil, checkpoint)
    fill(network, twin.arrays(twin.tuned), "the twin")
    with SAVED_EPOCH.writing(run / "best") as folder:
        save_encoder(network, tokens, run.name, folder)


if __name__ == "__main__":
    command()
