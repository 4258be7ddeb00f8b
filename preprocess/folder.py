"""Checks that preparing data in a run's folder replaces no file of the user's and spoils no run."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from dureader import migrations
from dureader.data.predictions import SUBMISSION_FIELDS
from dureader.errors import InputError
from dureader.storage import check_lines_replaceable, check_replaceable, read_json
from preprocess.config import Config

CONFIG, CHECKPOINT, REPORT = "config.yaml", "checkpoint.safetensors", "report.json"
LABELS = {split: f"labels.{split}.jsonl" for split in ("train", "dev")}


def check_labels_replaceable(out: Path) -> None:
    check_replaceable(out / REPORT, "a report", lambda f: "label_rouge_l" in read_json(f)["train"])
    for name in LABELS.values():
        check_lines_replaceable(out / name, "a file of labels", _is_label)


def _is_label(line: str) -> bool:
    return list(json.loads(line)) == SUBMISSION_FIELDS


def saved_progress(out: Path) -> dict[str, Any]:
    """The run's `Progress` as a dict, read without the weights. Empty if there is no checkpoint."""
    if not (file := out / CHECKPOINT).exists():
        return {}
    try:
        with safe_open(file, "numpy") as opened:
            return dict(json.loads(opened.metadata()["progress"]))
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file} is damaged: {error}") from error


def check_same_data(out: Path, key: str) -> None:
    """Refuse to prepare other data in a run's folder than its checkpoint was trained on."""
    if saved_progress(out).get("data_key", key) != key:
        raise InputError(
            f"{out} was trained on other data, or on data prepared in another way. "
            "Give it the data that it had, or choose another --out."
        )


def with_word_classes(config: Config, out: Path) -> Config:
    """Switch `jieba` to `jieba+classes` if word classes are asked for and the network is new."""
    reading = config.reading
    if reading.segmenter != "jieba" or "word_class" not in reading.features or config.train.init:
        return config
    if (out / CHECKPOINT).exists() and migrations.began_without_word_classes(out / CONFIG):
        return config
    return config.replace("reading", segmenter="jieba+classes")
