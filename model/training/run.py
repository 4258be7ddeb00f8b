"""A run: its folder, its device and its processes."""

import logging
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import paddle
from filelock import FileLock, Timeout

from dureader.console import notice
from dureader.cpu import default_threads, keep_freed_memory
from dureader.errors import InputError
from dureader.storage import write_text
from model.networks import network_class, network_settings
from model.networks.base import SpanNetwork
from model.networks.choosing import Chooser
from model.networks.encoder import EncoderNetwork
from model.networks.full_reader import FullReader
from model.networks.layers import seed_everything
from model.training.distributed import join, launched, neighbours, paddle_group
from model.training.folder import CONFIG, LOCK, check_folder, sweep
from model.training.loop import Task, Trainer
from model.training.parallel import Group, cpu_processes, local_group
from model.training.start import drop_orphaned_checkpoint, inherit
from model.training.tasks.choice import ChoiceTask
from model.training.tasks.encoder import EncoderTask
from model.training.tasks.full_reader import FullReaderTask
from model.training.tasks.span import SpanTask
from preprocess.config import Config, TrainSettings, load_config
from preprocess.folder import CHECKPOINT, with_word_classes

# A network is trained by the task of the first of these classes that it belongs to.
_TASKS: dict[type, Callable[[Config, Path], Task]] = {
    EncoderNetwork: EncoderTask,
    FullReader: FullReaderTask,
    Chooser: ChoiceTask,
    SpanNetwork: SpanTask,
}
_FEW_UPDATES = 30
# What may differ when a run is resumed. The data may have moved; its content is checked later.
_FREE_SETTINGS = {
    "data": {"train", "dev", "cache"},
    "train": {
        *("epochs", "device", "mixed_precision", "processes", "threads"),
        *("words_per_pass", "checkpoint_minutes"),
    },
}


def train(config: Config, out: Path, resume: bool = False) -> list[dict[str, Any]]:
    """Prepare if needed, train, and return each epoch's metrics: none on ranks other than 0."""
    _quieten()
    if paddle.version.major == "2":  # A build from source calls itself 0.0.0.
        raise InputError(
            f"Paddle {paddle.__version__} computes wrong gradients for these networks. "
            "Install Paddle 3; docs/train.md has the GPU build."
        )
    config = with_word_classes(resolved(config, out), out)
    gpu = _wants_gpu(config)
    group = join(gpu) if launched() else None
    if group and group.rank > 0:
        _follow(config, out, neighbours(group), group)
        return []
    check_folder(config, out, resume)  # Before the lock, which is a file too.
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / LOCK, blocking=False).acquire()
    except Timeout as error:
        raise InputError(f"Another process is training in {out}") from error
    with lock:
        _claim(config, out, resume)
        task = _open_task(config, out, neighbours(group) if group else 1)
        for line in task.notes:
            notice(line)
        if isinstance(task, ChoiceTask) and not task.learns:
            write_text(out / CONFIG, config.to_yaml())
            task.score_untrained(out)
            return []
        _note_few_updates(config.train, len(task.sizes))
        if group:
            return _lead(task, config, out, group)
        return _lead_local(task, config, out, gpu)


def resolved(config: Config, out: Path | None = None) -> Config:
    """The config with all that a starting model fixes, and every default of its network."""
    config = inherit(config, out)
    settings = network_settings(config).model_dump(mode="json")
    name = config.model.get("name", "hierarchical")
    return config.model_copy(update={"model": {"name": name, **settings}})


def _note_few_updates(settings: TrainSettings, questions: int) -> None:
    size = settings.questions_per_update(questions)
    updates = settings.epochs * math.ceil(questions / size)
    if settings.init and updates < _FEW_UPDATES:
        notice(
            f"This run makes only {updates} updates ({questions} questions, {size} a batch, "
            f"{settings.epochs} epochs), so the model will hardly change. Add questions, raise "
            "train.epochs or lower train.batch_size."
        )


def _lead(task: Task, config: Config, out: Path, group: Group) -> list[dict[str, Any]]:
    trainer = Trainer(task, config.train, out, group)
    write_text(out / CONFIG, config.to_yaml())
    group.gather("The data is prepared.")
    return trainer.fit()


def _lead_local(task: Task, config: Config, out: Path, gpu: bool) -> list[dict[str, Any]]:
    settings = config.train
    size = _gpu_processes(config) if gpu else cpu_processes(settings, len(task.sizes))
    spread = default_threads() // size if settings.processes == "auto" else default_threads(size)
    # A new process would inherit the OMP_NUM_THREADS=1 that importing Paddle has set.
    threads = settings.threads or spread
    paddle.base.core.set_num_threads(threads)
    follow = partial(_follow, config.replace("train", threads=threads), out, size)
    weights = sum(int(p.size) for p in task.network.parameters() if p.trainable)
    on_gpus = gpu and size > 1
    with (
        paddle_group(size, gpu, follow) if on_gpus else local_group(size, weights, follow) as group
    ):
        return _lead(task, config, out, group)


def _follow(config: Config, out: Path, processes: int, group: Group) -> None:
    group.gather("Waiting for the data.")
    Trainer(_open_task(config, out, processes), config.train, out, group).fit()


def _open_task(config: Config, out: Path, processes: int) -> Task:
    _quieten()
    keep_freed_memory()
    paddle.base.core.set_num_threads(config.train.threads or default_threads(processes))
    paddle.set_device("gpu" if _wants_gpu(config) else "cpu")
    seed_everything(config.train.seed)
    kind = network_class(config)
    return next(task for base, task in _TASKS.items() if issubclass(kind, base))(config, out)


def _quieten() -> None:
    """Paddle lowers the level, and gensim and Hugging Face's client then chatter."""
    for name in (None, "bm25s"):
        logging.getLogger(name).setLevel(logging.WARNING)


def _gpu_processes(config: Config) -> int:
    """Several GPUs meet through a port, so they must be asked for."""
    return 1 if config.train.processes == "auto" else config.train.processes


def _wants_gpu(config: Config) -> bool:
    gpus = paddle.device.cuda.device_count() if paddle.is_compiled_with_cuda() else 0
    gpu = config.train.device == "gpu" or (config.train.device == "auto" and gpus > 0)
    if gpu and gpus < _gpu_processes(config):
        raise InputError(
            f"train.device is {config.train.device} and train.processes is "
            f"{config.train.processes}, but Paddle sees {gpus} GPUs. Set train.device=cpu, "
            "or see docs/train.md for the GPU build."
        )
    return gpu


def _claim(config: Config, out: Path, resume: bool) -> None:
    """Refuse to overwrite a run or to resume it with other settings; sweep up after a kill."""
    check_folder(config, out, resume)
    if (out / CHECKPOINT).exists():
        before = resolved(load_config(out / CONFIG), out).model_dump(mode="json")
        for section, values in config.model_dump(mode="json").items():
            for key, value in values.items():
                was = before[section].get(key)
                if value != was and key not in _FREE_SETTINGS.get(section, ()):
                    raise InputError(
                        f"{out} was started with {section}.{key}={was}, not {value}. "
                        f"To resume it as it was, give --config {out / CONFIG}."
                    )
    drop_orphaned_checkpoint(config, out)
    sweep(out)
