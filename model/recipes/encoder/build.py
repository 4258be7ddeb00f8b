"""The recipe's step for the encoder: two stages of fine-tuning, the screen, and the export.

The first stage teaches every head, and loses some of the checkpoint's ranking. So the second starts
part of the way back to the checkpoint, and its relevance is held to the mean of the two models'.
"""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from tqdm import tqdm

from dureader.console import notice
from dureader.reading.encoder.graphs import load_graphs
from dureader.reading.encoder.model import Encoder
from dureader.reading.encoder.tokens import Tokens
from dureader.reading.saved import MANIFEST, SAVED_EPOCH, ModelInfo
from model.encoder.examples import SUFFIX, Example, write_examples
from model.encoder.saving import load_encoder, new_encoder, save_encoder
from model.export.convert import export
from model.networks.bert_weights import fill
from model.networks.encoder import EncoderNetwork
from model.networks.layers import seed_everything
from model.recipes.encoder.sampling import sample
from model.recipes.encoder.screen import fit_screen, prepare, screen_examples
from model.recipes.encoder.second_stage import RANKED, second_examples
from model.recipes.encoder.training_set import TrainingSet
from model.recipes.step import Job
from model.saving import weights_of
from model.training.run import train
from preprocess.config import load_config

_BOTH = ("train.epochs=1", "train.words_per_pass=6000", "model.dropout=0")
_FIRST = ("train.batch_size=12", "train.learning_rate=0.00015", "model.distil=0.05")
_SECOND = ("train.batch_size=10", "train.learning_rate=0.0001", "model.distil=0.1")
_TINY = ("model.layers=4", "model.frozen_layers=3", "train.processes=1")
_TINY_EXAMPLES = 24
_TUNED_SHARE, _SCREEN_LAYERS = 0.7, 3


def build_encoder(job: Job) -> None:
    """Each file in `job.work` is made once, so a step that was stopped goes on."""
    limit = _TINY_EXAMPLES if job.tiny else None
    first, second = (job.work / f"{name}{SUFFIX}" for name in ("first", "second"))

    @cache
    def examples() -> list[Example]:
        training_set = TrainingSet(job.data, limit)
        found = list(training_set.training())
        notice("Dropped: " + "; ".join(f"{n} for {why}" for why, n in training_set.drops.items()))
        return found

    if not first.exists():
        write_examples(first, sample(examples())[:limit])
    tuned = _train(first, *_FIRST, *_TINY * job.tiny)
    if not second.exists():
        untuned = _averaged(tuned, 0, job.work / "untuned")
        chosen = second_examples(job.data, examples(), limit)[:limit]
        write_examples(second, _with_teachers(chosen, [tuned, untuned]))
    start = _averaged(tuned, _TUNED_SHARE, job.work / "averaged")
    tuned = _train(second, *_SECOND, f"train.init={start}", *_TINY[1:] * job.tiny)
    if not (job.work / "screened" / MANIFEST).exists():
        _add_screen(tuned, screen_examples(examples())[:limit], job.work / "screened")
    export(job.work / "screened", exported := job.work / "export")
    # The folder's ranker and scorer stay, until a later step fits them to these weights.
    replace(ModelInfo.load(exported), ranker=True).save(exported)
    hidden = shutil.ignore_patterns(".*")
    shutil.copytree(exported, job.models / "meaning", ignore=hidden, dirs_exist_ok=True)


def _train(examples: Path, *settings: str) -> Path:
    """One pass over a file of examples. Returns the model."""
    run = examples.with_suffix("") / "meaning"
    config = load_config("encoder", [*_BOTH, *settings]).replace("data", train=[examples])
    train(config, run, resume=True)
    return run / "best"


def _averaged(model: Path, share: float, out: Path) -> Path:
    """Saves the model with its layers `share` of the way from the checkpoint's to its own.

    The heads that the checkpoint lacks stay as they were tuned.
    """
    if not (out / MANIFEST).exists():
        network, tokens = load_encoder(model)
        start, tuned = weights_of(new_encoder(network.settings)[0]), weights_of(network)
        moved = [name for name in tuned if name.startswith(("blocks.", "pool.", "relevance."))]
        mean = {name: start[name] + share * (tuned[name] - start[name]) for name in moved}
        if not share:
            mean["marks.weight"] = np.zeros_like(tuned["marks.weight"])
        fill(network, mean, str(model))
        _save(network, tokens, out)
    return out


def _add_screen(model: Path, examples: Sequence[Example], out: Path) -> None:
    settings = load_encoder(model)[0].settings.model_copy(update={"screen_layers": _SCREEN_LAYERS})
    seed_everything(1)
    network, tokens = load_encoder(model, settings)
    _save(network, tokens, unfitted := out.with_name("unfitted"))
    export(unfitted, unfitted / "export")
    graph = load_graphs(unfitted / "export", "int8")[1]
    assert graph and network.screen is not None
    fit_screen(network.screen, prepare(graph, tokens, examples))
    _save(network, tokens, out)


def _save(network: EncoderNetwork, tokens: Tokens, out: Path) -> None:
    with SAVED_EPOCH.writing(out) as folder:
        save_encoder(network, tokens, "meaning", folder)


def _with_teachers(examples: Sequence[Example], teachers: Sequence[Path]) -> Iterator[Example]:
    """Gives the rows of the `RANKED` kinds the teachers' mean relevance."""
    encoders = [Encoder.load(folder) for folder in teachers]
    for example in tqdm(examples, "Asking the teachers", leave=False, disable=None):
        if example.source in RANKED:
            rows = [(row.path, row.pieces) for row in example.rows]
            readings = (encoder.read(example.question, rows) for encoder in encoders)
            means = np.mean([[one.relevance for one in some] for some in readings], 0).tolist()
            pairs = zip(example.rows, means, strict=True)
            example = example._replace(rows=[row._replace(relevance=mean) for row, mean in pairs])
        yield example
