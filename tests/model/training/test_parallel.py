"""Two real processes. Paddle's store listens on every interface, so it gets only loopback."""

import operator
import shutil
import signal
import socket
import subprocess
import sys

import numpy as np
import paddle
import psutil
import pytest

from dureader import InputError
from model.training.distributed import interface_towards, join, neighbours
from model.training.parallel import Group, local_group
from model.training.run import train
from tests.conftest import TINY
from tests.model.training.runs import (
    assert_same_state,
    largest_difference,
    learning_curve,
    script,
    tiny_config,
    weights,
)

ISOLATED = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
# Of the sample's 30 questions, the second batch gets one, so rank 1 has nothing to do in it.
UNEVEN = ["model.dropout=0", "train.batch_size=29", "train.checkpoint_minutes=0"]


@pytest.fixture(scope="module")
def isolated():
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("needs a network namespace: unshare -rn, and ip from iproute2")
    started = []

    def start_isolated(args, **options):
        started.append(start([*ISOLATED, *args], **options))
        return started[-1]

    yield start_isolated
    for process in started:
        process.terminate()
        process.wait()


def start(args, **options):
    return subprocess.Popen(args, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)


def finish(process, expected=0):
    said, _ = process.communicate(timeout=300)
    assert process.returncode == expected, said
    return said


@pytest.fixture(scope="module", autouse=True)
def late(request):
    """Sleeps past gloo's time limit, so it starts early and is collected by the last test."""
    if any(item.name.startswith("test_a_slow_rank") for item in request.session.items):
        return request.getfixturevalue("isolated")(**script("late"))
    return None


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """With a cache, so that the data is prepared once."""
    return [*UNEVEN, f"data.cache={tmp_path_factory.mktemp('cache')}"]


@pytest.fixture(scope="module")
def alone(uneven, tmp_path_factory):
    out = tmp_path_factory.mktemp("alone") / "run"
    train(tiny_config(*uneven), out)
    return out


@pytest.fixture(scope="module")
def pair(uneven, tmp_path_factory):
    out = tmp_path_factory.mktemp("pair") / "run"
    said = finish(start(**script("update:0", out, *uneven, "train.processes=2")))
    assert said.count("epoch 2: train loss") == 1
    return out


def test_both_ranks_end_with_the_same_weights_and_moments(pair):
    first, second = (dict(np.load(f"{pair}.rank{rank}.npz")) for rank in (0, 1))
    assert any(name.startswith("adam/") for name in first)
    assert largest_difference(first, second) == 0


def test_two_processes_make_the_update_of_one(pair, alone):
    assert_same_state(pair, alone)
    for two, one in zip(learning_curve(pair), learning_curve(alone), strict=True):
        assert two == pytest.approx(one, rel=1e-5)


def test_two_processes_resume_after_a_kill(uneven, pair, tmp_path):
    settings = [tmp_path / "run", *uneven, "train.processes=2"]
    finish(start(**script("update:2", *settings)), -signal.SIGKILL)
    # The first update after resuming is the one in which rank 1 has no share.
    finish(start(**script("update:0", *settings)))
    assert largest_difference(weights(tmp_path / "run"), weights(pair)) == 0
    assert learning_curve(tmp_path / "run") == learning_curve(pair)


def test_the_command_for_two_machines_gives_the_same_run(isolated, pair, tmp_path):
    """Two launchers, each with one process, meet in a network that has only loopback."""
    launch = [sys.executable, "-m", "paddle.distributed.launch", "--master=127.0.0.1:8090"]
    launch += ["--nnodes=2", "--nproc_per_node=1", "--host=127.0.0.1"]
    command = [sys.executable, "-m", "model.train", "--config=hierarchical", "--out=run"]
    settings = [f"--set={setting}" for setting in (*TINY, *UNEVEN)]
    twice = ["sh", "-c", '"$@" & "$@" && wait $!', "sh"]
    options = script() | {"args": [*twice, *launch, *command, *settings]}
    finish(isolated(**options, cwd=tmp_path))
    assert largest_difference(weights(tmp_path / "run"), weights(pair)) == 0


def test_processes_on_one_machine_use_no_network_and_a_dead_one_is_reported():
    before = psutil.Process().net_connections("inet")
    with local_group(2, 1, operator.methodcaller("gather", "follower")) as group:
        assert group.gather("leader") == ["leader", "follower"]
        assert psutil.Process().net_connections("inet") == before
        with pytest.raises(ChildProcessError, match="has stopped"):
            group.gather("alone")


def test_gloo_is_given_the_interface_that_reaches_the_master():
    with socket.create_server(("127.0.0.1", 0)) as master:
        found = interface_towards(f"127.0.0.1:{master.getsockname()[1]}")
    assert found == socket.if_indextoname(1)


def test_a_machines_cores_are_shared_among_its_own_processes_only(monkeypatch):
    monkeypatch.setenv("PADDLE_LOCAL_SIZE", "4")
    assert neighbours(Group(5, 8)) == 4


def test_the_launcher_is_refused_where_paddle_has_no_gloo(monkeypatch):
    monkeypatch.delattr(paddle.base.core, "ProcessGroupGloo")
    with pytest.raises(InputError, match="no gloo"):
        join(gpu=False)


def test_a_slow_rank_is_waited_for_and_a_dead_one_is_reported(late):
    assert finish(late).splitlines() == [
        "['late', 'early']",
        "Another training process has stopped. Use --resume.",
        "launched: False",
    ]
