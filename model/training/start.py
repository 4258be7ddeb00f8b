"""`train.init`: starting from a saved model."""

from collections.abc import Sequence
from pathlib import Path

from dureader.errors import InputError
from dureader.reading.saved import FAST, ModelInfo, model_folder
from preprocess.config import Config, find_config, load_config, presets
from preprocess.folder import CHECKPOINT, CONFIG

# An encoder's settings that only say how it trains, and the layers that can be added to it.
_TUNING, _ADDED = {"frozen_layers", "distil", "dropout", "tune_words"}, ("fragment", "summary")


def starting_model(config: Config) -> Path | None:
    """Stored runs and configs say `builtin` for the network that is now called `fast`."""
    init = config.train.init
    return None if init is None else FAST if init == "builtin" else model_folder(init)


def inherit(config: Config) -> Config:
    """A saved model fixes its own network and reading, whatever the config says of them."""
    if (folder := starting_model(config)) is None:
        return config
    info = ModelInfo.load(folder)
    model = {"name": info.network["name"], **info.network["settings"]}
    if info.kind == "encoder" == config.model.get("name"):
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


def preset_of_run(source: str | Path, out: Path, overrides: Sequence[str]) -> str | Path:
    """`dureader` is for training from scratch, and in the first release it meant `hierarchical`.

    It still does when fine-tuning, and when resuming a run of that release. An encoder would not
    survive its learning rate, and takes its own preset.
    """
    if find_config(source).resolve() != presets()["dureader"].resolve():
        return source
    config = load_config(source, overrides)
    if (start := starting_model(config)) and ModelInfo.load(start).kind == "encoder":
        return "encoder"
    now = config.train
    begun = load_config(out / CONFIG).train if (out / CHECKPOINT).exists() else now
    return "hierarchical" if now.init or (now.warm_up and not begun.warm_up) else source
