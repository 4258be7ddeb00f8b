"""Names and locks the entries of a cache that several runs may share."""

import hashlib
import json
from pathlib import Path
from typing import Any

from filelock import FileLock


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold, to name a cache entry."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def turn_to_write(path: Path) -> FileLock:
    """A lock for a cache entry, so that one run makes it while those that share it wait."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path.with_name(f".{path.name}.lock"))
