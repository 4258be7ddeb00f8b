"""A run's folder: what training may replace there, and when a run may go on."""

import json
import shutil
from pathlib import Path

import yaml

from dureader.errors import InputError
from dureader.reading.saved import CHOICES, SAVED_EPOCH
from dureader.storage import check_lines_replaceable, check_replaceable, settled
from preprocess.config import Config
from preprocess.folder import CHECKPOINT, CONFIG, LABELS, REPORT, check_labels_replaceable

METRICS, LOG, LOCK = "metrics.jsonl", "train.log", ".lock"
_MODELS = ("best", "last")


def check_folder(config: Config, out: Path, resume: bool) -> None:
    """Refuse to overwrite a run, or a user's file that has the name of one of a run's."""
    for name in _MODELS:
        SAVED_EPOCH.check(out / name)
    models = [name for name in _MODELS if any(settled(out / name).glob("*"))]
    # A reader with nothing to learn leaves no checkpoint and no last epoch, only its picks.
    untrained = models == ["best"] and (out / "best" / CHOICES).exists()
    resumable = untrained or (out / CHECKPOINT).exists()
    if resumable and not resume:
        raise InputError(f"{out} already holds a run. Add --resume, or choose another --out.")
    if models and not resumable:
        raise InputError(
            f"{out} already holds a run, and has no checkpoint to resume it from. To train its "
            f"model further, give --set train.init={out} and another --out."
        )
    check_replaceable(out / CONFIG, "a run's config", lambda file: _is_a_runs(file, config))
    check_replaceable(out / LOCK, "a lock", lambda file: not file.read_bytes())
    check_lines_replaceable(
        out / METRICS, "a run's metrics", lambda line: "questions_per_second" in json.loads(line)
    )
    check_labels_replaceable(out)


def sweep(out: Path) -> None:
    """Remove what a killed run was in the middle of writing."""
    for name in (CONFIG, METRICS, CHECKPOINT, REPORT, *LABELS.values()):
        for scrap in out.glob(f".{name}.{'[0-9a-f]' * 8}.partial"):
            scrap.unlink()
    for name in _MODELS:
        shutil.rmtree(out / f".{name}.partial", ignore_errors=True)


def _is_a_runs(file: Path, config: Config) -> bool:
    """A copy of a run's config looks like one, so a run must also have begun beside it."""
    if file.with_name(CHECKPOINT).exists():
        return True
    text = file.read_text(encoding="utf-8")
    try:
        values = yaml.safe_load(text)
    except yaml.YAMLError:
        return False
    return text == config.to_yaml() or (
        text == yaml.safe_dump(values, allow_unicode=True, sort_keys=False)
        and {"data", "reading", "labels", "vectors", "model", "train"} <= set(values)
        and any(file.with_name(name).exists() for name in (METRICS, LOG, "best"))
    )
