"""The checkpoint: one file, replaced atomically, from which a run goes on exactly."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from dureader.errors import InputError
from dureader.storage import write_arrays
from preprocess.folder import CHECKPOINT

_VERSION = 1


@dataclass
class Progress:
    data_key: str
    step: int = 0
    """Updates made so far, over all epochs."""
    epoch_loss: float = 0.0
    epoch_seconds: float = 0.0
    history: list[dict[str, Any]] = field(default_factory=list)
    start_digest: str | None = None
    """The SHA-256 of the weights of `train.init` when the run began."""


def save_checkpoint(out: Path, progress: Progress, state: dict[str, np.ndarray]) -> None:
    metadata = {"version": str(_VERSION), "progress": json.dumps(asdict(progress))}
    write_arrays(out / CHECKPOINT, state, metadata)


def load_checkpoint(out: Path) -> tuple[Progress, dict[str, np.ndarray]] | None:
    file = out / CHECKPOINT
    if not file.exists():
        return None
    try:
        with safe_open(file, "numpy") as opened:
            metadata = opened.metadata()
        if int(metadata["version"]) > _VERSION:
            raise InputError(f"{file} was written by a newer release. Upgrade dureader.")
        return Progress(**json.loads(metadata["progress"])), load_file(file)
    except (SafetensorError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged: {error}") from error
