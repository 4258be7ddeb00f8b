"""Training the paper's model on the demo's passages, beside the same network in PyTorch."""

import shutil
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import DEMO_TRAIN, Measured, data_option, fresh, seconds
from dureader.cpu import before_paddle, cores, keep_freed_memory
from preprocess.config import Config, load_config

# Paddle's store listens on every interface, so its processes get a network of their own.
_LOOPBACK_ONLY = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def paper_config(data: str, scratch: str) -> Config:
    """The default preset. Its word table is frozen, so random vectors cost what GloVe's do."""
    config = load_config("dureader", ["vectors.method=random"])
    return config.replace("data", train=[Path(data, DEMO_TRAIN)], cache=Path(scratch, "cache"))


def ours(
    data: str, scratch: str, questions: int, epochs: int, processes: int, threads: int
) -> dict[str, Any]:
    from model.training.parallel import local_group

    config = paper_config(data, scratch)
    config = config.replace("train", epochs=1 + epochs, processes=processes, threads=threads)
    work = partial(_fit, config, Path(tempfile.mkdtemp(dir=scratch)), questions)
    with local_group(processes, False, work) as group:
        return work(group)


def _fit(config: Config, out: Path, questions: int, group: Any = None) -> dict[str, Any]:
    """The real training loop on the first `questions` examples, without saving a model."""
    before_paddle()
    import paddle

    from model.span.task import SpanTask
    from model.training.loop import Trainer
    from model.training.parallel import join

    class Unsaved(SpanTask):
        def save(self, folder: Path) -> None:
            pass

    group = group or join(gpu=False)
    keep_freed_memory()
    paddle.base.core.set_num_threads(config.train.threads)
    paddle.set_device("cpu")
    task = Unsaved(config, out)
    task.sizes = task.sizes[:questions]
    history = Trainer(task, config.train, out, group).fit()
    return {
        "rate": statistics.median(metrics["questions_per_second"] for metrics in history[1:]),
        "weights": sum(int(parameter.size) for parameter in task.network.parameters()),
    }


def pytorch(data: str, scratch: str, questions: int, epochs: int, weights: int) -> dict[str, Any]:
    import torch

    from benchmarks.baselines import pytorch as baseline
    from dureader.extractors.spans.vocabulary import RESERVED, Vocabulary
    from preprocess.pipeline import prepare
    from preprocess.store import Store

    config = paper_config(data, scratch)
    cache, train = prepare(config, Path(scratch)), config.train
    store, words = Store(cache / "train"), RESERVED + len(Vocabulary.load(cache).words)
    hidden, dropout = config.model["hidden_size"], config.model["dropout"]
    network = baseline.build(words, config.vectors.size, hidden, dropout, weights)
    adam = torch.optim.Adam(network.parameters(), train.learning_rate, weight_decay=train.l2)

    def epoch() -> None:
        for batch in torch.randperm(questions).split(train.batch_size):
            examples = [store.example(i) for i in batch.tolist()]
            labels = [store.labels(i)[0][:3] for i in batch.tolist()]
            baseline.loss(network, examples, labels).backward()
            adam.step()
            adam.zero_grad()

    epoch()
    return {"rate": questions / statistics.median(seconds(epoch) for _ in range(epochs))}


def _describe(data: str, scratch: str, questions: int) -> None:
    from preprocess.pipeline import prepare
    from preprocess.store import Store

    config = paper_config(data, scratch)
    store = Store(prepare(config, Path(scratch)) / "train")
    if questions > len(store):
        raise click.ClickException(f"the demo has only {len(store)} labelled questions")
    lengths = [len(p.words) for i in range(questions) for p in store.example(i).passages]
    click.echo(
        f"{questions} questions of {sum(lengths) / questions:,.0f} passage words (all "
        f"{len(store)}: {store.sizes.mean():,.0f}), batch {config.train.batch_size}; padded, "
        f"{1 - statistics.fmean(lengths) / max(lengths):.0%} of the words are padding"
    )


def _report(name: str, measured: Measured) -> float:
    rate: float = measured.value["rate"]
    click.echo(f"  {name:32} {rate:5.2f} questions/s, peak {measured.peak_mb:,.0f} MB")
    return rate


@click.command()
@data_option
@click.option("--questions", type=click.IntRange(1), default=24, show_default=True)
@click.option("--epochs", type=click.IntRange(1), default=2, show_default=True)
def main(data: str, questions: int, epochs: int) -> None:
    """The median of --epochs passes over the same questions, after one that warms up."""
    n = cores()
    with tempfile.TemporaryDirectory() as scratch:
        _describe(data, scratch, questions)
        job = data, scratch, questions, epochs
        first = fresh(ours, *job, 1, 1)
        alone = _report("ours, 1 process of 1 thread", first)
        baseline = _report(f"PyTorch, {n} threads", fresh(pytorch, *job, first.value["weights"]))
        threaded = _report(f"ours, 1 process of {n} threads", fresh(ours, *job, 1, n))
        click.echo(f"    {threaded / baseline:.2f} times PyTorch")
        if not shutil.which("unshare") or subprocess.run([*_LOOPBACK_ONLY, "true"]).returncode:
            raise click.ClickException("several processes need `unshare -rn` and `ip`")
        several = fresh(ours, *job, n, 1, prefix=_LOOPBACK_ONLY)
        rate = _report(f"ours, {n} processes of 1 thread", several)
        click.echo(f"    {rate / baseline:.2f} times PyTorch, {rate / alone:.2f} times 1 process")


if __name__ == "__main__":
    main()
