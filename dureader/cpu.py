"""The CPU set-up that Paddle needs to run at full speed, and helpers for worker processes."""

import ctypes
import math
import multiprocessing
import os
import platform
import sys
import threading
import warnings
from contextlib import suppress
from pathlib import Path

_USER_THREADS = os.environ.get("OMP_NUM_THREADS", "")  # Importing Paddle sets it to 1.
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def cores() -> int:
    """The cores that this process may use, within its container's CPU quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, cpu_quota() or sys.maxsize)


def cpu_quota(root: Path = Path("/sys/fs/cgroup")) -> int | None:
    """A container's limit in cores, rounded up, under either version of cgroups."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # Without a limit the quota is "max", or -1.
            text = " ".join((root / name).read_text(encoding="ascii") for name in names)
            quota, period = map(int, text.split())
            return math.ceil(quota / period) if quota > 0 else None
    return None


def default_threads(processes: int = 1) -> int:
    """Threads for each of so many processes: `OMP_NUM_THREADS`, or an equal share of the cores."""
    return int(_USER_THREADS) if _USER_THREADS.isdigit() else max(1, cores() // processes)


def mkl_cpu_type(cpuinfo: str) -> str | None:
    """The `MKL_DEBUG_CPU_TYPE` for an AMD CPU, on which MKL otherwise runs 4 times slower."""
    facts = set(cpuinfo.split())
    if "AuthenticAMD" not in facts:
        return None
    if {"avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512cd"} <= facts:
        return "7"
    return "5" if {"avx2", "fma"} <= facts else None


def before_paddle() -> None:
    """Set the variables that Paddle reads on import, unless the user has set them."""
    cpuinfo = Path("/proc/cpuinfo")
    if cpuinfo.exists() and (kernels := mkl_cpu_type(cpuinfo.read_text(encoding="utf-8"))):
        os.environ.setdefault("MKL_DEBUG_CPU_TYPE", kernels)
    os.environ.setdefault("GLOG_minloglevel", "2")
    warnings.filterwarnings("ignore", message="No ccache found")


def keep_freed_memory() -> None:
    """Stop glibc from returning each large tensor to the system and faulting it in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def exit_with_parent() -> None:
    """In a worker process: do not outlive a parent that was killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
