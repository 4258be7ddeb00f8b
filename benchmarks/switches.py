"""What each switch of the built-in network is worth: its recipe, with one thing changed at a time.

Each variant is a whole training run, so this uses a GPU, through a PyTorch twin of the network.
Preparation, decoding and scoring are the product's own. Scores are F1 on CMRC 2018 trial.
"""

import multiprocessing
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import torch

from benchmarks.twin import Twin, fit
from dureader import Reader
from dureader.data.predictions import best_text, predict
from dureader.data.questions import read_questions
from dureader.reading.features import feature_width
from dureader.reading.runtime import Runtime
from dureader.reading.saved import ModelInfo
from dureader.reading.vocabulary import Vocabulary
from dureader.scoring import score_answers
from model.builtin.wikipedia import (
    DRAWS,
    NETWORK_DATA,
    SERVING_PASSAGES,
    Distractors,
    among,
    network_questions,
    write_questions,
)
from preprocess.config import load_config
from preprocess.pipeline import prepare
from preprocess.store import Store
from preprocess.vectors.tables import initial_tables

PLAIN = "no distractors or unanswerable questions"
VARIANTS = {
    "the recipe": [],
    "the recipe, another seed": ["train.seed=2"],
    "no match features": ["reading.features=[position, word_class]"],
    "no position features": ["reading.features=[match, word_class]"],
    "no word classes": ["reading.features=[match, position]"],
    "characters not from BERT": ["vectors.characters_from=null", "model.tune_characters=true"],
    "words in place of characters": ["reading.characters=false", "vectors.max_words=30000"],
    PLAIN: [],
    "no weight averaging": ["train.average=0"],
    "no fragment layer": ["model.fragment=false"],
    "no summary layer": ["model.summary=false"],
    "100 units, not 64": ["model.hidden_size=100"],
}


def measure(name, config, cache, tests, keep):
    torch.set_num_threads(1)
    torch.manual_seed(config.train.seed)
    vocabulary, features = Vocabulary.load(cache), feature_width(config.reading.features)
    words, characters = initial_tables(cache, vocabulary, config.vectors)
    network = Twin(words, characters if vocabulary.characters else None, features, config.model)
    network.to("cuda" if torch.cuda.is_available() else "cpu")
    fit(network, Store(cache / "train"), config.train)

    names = ("words", "word_size", "characters", "character_size", "features")
    sizes = dict(zip(names, (*words.shape, *characters.shape, features), strict=True))
    settings = {key: value for key, value in config.model.items() if key != "name"}
    description = {"name": "hierarchical", "settings": settings, "sizes": sizes}
    reading = config.reading.model_copy(update={"max_passages": SERVING_PASSAGES})
    info = ModelInfo(name, reading, description, False)
    if keep:
        for part in (info, vocabulary, network):
            part.save(keep)
    reader = Reader(info, vocabulary, Runtime(network.graph))
    alone, mixed = (
        score_answers(
            [best_text(*pair) for pair in predict(reader, test)], [q.answers for q in test], True
        )["f1"]
        for test in tests
    )
    print(f"{name}: {alone:.1f} alone, {mixed:.1f} among four distractors", flush=True)


@click.command()
@click.option("--data", type=Path, default=Path("../shared/data"))
@click.option("--jobs", default=4)
@click.option("--set", "overrides", multiple=True)
@click.option("--keep", type=Path, help="Save the recipe's network here, for `model.builtin`.")
def main(data, jobs, overrides, keep):
    sets = [list(read_questions(data / file)) for file in NETWORK_DATA]
    trial = list(read_questions(data / "cmrc2018/trial.json"))
    distractors, generator = Distractors(trial), random.Random(0)
    tests = trial, [among(q, distractors.similar(q, 4), generator) for q in trial]
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(jobs, spawn) as pool:
        work, runs = Path(scratch), []
        write_questions(work / "plain", [q for one in sets for q in one] * DRAWS)
        write_questions(work / "mixed", [q for one in sets for q in network_questions(one)])
        for name, changes in VARIANTS.items():
            file = work / ("plain" if name == PLAIN else "mixed")
            config = load_config("builtin", [*overrides, *changes]).replace("data", train=[file])
            cache = prepare(config, work)
            runs.append(pool.submit(measure, name, config, cache, tests, None if runs else keep))
        for run in runs:
            run.result()


if __name__ == "__main__":
    main()
