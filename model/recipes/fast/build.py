"""The recipe's step for the network of `fast`: two stages of training, and the export.

The first stage teaches the paper's network spans on Wikipedia. The second adds the heads of a full
reader, and teaches them all on every labelled set. Nothing in either descends from MS MARCO, so
rivals are found by plain BM25 and not by the search, whose lexicon does.
"""

import shutil
from dataclasses import replace
from itertools import islice
from pathlib import Path

from dureader.data.questions import read_questions
from dureader.reading.saved import CONFIDENCE, MANIFEST, SAVED_EPOCH, ModelInfo
from model.encoder.examples import SUFFIX, write_examples
from model.export.convert import export
from model.recipes.fast.examples import shared_examples, training_examples
from model.recipes.fast.growing import grow
from model.recipes.fast.wikipedia import NETWORK_DATA, network_questions, write_questions
from model.recipes.step import Job
from model.training.run import train
from preprocess.config import load_config

_SECOND = (
    *("train.epochs=1", "train.batch_size=24", "train.learning_rate=0.002"),
    *("train.average=0.99", "train.words_per_pass=40000"),
)
_TINY = ("train.epochs=1", "train.processes=1")
_TINY_EXAMPLES = 24


def build_fast(job: Job) -> None:
    """Each file in `job.work` is made once, so a step that was stopped goes on."""
    limit = _TINY_EXAMPLES if job.tiny else None
    first, second, start = (
        job.work / "first.jsonl",
        job.work / f"second{SUFFIX}",
        job.work / "start",
    )
    if not first.exists():
        sets = (list(islice(read_questions(job.data / file), limit)) for file in NETWORK_DATA)
        write_questions(first, (question for one in sets for question in network_questions(one)))
    spans = _train("builtin", first, *_TINY * job.tiny)
    if not (start / MANIFEST).exists():
        with SAVED_EPOCH.writing(start) as folder:
            grow(spans, folder)
    if not second.exists():
        shared = shared_examples(job.data, limit)
        write_examples(second, training_examples(shared, job.data, limit))
    trained = _train("full_reader", second, *_SECOND, f"train.init={start}", *_TINY * job.tiny)
    export(trained, exported := job.work / "export")
    # Later steps fit its scorer and its ranker.
    replace(ModelInfo.load(exported), ranker=True).save(exported)
    skipped = shutil.ignore_patterns(".*", CONFIDENCE)
    shutil.copytree(exported, job.models / "fast", ignore=skipped, dirs_exist_ok=True)


def _train(preset: str, file: Path, *settings: str) -> Path:
    run = file.with_suffix("") / "fast"
    train(load_config(preset, settings).replace("data", train=[file]), run, resume=True)
    return run / "best"
