import os

import pytest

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
