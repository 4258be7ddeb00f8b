import pytest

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
