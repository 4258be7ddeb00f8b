import shutil
import subprocess
import sys

import pytest

from dureader import Reader
from model.recipes.__main__ import SHIPPED
from model.recipes.step import Step
from model.recipes.steps import STEPS


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.name)
def test_no_shipped_file_is_stale(step):
    assert step.stale(SHIPPED) == [], f"Run python -m model.recipes --only {step.name}"


def test_a_step_needs_only_the_files_of_earlier_steps():
    written = set()
    for step in STEPS:
        assert written >= set(step.needs) and not written & set(step.writes), step.name
        written |= set(step.writes)


def test_a_change_to_a_file_or_to_what_it_was_fitted_on_makes_it_stale(tmp_path, monkeypatch):
    monkeypatch.setattr("model.recipes.step.DATA", tmp_path)
    (tmp_path / "asked").mkdir()
    names = ["head", "network", "asked/one"]
    for name in names:
        (tmp_path / name).write_text("old")
    step = Step("head", print, writes=("head",), needs=("network",), own_data=("asked",))
    assert step.stale(tmp_path) == ["head"]
    for name, stale in zip(names, ["head", "network", "model/recipes/data/asked"], strict=True):
        step.record(tmp_path)
        assert step.stale(tmp_path) == []
        (tmp_path / name).write_text("new")
        assert step.stale(tmp_path) == [stale]


def test_the_whole_recipe_runs_at_a_tiny_size_and_only_once(shared, tmp_path):
    def run():
        options = ["--data", shared / "data", "--out", tmp_path, "--tiny"]
        command = [sys.executable, "-m", "model.recipes", *options]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr

    assert run().count(": building") == len(STEPS)
    models = tmp_path / "tiny" / "models"
    for step in STEPS:
        assert step.stale(models) == []
        built, shipped = (
            [(f / name).read_bytes() for name in step.writes] for f in (models, SHIPPED)
        )
        assert built != shipped
    reader = Reader.load(models / "meaning")
    assert 0 <= reader.answer("渡轮几点开", ["渡轮每天七点开船。"]).no_answer <= 1
    shutil.rmtree(tmp_path / "tiny" / "work")
    assert run().count(": up to date") == len(STEPS)
