"""Groups on `paddle.distributed`: NCCL on GPUs, and gloo on the CPUs of several machines."""

import io
import json
import os
import socket
import struct
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from dataclasses import dataclass, replace
from multiprocessing.process import BaseProcess
from typing import Any

import numpy as np
import paddle
from paddle import Tensor, distributed

from dureader.errors import InputError
from model.training.parallel import STOPPED, Group, followers

_PATIENCE_SECONDS = 3600
_SIOCGIFADDR = 0x8915  # Linux's request for an interface's address.


@dataclass(frozen=True)
class PaddleGroup(Group):
    workers: Sequence[BaseProcess] = ()
    """The other ranks, if this process started them."""

    def add_up_gradients(self, parameters: Sequence[Tensor]) -> None:
        own = [paddle.zeros_like(p) if p.grad is None else p.grad for p in parameters]
        flat = paddle.concat([gradient.flatten() for gradient in own])
        distributed.all_reduce(flat)
        for parameter, part in zip(parameters, flat.split([p.size for p in own]), strict=True):
            parameter.grad = part.reshape(parameter.shape)

    def gather(self, value: Any) -> list[Any]:
        """Values travel as JSON, so nothing from the network is unpickled."""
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
                raise ChildProcessError(STOPPED)
            time.sleep(min(0.001 + waited / 100, 0.2))
            arrived = store.add("arrivals", 0)


def launched() -> bool:
    """Whether `paddle.distributed.launch` started this process as one of several."""
    return int(os.environ.get("PADDLE_TRAINERS_NUM", "1")) > 1


def neighbours(group: Group) -> int:
    """How many of a launched group's processes share this machine."""
    return int(os.environ.get("PADDLE_LOCAL_SIZE", group.size))


def join(gpu: bool) -> PaddleGroup:
    if not gpu:
        if not hasattr(paddle.base.core, "ProcessGroupGloo"):
            raise InputError(
                "This build of Paddle has no gloo, which its launcher needs on CPUs. Train "
                "without the launcher: one machine's cores are all used by default."
            )
        # gloo would bind the host name's address, which Debian and Ubuntu make 127.0.1.1.
        if "GLOO_SOCKET_IFNAME" not in os.environ and (master := os.environ.get("PADDLE_MASTER")):
            os.environ["GLOO_SOCKET_IFNAME"] = interface_towards(master)
    os.environ["PADDLE_DISTRI_BACKEND"] = "nccl" if gpu else "gloo"
    with redirect_stderr(io.StringIO()):  # It lists the flags that Paddle itself has changed.
        distributed.init_parallel_env()
    return PaddleGroup(distributed.get_rank(), distributed.get_world_size())


def interface_towards(endpoint: str) -> str:
    """The network interface by which this machine reaches HOST:PORT. Nothing is sent."""
    import fcntl  # Only Linux has gloo.

    host, _, port = endpoint.rpartition(":")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect((host, int(port)))
        own = socket.inet_aton(probe.getsockname()[0])
        for _, name in socket.if_nameindex():
            with suppress(OSError):  # It has no address.
                reply = fcntl.ioctl(probe, _SIOCGIFADDR, struct.pack("40s", name.encode()))
                if reply[20:24] == own:
                    return name
    raise InputError(f"Set GLOO_SOCKET_IFNAME to the network interface that reaches {host}")


@contextmanager
def paddle_group(size: int, gpu: bool, work: Callable[[Group], Any]) -> Iterator[Group]:
    """Become rank 0 of `size` processes on this machine. The others run `work`."""
    if distributed.is_initialized():
        raise InputError("Paddle can form only one group in a process. Train in a new process.")
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(size)]
        endpoints = [f"127.0.0.1:{one.getsockname()[1]}" for one in sockets]
    environment = dict(os.environ)
    with followers([(_work, rank, endpoints, gpu, work) for rank in range(1, size)]) as workers:
        try:
            _take_rank(0, endpoints)
            yield replace(join(gpu), workers=workers)
        finally:
            # Or a later run in this process would take itself for a launched one.
            os.environ.clear()
            os.environ.update(environment)


def _work(rank: int, endpoints: list[str], gpu: bool, work: Callable[[Group], Any]) -> None:
    _take_rank(rank, endpoints)
    work(join(gpu))


def _take_rank(rank: int, endpoints: list[str]) -> None:
    os.environ.update(
        PADDLE_MASTER=endpoints[0],
        PADDLE_TRAINER_ID=str(rank),
        PADDLE_TRAINERS_NUM=str(len(endpoints)),
        PADDLE_CURRENT_ENDPOINT=endpoints[rank],
        PADDLE_TRAINER_ENDPOINTS=",".join(endpoints),
        FLAGS_selected_gpus=str(rank),
    )
