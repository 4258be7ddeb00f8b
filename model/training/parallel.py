"""Data-parallel training on `paddle.distributed`: gloo on CPUs, NCCL on GPUs."""

import json
import multiprocessing
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, distributed

from dureader.cpu import exit_with_parent


@dataclass(frozen=True)
class Group:
    """The processes of a run. Rank 0 alone writes files."""

    rank: int = 0
    size: int = 1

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
        data = np.frombuffer(json.dumps(value).encode(), np.uint8)
        longest = paddle.to_tensor([len(data)], "int64")
        distributed.all_reduce(longest, distributed.ReduceOp.MAX)
        padded = np.pad(data, (0, int(longest[0]) - len(data)), constant_values=ord(" "))
        received: list[Tensor] = []
        distributed.all_gather(received, paddle.to_tensor(padded))
        return [json.loads(tensor.numpy().tobytes()) for tensor in received]


def launched() -> bool:
    """Whether `paddle.distributed.launch` started this process as one of several."""
    return int(os.environ.get("PADDLE_TRAINERS_NUM", "1")) > 1


def join(gpu: bool) -> Group:
    os.environ["PADDLE_DISTRI_BACKEND"] = "nccl" if gpu else "gloo"
    distributed.init_parallel_env()
    return Group(distributed.get_rank(), distributed.get_world_size())


@contextmanager
def local_group(size: int, gpu: bool, work: Callable[[], None]) -> Iterator[Group]:
    """Become rank 0 of `size` processes on this machine. The others run `work`, which joins."""
    if size == 1:
        yield Group()
        return
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(size)]
        endpoints = [f"127.0.0.1:{one.getsockname()[1]}" for one in sockets]
    context = multiprocessing.get_context("spawn")
    workers = [
        context.Process(target=_worker, args=(rank, endpoints, work)) for rank in range(1, size)
    ]
    for worker in workers:
        worker.start()
    try:
        _take_rank(0, endpoints)
        yield join(gpu)
        for worker in workers:
            worker.join()
    finally:
        for worker in workers:
            worker.kill()


def _worker(rank: int, endpoints: list[str], work: Callable[[], None]) -> None:
    exit_with_parent()
    _take_rank(rank, endpoints)
    work()


def _take_rank(rank: int, endpoints: list[str]) -> None:
    loopback = socket.if_indextoname(1)
    os.environ.update(
        PADDLE_TRAINER_ID=str(rank),
        PADDLE_TRAINERS_NUM=str(len(endpoints)),
        PADDLE_CURRENT_ENDPOINT=endpoints[rank],
        PADDLE_TRAINER_ENDPOINTS=",".join(endpoints),
        FLAGS_selected_gpus=str(rank),
        GLOO_SOCKET_IFNAME=loopback,
    )
