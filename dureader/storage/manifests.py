"""Manifests: the JSON files that give a stored model's or index's format and version."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from dureader.errors import InputError
from dureader.storage.atomic import write_json


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError) as error:
        raise InputError(f"{path} is missing") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}") from error


def write_manifest(path: Path, kind: str, version: int, fields: Mapping[str, Any]) -> None:
    write_json(path, {"format": kind, "version": version, **fields})


def read_manifest(path: Path, kind: str, version: int) -> dict[str, Any]:
    """Read the manifest of a stored `kind`, refusing formats newer than `version`."""
    if not path.is_file():
        raise InputError(f"{path.parent} holds no {kind}: {path.name} is missing")
    manifest = read_json(path)
    if not isinstance(manifest, dict) or manifest.get("format") != kind:
        raise InputError(f"{path} does not describe a {kind}")
    if manifest.get("version") not in range(1, version + 1):
        raise InputError(
            f"{path} has format version {manifest.get('version')}, and this release reads "
            f"up to {version}. Upgrade dureader."
        )
    return manifest


def manifest_of(path: Path, kind: str) -> dict[str, Any]:
    """Like `read_manifest`, but accepts any version, and returns {} where that would raise."""
    with suppress(InputError):
        if isinstance(manifest := read_json(path), dict) and manifest.get("format") == kind:
            return manifest
    return {}


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
