"""Training on the demo's passages, beside the same network and batches in PyTorch."""

import statistics
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import DEMO_TRAIN, Measured, data_option, fresh, seconds
from dureader.cpu import before_paddle, cores, keep_freed_memory
from preprocess.config import Config, load_config


def _config(preset: str, data: str, scratch: str) -> Config:
    """The word table is frozen, so random vectors cost what GloVe's do."""
    config = load_config(preset, ["vectors.method=random"])
    return config.replace("data", train=[Path(data, DEMO_TRAIN)], cache=Path(scratch, "cache"))


def ours(job: list[str], questions: int, epochs: int, threads: int | None) -> dict[str, Any]:
    """With `threads` in one process, or without as many processes as training would take."""
    from model.networks import describe_network
    from model.training.parallel import cpu_processes, local_group

    config = _config(*job).replace("train", epochs=1 + epochs, threads=threads)
    processes = cpu_processes(config.train, questions)
    config = config.replace("train", threads=threads or cores() // processes)
    out = Path(tempfile.mkdtemp(dir=job[-1]))
    network = _task(config, out, questions).network
    trained = sum(int(one.size) for one in network.parameters() if one.trainable)
    work = partial(_fit, config, out, questions)
    with local_group(processes, trained, work) as group:
        rate = work(group)
    weights = sum(int(one.size) for one in network.parameters())
    return {"rate": rate, "network": describe_network(network), "weights": weights}


def _task(config: Config, out: Path, questions: int) -> Any:
    """The real task on the first `questions` examples, which saves no model."""
    before_paddle()
    import paddle

    from model.training.tasks.span import SpanTask

    class Unsaved(SpanTask):
        def save(self, folder: Path) -> None:
            pass

    keep_freed_memory()
    paddle.base.core.set_num_threads(config.train.threads)
    paddle.set_device("cpu")
    task = Unsaved(config, out)
    task.sizes = task.sizes[:questions]
    return task


def _fit(config: Config, out: Path, questions: int, group: Any) -> float:
    from model.training.loop import Trainer

    history = Trainer(_task(config, out, questions), config.train, out, group).fit()
    return statistics.median(metrics["questions_per_second"] for metrics in history[1:])


def pytorch(
    job: list[str], questions: int, epochs: int, threads: int, like: dict[str, Any], grouped: bool
) -> dict[str, Any]:
    import torch

    from benchmarks.baselines import pytorch as baseline
    from model.training.plan import batches, passes
    from preprocess.pipeline import prepare
    from preprocess.store import Store

    config = _config(*job)
    store, train = Store(prepare(config, Path(job[-1])) / "train"), config.train
    network = baseline.build(like["network"], like["weights"], threads)
    adam = torch.optim.Adam(network.parameters(), train.learning_rate, weight_decay=train.l2)

    def epoch(number: int) -> None:
        for batch in batches(questions, train.questions_per_update(questions), train.seed, number):
            for part in passes(batch, store.sizes, train.words_per_pass):
                examples = [store.example(i) for i in part]
                labels = [store.labels(i)[0][:3] for i in part]
                (baseline.loss(network, examples, labels, grouped) / len(batch)).backward()
            if train.clip_norm:
                torch.nn.utils.clip_grad_norm_(network.parameters(), train.clip_norm)
            adam.step()
            adam.zero_grad()

    times = [seconds(partial(epoch, number)) for number in range(1 + epochs)]
    return {"rate": questions / statistics.median(times[1:])}


def _describe(job: list[str], questions: int) -> None:
    from preprocess.pipeline import prepare
    from preprocess.store import Store

    config = _config(*job)
    store = Store(prepare(config, Path(job[-1])) / "train")
    if questions > len(store):
        raise click.ClickException(f"the demo has only {len(store)} labelled questions")
    lengths = [len(p.words) for i in range(questions) for p in store.example(i).passages]
    click.echo(
        f"{questions} questions of {sum(lengths) / questions:,.0f} passage words (all "
        f"{len(store)}: {store.sizes.mean():,.0f}), "
        f"batch {config.train.questions_per_update(questions)}; padded, "
        f"{1 - statistics.fmean(lengths) / max(lengths):.0%} of the words are padding"
    )


def _report(name: str, measured: Measured) -> float:
    rate: float = measured.value["rate"]
    click.echo(f"  {name:36} {rate:5.2f} questions/s, peak {measured.peak_mb:,.0f} MB")
    return rate


@click.command()
@data_option
@click.option("--config", type=click.Choice(["dureader", "hierarchical"]), default="dureader")
@click.option("--questions", type=click.IntRange(1), default=24, show_default=True)
@click.option("--epochs", type=click.IntRange(1), default=2, show_default=True)
def main(data: str, config: str, questions: int, epochs: int) -> None:
    """The median of --epochs passes over the same questions, after one that warms up."""
    n = cores()
    with tempfile.TemporaryDirectory() as scratch:
        job = [config, data, scratch], questions, epochs
        _describe(job[0], questions)
        default = fresh(ours, *job, None)
        rate = _report(f"ours, by default, on {n} cores", default)
        for name, grouped in (("padded", False), ("grouped by length", True)):
            measured = fresh(pytorch, *job, n, default.value, grouped)
            click.echo(f"    ours is {rate / _report(f'PyTorch, {name}', measured):.2f} times that")
        alone = _report("ours, on 1 core", fresh(ours, *job, 1))
        measured = fresh(pytorch, *job, 1, default.value, True)
        click.echo(
            f"    ours is {alone / _report('PyTorch, grouped, on 1 core', measured):.2f} times that"
        )


if __name__ == "__main__":
    main()
