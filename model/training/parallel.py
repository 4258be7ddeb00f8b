"""Data-parallel training on `paddle.distributed`: gloo on CPUs, NCCL on GPUs."""

import io
import json
import multiprocessing
import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr
from dataclasses import dataclass, replace
from multiprocessing.process import BaseProcess
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, distributed

from dureader.cpu import exit_with_parent
from dureader.errors import InputError

_PATIENCE_SECONDS = 3600


@dataclass(frozen=True)
class Group:
    """The processes of a run. Rank 0 alone writes files."""

    rank: int = 0
    size: int = 1
    workers: Sequence[BaseProcess] = ()
    """The other ranks, if this process started them."""

    def add_up_gradients(self, parameters: Sequence[Tensor]) -> None:
        """Give every process the sum of all their gradients, in one exchange."""
        if self.size == 1:
            return
        own = [paddle.zeros_like(p) if p.grad is None else p.grad for p in parameters]
        flat = paddle.concat([gradient.flatten() for gradient in own])
        distributed.all_reduce(flat)
        for parameter, part in zip(parameters, flat.split([p.size for p in own]), strict=True):
            parameter.grad = part.reshape(parameter.shape)

    def gather(self, value: Any) -> list[Any]:
        """Every process's value, by rank. They travel as JSON, so nothing is unpickled."""
        if self.size == 1:
            return [value]
        self._meet()
        data = np.frombuffer(json.dumps(value).encode(), np.uint8)
        longest = paddle.to_tensor([len(data)], "int64")
        distributed.all_reduce(longest, distributed.ReduceOp.MAX)
        padded = np.pad(data, (0, int(longest[0]) - len(data)), constant_values=ord(" "))
        received: list[Tensor] = []
        distributed.all_gather(received, paddle.to_tensor(padded))
        return [json.loads(tensor.numpy().tobytes()) for tensor in received]

    def _meet(self) -> None:
        """Wait for every process. gloo gives up after 30 s, which saving or scoring can exceed.

        The other ranks wait as long as rank 0 lives, since it may be preparing data for hours.
        """
        store, began = paddle.base.core.create_or_get_global_tcp_store(), time.monotonic()
        arrived = store.add("arrivals", 1)
        everyone = -(-arrived // self.size) * self.size
        while arrived < everyone:
            waited = time.monotonic() - began
            lost = any(worker.exitcode for worker in self.workers)
            if lost or (self.rank == 0 and waited > _PATIENCE_SECONDS):
                raise ChildProcessError("Another training process has stopped. Use --resume.")
            time.sleep(min(0.001 + waited / 100, 0.2))
            arrived = store.add("arrivals", 0)


def launched() -> bool:
    """Whether `paddle.distributed.launch` started this process as one of several."""
    return int(os.environ.get("PADDLE_TRAINERS_NUM", "1")) > 1


def join(gpu: bool) -> Group:
    os.environ["PADDLE_DISTRI_BACKEND"] = "nccl" if gpu else "gloo"
    with redirect_stderr(io.StringIO()):  # It lists the flags that Paddle itself has changed.
        distributed.init_parallel_env()
    return Group(distributed.get_rank(), distributed.get_world_size())


@contextmanager
def local_group(size: int, gpu: bool, work: Callable[[], None]) -> Iterator[Group]:
    """Become rank 0 of `size` processes on this machine. The others run `work`, which joins."""
    if size == 1:
        yield Group()
        return
    if distributed.is_initialized():
        raise InputError("Paddle can form only one group in a process. Train in a new process.")
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(size)]
        endpoints = [f"127.0.0.1:{one.getsockname()[1]}" for one in sockets]
    context = multiprocessing.get_context("spawn")
    workers = [
        context.Process(target=_worker, args=(rank, endpoints, work)) for rank in range(1, size)
    ]
    for worker in workers:
        worker.start()
    environment = dict(os.environ)
    try:
        _take_rank(0, endpoints)
        yield replace(join(gpu), workers=workers)
        for worker in workers:
            worker.join()
    finally:
        for worker in workers:
            worker.kill()
        # Or a later run in this process would take itself for a launched one.
        os.environ.clear()
        os.environ.update(environment)


def _worker(rank: int, endpoints: list[str], work: Callable[[], None]) -> None:
    exit_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, rank 0 ends the others.
    _take_rank(rank, endpoints)
    try:
        work()
    except InputError as error:
        sys.exit(f"Process {rank}: {error}")


def _take_rank(rank: int, endpoints: list[str]) -> None:
    loopback = socket.if_indextoname(1)
    os.environ.update(
        PADDLE_MASTER=endpoints[0],
        PADDLE_TRAINER_ID=str(rank),
        PADDLE_TRAINERS_NUM=str(len(endpoints)),
        PADDLE_CURRENT_ENDPOINT=endpoints[rank],
        PADDLE_TRAINER_ENDPOINTS=",".join(endpoints),
        FLAGS_selected_gpus=str(rank),
        GLOO_SOCKET_IFNAME=loopback,
    )
