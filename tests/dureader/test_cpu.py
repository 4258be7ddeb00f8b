import os

import pytest

from dureader import cpu
from dureader.cpu import before_paddle, mkl_cpu_type

AVX512 = "avx2 fma avx512f avx512bw avx512dq avx512vl avx512cd"


@pytest.mark.parametrize(
    ("cpuinfo", "kernels"),
    [
        (f"AuthenticAMD {AVX512}", "7"),
        ("AuthenticAMD avx2 fma avx512f", "5"),
        ("AuthenticAMD avx", None),
        (f"GenuineIntel {AVX512}", None),
    ],
)
def test_kernels_are_forced_only_on_an_amd_that_has_them(cpuinfo, kernels):
    assert mkl_cpu_type(cpuinfo) == kernels


def test_the_users_own_choice_stands(monkeypatch):
    monkeypatch.setenv("MKL_DEBUG_CPU_TYPE", "0")
    before_paddle()
    assert os.environ["MKL_DEBUG_CPU_TYPE"] == "0"


@pytest.mark.parametrize(
    ("files", "quota"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "20000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        ({}, None),
    ],
)
def test_a_containers_quota_is_read(tmp_path, files, quota):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert cpu.cpu_quota(tmp_path) == quota


@pytest.mark.parametrize(("quota", "cores"), [(3, 3), (100, 64), (None, 64)])
def test_the_quota_limits_the_cores(monkeypatch, quota, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cpu, "cpu_quota", lambda: quota)
    assert cpu.cores() == cores
