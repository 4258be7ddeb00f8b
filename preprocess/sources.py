"""Decides which files a run trains and validates on."""

import re
from pathlib import Path

import dureader
from dureader.errors import InputError
from preprocess.config import Config

SAMPLE = Path(dureader.__file__).parent / "sample"
_NOT_DATA = re.compile(r"^\.|^labels\.|\.(md|ya?ml|log|partial|py|sh)$")


def with_data(config: Config, data: Path | None) -> Config:
    """Fill in `data.train` and `data.dev`: from `--data`, from the config, or from the sample."""
    train, dev = config.data.train, config.data.dev
    if data is not None:
        if not data.exists():
            raise InputError(f"--data {data}: no such file or folder")
        train = [data] if data.is_file() else _split(data, "train") or train
        if data.is_dir() and not config.origin("data.dev").startswith("--set"):
            dev = _split(data, "dev") or dev
        if not train:
            raise InputError(f"--data {data} holds neither trainset/ nor files named train*")
    elif not train:
        if dev:
            raise InputError("data.dev is set but data.train is not")
        train, dev = _split(SAMPLE, "train"), _split(SAMPLE, "dev")
    for file in (*train, *dev):
        if not file.is_file():
            raise InputError(f"{file}: no such data file")
    return config.replace(
        "data", train=[file.resolve() for file in train], dev=[file.resolve() for file in dev]
    )


def uses_sample(config: Config) -> bool:
    return all(file.is_relative_to(SAMPLE.resolve()) for file in config.data.train)


def _split(folder: Path, split: str) -> list[Path]:
    files = []
    for path in sorted(folder.iterdir()):
        name = path.name.lower()
        if name == f"{split}set" and path.is_dir():
            files += sorted(path.iterdir())
        elif name.startswith(split) or f".{split}." in name:
            files.append(path)
    return [file for file in files if file.is_file() and not _NOT_DATA.search(file.name.lower())]
