"""The training loop."""

import json
import math
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import click
import numpy as np
import paddle
from paddle import Tensor
from tqdm import tqdm

from dureader.errors import InputError
from dureader.reading.saved import SAVED_EPOCH
from dureader.storage import write_text
from model.networks.layers import seed_everything
from model.training.checkpoint import Progress, load_checkpoint, save_checkpoint
from model.training.folder import METRICS
from model.training.optimiser import Optimiser
from model.training.parallel import Group
from model.training.plan import batches, passes, share
from model.training.start import start_digest
from preprocess.config import TrainSettings

# The first of these that a task reports picks the best epoch.
_SCORES = {"accuracy": "accuracy", "f1": "F1", "em": "EM", "rouge_l": "ROUGE-L", "bleu_4": "BLEU-4"}


class Task(Protocol):
    """A network with its prepared data."""

    network: Any
    sizes: np.ndarray
    """The passage words of each training example."""
    data_key: str
    """Changes whenever the examples do."""
    notes: list[str]

    def loss(self, indices: Sequence[int]) -> Tensor:
        """The sum of these training examples' losses."""

    def validate(self, group: Group) -> dict[str, float]:
        """`dev_loss`, scores and `count`, or nothing if there is no dev set. All ranks call it."""

    def save(self, folder: Path) -> None: ...


class Trainer:
    def __init__(self, task: Task, settings: TrainSettings, out: Path, group: Group) -> None:
        self._task, self._settings, self._out, self._group = task, settings, out, group
        self._optimiser = Optimiser(task.network, settings)
        self._batch_size = settings.questions_per_update(len(task.sizes))
        self._steps_per_epoch = math.ceil(len(task.sizes) / self._batch_size)
        if saved := load_checkpoint(out):
            self._progress, state = saved
            if self._progress.data_key != task.data_key:
                raise InputError(f"{out} was trained on other data, so it cannot be resumed")
            self._optimiser.restore(state)
        else:
            self._progress = Progress(task.data_key, start_digest=start_digest(settings.init))

    def fit(self) -> list[dict[str, Any]]:
        """Train to the last epoch, from the checkpoint if there is one. Returns the metrics."""
        starts = self._group.gather([self._progress.data_key, self._progress.step])
        if any(start != starts[0] for start in starts):
            raise InputError(
                f"The processes see different data or checkpoints. Every machine must have the "
                f"same data files, and {self._out} on a shared disk."
            )
        self._write_metrics()
        while (epoch := len(self._progress.history)) < self._settings.epochs:
            self._train_epoch(epoch)
            self._checkpoint()  # Validation is long, and a kill there should cost no training.
            self._finish_epoch(epoch)
        return self._progress.history

    def _train_epoch(self, epoch: int) -> None:
        settings, progress = self._settings, self._progress
        plan = batches(len(self._task.sizes), self._batch_size, settings.seed, epoch)
        done = progress.step - epoch * len(plan)
        self._task.network.train()
        saved = time.monotonic()
        with tqdm(
            desc=f"Epoch {epoch + 1}/{settings.epochs}",
            total=len(plan),
            initial=done,
            unit="batch",
            leave=False,
            mininterval=1,
            disable=self._group.rank > 0,
        ) as bar:
            for batch in plan[done:]:
                began = time.monotonic()
                loss = self._step(batch)
                progress.step += 1
                progress.epoch_loss += loss
                progress.epoch_seconds += time.monotonic() - began
                bar.set_postfix(loss=f"{loss / len(batch):.3f}", refresh=False)
                bar.update()
                if time.monotonic() - saved >= 60 * settings.checkpoint_minutes:
                    self._checkpoint()
                    saved = time.monotonic()

    def _step(self, batch: np.ndarray) -> float:
        settings, group, step = self._settings, self._group, self._progress.step
        # Seeding each step leaves no random state for a checkpoint to carry.
        seed_everything(settings.seed, step, group.rank)
        own = share(batch, self._task.sizes, group.rank, group.size)
        total = 0.0
        for part in passes(own, self._task.sizes, settings.words_per_pass):
            with self._optimiser.precision():
                loss = self._task.loss(part)
            self._optimiser.backward(loss / len(batch))
            total += float(loss)
        total = sum(group.gather(total))
        if not math.isfinite(total):
            raise InputError(f"The loss is {total} at step {step + 1}. Lower train.learning_rate.")
        self._optimiser.update(step, self._steps_per_epoch, group)
        return total

    def _finish_epoch(self, epoch: int) -> None:
        progress, sizes = self._progress, self._task.sizes
        metrics: dict[str, Any] = {
            "epoch": epoch + 1,
            "train_loss": progress.epoch_loss / len(sizes),
            "questions_per_second": len(sizes) / progress.epoch_seconds,
            "words_per_second": int(sizes.sum()) / progress.epoch_seconds,
        }
        self._task.network.eval()
        with self._optimiser.averaged():
            with paddle.no_grad():
                metrics |= self._task.validate(self._group) or dict.fromkeys(
                    ("dev_loss", "rouge_l", "bleu_4")
                )
            progress.history.append(metrics)
            if self._group.rank == 0:
                self._save_models(best_epoch(progress.history) is metrics)
                click.echo(summary(metrics))
        progress.epoch_loss = progress.epoch_seconds = 0.0
        self._checkpoint()
        self._write_metrics()

    def _save_models(self, best: bool) -> None:
        with SAVED_EPOCH.writing(self._out / "last") as folder:
            self._task.save(folder)
            if best:
                with SAVED_EPOCH.writing(self._out / "best") as copy:
                    shutil.copytree(folder, copy, dirs_exist_ok=True)

    def _checkpoint(self) -> None:
        if self._group.rank == 0:
            save_checkpoint(self._out, self._progress, self._optimiser.state())

    def _write_metrics(self) -> None:
        if self._group.rank == 0:
            lines = (json.dumps(metrics) + "\n" for metrics in self._progress.history)
            write_text(self._out / METRICS, "".join(lines))


def best_epoch(history: list[dict[str, Any]]) -> dict[str, Any]:
    """The first epoch with the top dev score, or without a dev set the last."""
    score = next((name for name in _SCORES if history[-1].get(name) is not None), "epoch")
    return max(history, key=lambda metrics: metrics[score])


def summary(metrics: dict[str, Any]) -> str:
    line = f"epoch {metrics['epoch']}: train loss {metrics['train_loss']:.3f}"
    if metrics["dev_loss"] is None:
        return line
    return f"{line}, dev loss {metrics['dev_loss']:.3f}, {scores_line(metrics)}"


def scores_line(metrics: dict[str, Any]) -> str:
    scores = [f"{label} {metrics[name]:.2f}" for name, label in _SCORES.items() if name in metrics]
    scorer = ", plain scorer" if "rouge_l" in metrics else ""
    return f"{', '.join(scores)} ({metrics['count']} dev questions{scorer})"
