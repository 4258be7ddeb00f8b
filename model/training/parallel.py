"""The processes of a run on one machine's CPUs. They share pipes and memory, and open no port."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from dureader.cpu import default_threads, exit_with_parent
from dureader.errors import InputError
from preprocess.config import TrainSettings

STOPPED = "Another training process has stopped. Use --resume."
# Each holds its own network and activations, so further cores become threads.
_MAX_AUTOMATIC_PROCESSES = 8


@dataclass(frozen=True)
class Group:
    """The processes of a run; this class is a group of one. Rank 0 alone writes files."""

    rank: int = 0
    size: int = 1

    def gather(self, value: Any) -> list[Any]:
        """Every process's value, by rank. It must be plain data, as JSON's is."""
        return [value]

    def add_up_gradients(self, parameters: Sequence[Tensor]) -> None:
        """Give every process the sum of all their gradients."""


@dataclass(frozen=True)
class LocalGroup(Group):
    pipes: Sequence[Any] = ()
    """Rank 0 has one to each other rank, and they have theirs to it."""
    memory: Any = None
    """A row of gradients for each rank, and one for their sum."""

    def gather(self, value: Any) -> list[Any]:
        try:
            if self.rank:
                self.pipes[0].send(value)
                return self.pipes[0].recv()
            values = [value, *(pipe.recv() for pipe in self.pipes)]
            for pipe in self.pipes:
                pipe.send(values)
        except (EOFError, ConnectionError) as error:
            raise ChildProcessError(STOPPED) from error
        return values

    def add_up_gradients(self, parameters: Sequence[Tensor]) -> None:
        *rows, total = np.frombuffer(self.memory, np.float32).reshape(self.size + 1, -1)
        bounds = np.cumsum([parameter.size for parameter in parameters])[:-1]
        for parameter, part in zip(parameters, np.split(rows[self.rank], bounds), strict=True):
            part[:] = 0 if parameter.grad is None else parameter.grad.numpy().ravel()
        self.gather("written")
        own, first, *others = (np.array_split(x, self.size)[self.rank] for x in (total, *rows))
        own[:] = first
        for other in others:
            own += other
        self.gather("summed")
        for parameter, part in zip(parameters, np.split(total, bounds), strict=True):
            parameter.grad = paddle.to_tensor(part.reshape(parameter.shape))


def cpu_processes(settings: TrainSettings, questions: int) -> int:
    """`auto` is one a core, because a second thread gains little where a second process doubles.

    Whoever sets the threads is rationing the cores, and gets one process.
    """
    if settings.processes != "auto":
        return settings.processes
    if settings.threads:
        return 1
    batch = min(settings.questions_per_update(questions), questions)
    most = min(default_threads(), batch, _MAX_AUTOMATIC_PROCESSES)
    # Any more would not shorten the longest share of a batch.
    return -(-batch // -(-batch // most))


@contextmanager
def local_group(size: int, weights: int, work: Callable[[Group], Any]) -> Iterator[Group]:
    """Become rank 0 of `size` processes that train `weights` numbers. The others run `work`."""
    if size == 1:
        yield Group()
        return
    context = multiprocessing.get_context("spawn")
    memory = context.RawArray("f", (size + 1) * weights)
    ours, theirs = zip(*(context.Pipe() for _ in range(1, size)), strict=True)
    groups = [LocalGroup(rank, size, [pipe], memory) for rank, pipe in enumerate(theirs, 1)]
    with followers([(work, group) for group in groups]):
        for pipe in theirs:
            pipe.close()  # So that a follower's death ends the pipe.
        yield LocalGroup(0, size, ours, memory)


@contextmanager
def followers(calls: Sequence[tuple[Any, ...]]) -> Iterator[Sequence[BaseProcess]]:
    """Make each call, a function and its arguments, in a process that ends with the block."""
    context = multiprocessing.get_context("spawn")
    workers = [context.Process(target=_follow, args=one) for one in enumerate(calls, 1)]
    try:
        for worker in workers:
            worker.start()
        yield workers
        for worker in workers:
            worker.join()
    finally:
        for worker in workers:
            if worker.is_alive():
                worker.kill()


def _follow(rank: int, call: tuple[Any, ...]) -> None:
    exit_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, rank 0 ends the others.
    try:
        call[0](*call[1:])
    except InputError as error:
        sys.exit(f"Process {rank}: {error}")
    except ChildProcessError:
        sys.exit(1)  # Rank 0 has gone, and has said why if it could.
