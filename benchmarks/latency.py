"""One question of 5 passages of 500 words through the exported network, beside PyTorch."""

import tempfile
from itertools import islice
from pathlib import Path

import click
import numpy as np

from benchmarks.harness import DEMO_DEV, FOLDER, data_option, fresh, median_seconds
from dureader import Reader
from dureader.cpu import cores
from dureader.data.predictions import best_text
from dureader.data.questions import read_questions
from dureader.extractors.spans.extractor import SpanExtractor
from dureader.extractors.spans.inputs import Example, Tokens
from dureader.extractors.spans.runtime import load_runtime
from dureader.extractors.spans.vocabulary import CHARACTER_SLOTS, RESERVED, Vocabulary
from dureader.predicting import predict
from dureader.reading.saved import ONNX_GRAPHS, ModelInfo, model_folder
from dureader.scoring import rouge_l

_UNTRAINED_WORDS = 10_000
_ROUNDS = 5  # In turns, so that a machine whose speed drifts treats all alike.


def exported(run: str | None, scratch: str) -> int:
    """Export the run, or the paper's network untrained, and return its number of weights."""
    from model.export.convert import export
    from model.saving import load_network

    source = model_folder(run) if run else _untrained(Path(scratch))
    export(source, Path(scratch, "export"))
    return sum(int(parameter.size) for parameter in load_network(source).parameters())


def _untrained(scratch: Path) -> Path:
    from model.networks import describe_network, network_class, network_settings
    from model.networks.base import Sizes
    from model.saving import save_graph, save_weights
    from preprocess.config import load_config

    config, folder = load_config("hierarchical"), scratch / "untrained"
    shape = _UNTRAINED_WORDS, config.vectors.size
    network = network_class(config)(network_settings(config), Sizes(*shape, 0, 0, 0))
    network.initialise(np.random.default_rng(0).normal(0, 0.4, shape).astype("f4"), np.empty(0))
    folder.mkdir()
    ModelInfo(folder.name, config.reading, describe_network(network), False).save(folder)
    Vocabulary([]).save(folder)
    save_weights(network, folder)
    save_graph(network, folder)
    return folder


def _question(folder: str) -> Example:
    """Random words: the time does not depend on which they are."""
    generator = np.random.default_rng(0)
    sizes = ModelInfo.load(Path(folder)).network["sizes"]

    def tokens(length: int) -> Tokens:
        return Tokens(
            generator.integers(RESERVED, sizes["words"], length),
            np.ones((length, CHARACTER_SLOTS if sizes["characters"] else 0), np.uint16),
            generator.integers(256, size=(length, sizes["features"])),
        )

    return Example(tokens(10), [tokens(500) for _ in range(5)])


def ours(folder: str, precision: str, repeats: int) -> float:
    runtime, question = load_runtime(Path(folder), precision), _question(folder)
    return median_seconds(lambda: runtime([question]), repeats)


def pytorch(folder: str, weights: int, repeats: int) -> float:
    import torch

    from benchmarks.baselines import pytorch as baseline

    network = baseline.build(ModelInfo.load(Path(folder)).network, weights, cores()).eval()
    asked = [_question(folder)]
    with torch.inference_mode():
        return median_seconds(lambda: network(asked, baseline.all_rows(asked)), repeats)


def dev_scores(folder: str, precision: str, data: str, questions: int) -> list[float]:
    labelled = (one for one in read_questions(Path(data, DEMO_DEV)) if one.answers)
    answered = predict(Reader.load(folder, precision=precision), islice(labelled, questions))
    return [100 * rouge_l(best_text(one, result), one.answers) for one, result in answered]


def logit_difference(run: str, folder: str, data: str, questions: int) -> float:
    """The largest between the run's Paddle graph and its fp32 export."""
    asked = [(one.text, one.documents) for one in read_questions(Path(data, DEMO_DEV))][:questions]
    paddle, onnx = (
        np.concatenate([[one.start, one.end] for read in readings for one in read.logits], axis=1)
        for readings in (
            SpanExtractor.load(Path(path)).extract(asked) for path in (model_folder(run), folder)
        )
    )
    return float(np.abs(paddle - onnx).max())


@click.command()
@data_option
@click.option("--run", type=FOLDER, help="A trained run of the paper's model, to check quality.")
@click.option("--repeats", type=click.IntRange(1), default=8, show_default=True)
@click.option("--questions", type=click.IntRange(2), default=100, help="To score int8 on.")
@click.option("--compared", type=click.IntRange(1), default=10, help="To compare logits on.")
def main(data: str, run: str | None, repeats: int, questions: int, compared: int) -> None:
    """Time the network alone, from word ids to logits."""
    with tempfile.TemporaryDirectory() as scratch:
        weights, folder = fresh(exported, run, scratch).value, str(Path(scratch, "export"))
        click.echo(f"5 passages of 500 words on {cores()} threads, {_ROUNDS} rounds of {repeats}")
        jobs = [(pytorch, folder, weights), *((ours, folder, one) for one in ONNX_GRAPHS)]
        rounds = [[fresh(*job, repeats).value for job in jobs] for _ in range(_ROUNDS)]
        baseline, full, quantised = 1000 * np.median(rounds, axis=0)
        click.echo(f"  PyTorch, fp32 {baseline:5.1f} ms")
        click.echo(f"  ours, fp32    {full:5.1f} ms, {baseline / full:.2f} times PyTorch")
        click.echo(f"  ours, int8    {quantised:5.1f} ms, {full / quantised:.2f} times our fp32")
        if not run:
            click.echo("Give --run to compare int8's ROUGE-L and fp32's logits as well.")
            return
        fp32, int8 = (
            np.array(fresh(dev_scores, folder, precision, data, questions).value)
            for precision in ("fp32", "int8")
        )
        error = (int8 - fp32).std(ddof=1) / len(fp32) ** 0.5
        click.echo(
            f"ROUGE-L, plain scorer, {len(fp32)} demo dev questions: fp32 {fp32.mean():.2f}, "
            f"int8 {int8.mean():.2f} ({(int8 - fp32).mean():+.2f}, standard error {error:.2f}; "
            f"{(int8 != fp32).sum()} scores differ)"
        )
        found = fresh(logit_difference, run, folder, data, compared).value
        click.echo(f"Largest fp32 logit difference from Paddle, {compared} questions: {found:.1e}")


if __name__ == "__main__":
    main()
