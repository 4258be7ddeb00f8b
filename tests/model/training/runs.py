"""Helpers for tests that train. As a script, it trains with a fault or a probe switched on."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from model.training.checkpoint import load_checkpoint
from preprocess.options import resolve_config
from tests.conftest import ROOT, TINY


def tiny_config(*settings):
    return resolve_config("hierarchical", None, [*TINY, *settings])


def weights(run):
    return load_file(run / "last" / "weights.safetensors")


def largest_difference(first, second):
    assert first.keys() == second.keys()
    return max(float(np.abs(first[name] - second[name]).max()) for name in first)


def assert_same_state(first, second):
    """Within rounding. Adam's step hides a gradient's scale, so its moments are compared too."""
    found, expected = load_checkpoint(first)[1], load_checkpoint(second)[1]
    assert found.keys() == expected.keys()
    gaps = {name: np.abs(found[name] - value).ravel() for name, value in expected.items()}
    moved = np.concatenate([gaps.pop(name) for name in expected if name.startswith("weight/")])
    # A step moves a weight by 1e-3. Where a gradient is all but zero, Adam magnifies its rounding
    # up to that size, in a few weights that depend on the CPU.
    assert np.quantile(moved, 0.999) <= 1e-5
    assert moved.max() <= 2e-3
    for name, gap in gaps.items():
        assert gap.max() <= 1e-3 * np.abs(expected[name]).max(), name


def learning_curve(run):
    """metrics.jsonl without its timings."""
    lines = (run / "metrics.jsonl").read_text(encoding="utf-8").splitlines()
    return [{k: v for k, v in json.loads(line).items() if "second" not in k} for line in lines]


def script(*arguments):
    """The command line and `subprocess` options that run this file."""
    return {
        "args": [sys.executable, __file__, *map(str, arguments)],
        "env": {**os.environ, "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"},
        "text": True,
    }


def _kill_before_rename(suffix, occurrence):
    """kill -9 this run when a file has been written for the nth time but is not yet in place."""
    main, rename, seen = os.getpid(), os.replace, []

    def replace(source, target):
        seen.extend([target] * str(target).endswith(suffix))
        if len(seen) == occurrence:
            os.truncate(source, os.path.getsize(source) // 2)  # noqa: PTH202
            os.kill(main, signal.SIGKILL)
            time.sleep(60)
        rename(source, target)

    os.replace = replace


def _watch_updates(out, kill_after):
    """Record each rank's weights after every update, and kill -9 rank 0 after one of them."""
    from model.training.optimiser import Optimiser

    update = Optimiser.update

    def watched(self, step, steps_per_epoch, group):
        update(self, step, steps_per_epoch, group)
        np.savez(f"{out}.rank{group.rank}.npz", **self.state())
        if step + 1 == kill_after and group.rank == 0:
            os.kill(os.getpid(), signal.SIGKILL)

    Optimiser.update = watched


def _lost(group):
    group.gather("early")
    time.sleep(1)  # Until rank 0 has read the reply.
    os.kill(os.getpid(), signal.SIGKILL)


def _be_late():
    from model.training.distributed import launched, paddle_group

    try:
        with paddle_group(2, False, _lost) as group:
            time.sleep(32)
            print(group.gather("late"))
            group.gather("alone")
    except ChildProcessError as error:
        print(error)
    print("launched:", launched())


# Ranks that rank 0 spawns load this file under the second name.
if __name__ in ("__main__", "__mp_main__") and sys.argv[1] != "late":
    fault, out, *settings = sys.argv[1:]
    kind, _, count = fault.partition(":")
    if kind == "update":
        _watch_updates(out, int(count))
    else:
        _kill_before_rename(kind, int(count))
    if __name__ == "__main__":
        from model.training.run import train

        train(tiny_config(*settings), Path(out), resume=True)
elif __name__ == "__main__":
    _be_late()
