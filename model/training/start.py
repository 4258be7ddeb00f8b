"""`train.init`: starting from a saved model."""

from collections.abc import Sequence
from pathlib import Path

from dureader.errors import InputError
from dureader.reading.saved import ModelInfo, model_folder
from preprocess.config import DEFAULT_PRESET, Config, load_config
from preprocess.folder import CHECKPOINT, CONFIG

# An encoder's settings that only say how it trains, and the layers that can be added to it.
_TUNING, _ADDED = {"frozen_layers", "distil", "dropout", "tune_words"}, ("fragment", "summary")


def starting_model(config: Config) -> Path | None:
    return None if config.train.init is None else model_folder(config.train.init)


def inherit(config: Config) -> Config:
    """A saved model fixes its own network and reading, whatever the config says of them."""
    if (folder := starting_model(config)) is None:
        return config
    info = ModelInfo.load(folder)
    model = {"name": info.network["name"], **info.network["settings"]}
    if info.kind == "encoder":
        if config.is_set("model.name") and config.model["name"] != "encoder":
            raise InputError(
                f"train.init is an encoder, and this config is for {config.model['name']}, whose "
                "learning rate would ruin it. Give --config encoder, or no --config."
            )
        model |= {key: config.model[key] for key in config.model.keys() & _TUNING}
        model |= {key: True for key in _ADDED if config.model.get(key) is True}
    inherited = config.model_copy(update={"reading": info.reading, "model": model})
    asked, fixed = config.model_dump(), inherited.model_dump()
    for section in ("reading", "model"):
        for key, value in asked[section].items():
            origin = config.origin(f"{section}.{key}")
            if origin.startswith("--set") and value != fixed[section].get(key):
                raise InputError(f"{origin}: the model of train.init fixes {section}.{key}")
    return inherited


def default_config(out: Path, resume: bool, overrides: Sequence[str]) -> str:
    """The config of a run for which none is named: its own, or the preset that suits its start."""
    if resume and (out / CHECKPOINT).exists():
        return str(out / CONFIG)
    start = starting_model(load_config(DEFAULT_PRESET, overrides))
    if start is None:
        return DEFAULT_PRESET
    return "encoder" if ModelInfo.load(start).kind == "encoder" else "hierarchical"
