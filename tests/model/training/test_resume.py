"""A run is killed with SIGKILL at each stage in turn, and must end as if it never was."""

import shutil
import signal
import subprocess
from types import SimpleNamespace

import paddle
import pytest
from click.testing import CliRunner
from filelock import FileLock
from safetensors.numpy import load, save

from dureader import InputError, Reader
from dureader.reading.saved import BUILT_IN
from model.training.checkpoint import load_checkpoint
from model.training.optimiser import Optimiser
from model.training.parallel import Group
from model.training.run import train
from preprocess.config import TrainSettings
from preprocess.pipeline import prepare
from preprocess.sources import SAMPLE
from preprocess.store import Store
from serve.cli import main
from tests.conftest import TINY, snapshot
from tests.model.training.runs import (
    largest_difference,
    learning_curve,
    script,
    tiny_config,
    weights,
)


def test_kills_at_every_stage_change_no_weight(tmp_path):
    # 60 questions make two shards and three updates an epoch.
    files = ", ".join(map(str, sorted((SAMPLE / "trainset").iterdir()) * 2))
    settings = [
        f"data.train=[{files}]",
        f"data.dev={SAMPLE / 'devset' / 'zhidao.dev.json'}",
        "train.average=0.9",
        "train.checkpoint_minutes=0",
    ]
    out = tmp_path / "killed"

    def kill(fault):
        done = subprocess.run(**script(fault, out, *settings), capture_output=True, timeout=300)
        assert done.returncode == -signal.SIGKILL, done.stderr
        saved = load_checkpoint(out)
        return saved and saved[0].step

    assert kill("000001.shard:1") is None
    assert list(out.glob("cache/*.shards/train/.000001.*.partial"))
    assert not (out / "report.json").exists()
    assert kill("update:3") == 2
    # The first epoch's models are saved, but the checkpoint that records it is cut in half.
    assert kill("checkpoint.safetensors:3") == 3
    assert list(out.glob(".checkpoint.*.partial"))
    assert Reader.load(out).answer("谁", ["我"]).answers

    train(tiny_config(*settings), out, resume=True)
    train(tiny_config(*settings), tmp_path / "unbroken")
    assert largest_difference(weights(out), weights(tmp_path / "unbroken")) == 0
    assert learning_curve(out) == learning_curve(tmp_path / "unbroken")
    assert not list(out.rglob("*.partial"))


def test_a_run_is_neither_overwritten_nor_resumed_as_another(tiny_run):
    before = weights(tiny_run)
    with pytest.raises(InputError, match="already holds a run"):
        train(tiny_config(), tiny_run)
    with pytest.raises(InputError, match=r"started with train\.seed=1, not 2"):
        train(tiny_config("train.seed=2"), tiny_run, resume=True)
    with FileLock(tiny_run / ".lock"), pytest.raises(InputError, match="Another process"):
        train(tiny_config(), tiny_run, resume=True)
    assert len(train(tiny_config(), tiny_run, resume=True)) == 2
    assert largest_difference(weights(tiny_run), before) == 0


def test_resuming_refuses_other_data_and_a_damaged_checkpoint(tiny_run, tmp_path):
    out = shutil.copytree(tiny_run, tmp_path / "copy")
    other = tiny_config(f"data.train={SAMPLE / 'devset' / 'zhidao.dev.json'}")
    before = snapshot(out)
    with pytest.raises(InputError, match="trained on other data"):
        train(other, out, resume=True)
    with pytest.raises(InputError, match="trained on other data"):
        prepare(other, out)
    assert snapshot(out) == before
    (out / "checkpoint.safetensors").write_bytes(b"half")
    with pytest.raises(InputError, match=r"checkpoint\.safetensors is damaged"):
        train(tiny_config(), out, resume=True)


@pytest.mark.parametrize("resume", [True, False])
def test_a_run_whose_checkpoint_is_gone_is_not_begun_again(tiny_run, tmp_path, resume):
    out = shutil.copytree(tiny_run, tmp_path / "copy")
    (out / "checkpoint.safetensors").unlink()
    before = snapshot(out)
    with pytest.raises(InputError, match=r"no checkpoint to resume it from.*train\.init"):
        train(tiny_config(), out, resume)
    assert snapshot(out) == before


