"""Both faults here would kill the process, so each test runs its own."""

import os
import platform
import shutil
import subprocess
import sys
import tomllib

import pytest

from dureader.reading.saved import MEANING
from tests.conftest import ROOT

OVERWRITTEN = """
import sys
from pathlib import Path
from dureader.reading.encoder.model import Encoder

def read():
    rows = [("", [(text, 0)]) for text in ("食堂在东边。", "渡轮每天七点开船。")]
    return [one and one.start.tolist() for one in encoder.read("渡轮几点开", rows, 1)]

folder = Path(sys.argv[1])
encoder = Encoder.load(folder, sys.argv[2], 1)
before = read()
for file in folder.iterdir():
    file.write_bytes(b"")
assert read() == before
"""
OLD_PROCESSOR = """
import sys
from pathlib import Path
from dureader import Reader
from dureader.reading.encoder.model import Encoder

print(Reader.load(threads=1).answer("渡轮几点开", ["渡轮每天七点开船。"]).answers[0].text)
for precision in ("int8", "fp32"):
    encoder = Encoder.load(Path(sys.argv[1]), precision, 1)
    print(encoder.read("几点开门", [("", [("早上八点开门。", 0)])])[0].relevance)
print(sys.modules["onnxruntime"].__version__)
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_a_loaded_model_does_not_notice_that_its_files_are_overwritten(tmp_path, precision):
    run(sys.executable, "-c", OVERWRITTEN, shutil.copytree(MEANING, tmp_path / "m"), precision)


def test_the_oldest_runtime_answers_on_a_processor_without_vnni(tmp_path):
    if platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"):
        pytest.skip("needs qemu-user on x86-64")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    [oldest] = [one.split(">=")[1] for one in project["dependencies"] if "onnxruntime" in one]
    install = ["install", "--no-deps", "--target", tmp_path, f"onnxruntime=={oldest}"]
    if subprocess.run([sys.executable, "-m", "pip", *install], capture_output=True).returncode:
        pytest.skip(f"needs to download onnxruntime {oldest}")
    stored = ROOT / "tests" / "release" / "804bc49" / "from_meaning_export"
    answer, rounded, exact, version = run(
        *("qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", OLD_PROCESSOR, stored),
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
    )
    assert "七点" in answer and version.startswith(oldest)
    assert float(rounded) == pytest.approx(float(exact), abs=0.05)
