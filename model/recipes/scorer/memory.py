"""Keeps a network's readings on disk, so that a fit that was stopped does not read them again."""

import hashlib
import os
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dureader.reading.readings import Network, Reading, Row


@dataclass(frozen=True)
class Remembering:
    """`folder` is this program's own scratch space, and must go if the network changes."""

    network: Network
    folder: Path
    states: bool
    """Whether to keep them. They are most of the size, and only the ranker needs them."""

    def read(self, question: str, rows: Sequence[Row], keep: int | None) -> list[Reading | None]:
        key = hashlib.sha1(ascii((question, rows, keep, self.states)).encode()).hexdigest()
        if not (file := self.folder / key).exists():
            readings = [one and self._small(one) for one in self.network.read(question, rows, keep)]
            (scratch := file.with_suffix(f".{os.getpid()}")).write_bytes(pickle.dumps(readings))
            scratch.replace(file)
        return pickle.loads(file.read_bytes())

    def _small(self, reading: Reading) -> Reading:
        states = reading.states if self.states else None
        return replace(reading, states=None if states is None else states.astype(np.float16))