def test_a_copy_of_a_runs_config_is_the_users(tiny_run, tmp_path):
    shutil.copy(tiny_run / "config.yaml", tmp_path)
    prepare(tiny_config(), tmp_path)
    with pytest.raises(InputError, match=r"config\.yaml is in the way"):
        train(tiny_config("train.epochs=1"), tmp_path)


@pytest.mark.parametrize("begun_without", [False, True])
def test_jieba_gives_word_classes_to_every_run_but_one_begun_without(
    tmp_path, monkeypatch, begun_without
):
    settings = ["reading.segmenter=jieba", "reading.features=[word_class]", "train.epochs=1"]
    config = tiny_config(*settings, f"data.train={SAMPLE / 'devset' / 'zhidao.dev.json'}")
    with monkeypatch.context() as patch:
        if begun_without:
            patch.setattr("model.training.run.with_word_classes", lambda config, out: config)
        train(config, tmp_path)
    train(config, tmp_path, resume=True)
    [cache] = tmp_path.glob("cache/*/train")
    assert Store(cache).example(0).passages[0].features.any() != begun_without
    assert Reader.load(tmp_path).answer("谁", ["我"]).answers


def test_a_run_resumes_under_its_own_config_unless_another_is_named(tiny_run, tmp_path):
    out = shutil.copytree(tiny_run, tmp_path / "copy")
    command = ["train", f"--out={out}", "--resume", *(f"--set={setting}" for setting in TINY)]
    done = CliRunner().invoke(main, command)
    assert done.exit_code == 0, done.output
    refused = CliRunner().invoke(main, [*command, "--config=dureader"])
    assert refused.exit_code == 1
    assert f"give --config {out / 'config.yaml'}" in refused.stderr
    assert (out / "config.yaml").read_bytes() == (tiny_run / "config.yaml").read_bytes()


@pytest.mark.parametrize("epochs_done", [0, 1])
@pytest.mark.parametrize("built_in", [True, False])
def test_a_changed_starting_model_is_never_mixed_with_a_checkpoint(
    tiny_run, tmp_path, monkeypatch, built_in, epochs_done
):
    start, out = shutil.copytree(tiny_run / "best", tmp_path / "start"), tmp_path / "run"
    if built_in:
        monkeypatch.setitem(BUILT_IN, "start", start)
    init = f"train.init={'start' if built_in else start}"
    train(tiny_config(init, "train.epochs=1"), out)
    before = weights(out)
    if not epochs_done:
        for name in ("best", "last"):
            shutil.rmtree(out / name)
    changed = {name: value + 1 for name, value in before.items()}
    (start / "weights.safetensors").write_bytes(save(changed))
    if not (built_in or epochs_done):
        unchanged = snapshot(out)
        with pytest.raises(InputError, match="has changed since"):
            train(tiny_config(init), out, resume=True)
        assert snapshot(out) == unchanged
    else:
        train(tiny_config(init), out, resume=True)
        assert largest_difference(weights(out), before if epochs_done else changed) < 0.1


def test_the_loss_scale_is_checkpointed(monkeypatch):
    def optimiser():
        made = Optimiser(paddle.nn.Linear(1, 1), TrainSettings())
        # Paddle turns a scaler off unless it is made on a GPU.
        tracer = SimpleNamespace(_expected_place=SimpleNamespace(is_gpu_place=lambda: True))
        monkeypatch.setattr("paddle.amp.grad_scaler._dygraph_tracer", lambda: tracer)
        made._scaler = paddle.amp.GradScaler()
        return made

    first, second = optimiser(), optimiser()
    first._scaler.set_init_loss_scaling(512)
    first.backward(sum(parameter.sum() for parameter in first._parameters.values()))
    first.update(0, 1, Group())
    second.restore(load(save(first.state())))
    restored = second._scaler.state_dict()
    assert (restored["scale"].tolist(), restored["incr_count"]) == ([512], 1)
