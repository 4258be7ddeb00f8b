"""What each switch of the built-in network is worth: its recipe, with one thing changed at a time.

Each variant is a training run, so the recipe is cut down to one epoch over a sample.
"""

import random
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.harness import data_option, fresh
from dureader.data.predictions import best_text, predict
from dureader.data.questions import read_questions
from dureader.reading.saved import ModelInfo, model_folder
from dureader.reading.span.extractor import SpanExtractor
from dureader.reading.span.runtime import load_runtime
from dureader.reading.span.vocabulary import Vocabulary
from dureader.reader import Reader
from dureader.scoring import score_answers
from model.fast.wikipedia import (
    DRAWS,
    NETWORK_DATA,
    SERVING_PASSAGES,
    Distractors,
    among,
    network_questions,
    write_questions,
)
from preprocess.config import load_config

PLAIN = "no distractors or unanswerable questions"
VARIANTS = {
    "the recipe": [],
    "the recipe, another seed": ["train.seed=2"],
    "no weight averaging": ["train.average=0"],
    "not narrow": ["model.narrow=false"],
    "no match features": ["reading.features=[position, word_class]"],
    "no position features": ["reading.features=[match, word_class]"],
    "no word classes": ["reading.features=[match, position]"],
    "characters not from BERT": ["vectors.characters_from=null", "model.tune_characters=true"],
    "no characters": ["reading.characters=false", "vectors.max_words=30000"],
    PLAIN: [],
}


def measure(name: str, data: str, out: str, overrides: list[str]) -> list[float]:
    """F1 on CMRC 2018 trial: with each question's own passage, and among four distractors."""
    from model.training.run import train

    run, file = Path(out, name), Path(out, "plain.jsonl" if name == PLAIN else "mixed.jsonl")
    config = load_config("builtin", ["train.epochs=1", *overrides, *VARIANTS[name]])
    train(config.replace("data", train=[file], cache=Path(out, "cache")), run, resume=True)

    folder = model_folder(run)
    info = ModelInfo.load(folder)
    info = replace(info, reading=info.reading.model_copy(update={"max_passages": SERVING_PASSAGES}))
    runtime = load_runtime(folder, threads=config.train.threads)
    reader = Reader(name, SpanExtractor(info.reading, Vocabulary.load(folder), runtime))
    trial = list(read_questions(Path(data, "cmrc2018/trial.json")))
    distractors, generator = Distractors(trial), random.Random(0)
    mixed = [among(one, distractors.similar(one, 4), generator) for one in trial]
    answers = [one.answers for one in trial]
    return [
        score_answers([best_text(*pair) for pair in predict(reader, test)], answers, True)["f1"]
        for test in (trial, mixed)
    ]


@click.command()
@data_option
@click.option("--out", default="runs/switches", show_default=True, help="Resumed if it exists.")
@click.option("--questions", type=click.IntRange(1), default=2500, show_default=True)
@click.option("--set", "overrides", multiple=True, help="Change a setting in every variant.")
def main(data: str, out: str, questions: int, overrides: tuple[str, ...]) -> None:
    """Train every variant on the same --questions of CMRC 2018 train."""
    everything = list(read_questions(Path(data, NETWORK_DATA[0])))
    sample = random.Random(0).sample(everything, min(questions, len(everything)))
    Path(out).mkdir(parents=True, exist_ok=True)
    write_questions(Path(out, "plain.jsonl"), sample * DRAWS)
    write_questions(Path(out, "mixed.jsonl"), network_questions(sample))
    for name in VARIANTS:
        alone, mixed = fresh(measure, name, data, out, overrides).value
        click.echo(f"{name}: F1 {alone:.1f} alone, {mixed:.1f} among four distractors")


if __name__ == "__main__":
    main()
