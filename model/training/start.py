"""`train.init`: starting from a saved model.

A checkpoint holds only the weights that train. The frozen ones and the vocabulary come from the
starting model, which may have changed since: a new release brings new built-in models.
"""

from collections.abc import Sequence
from pathlib import Path

from dureader import migrations
from dureader.console import notice
from dureader.errors import InputError
from dureader.reading.saved import BUILT_IN, MANIFEST, WEIGHTS, ModelInfo, model_folder
from dureader.storage import settled, sha256_of
from preprocess.config import DEFAULT_PRESET, Config, load_config
from preprocess.folder import CHECKPOINT, CONFIG, saved_progress

# The settings of an encoder that a fine-tuning run may change, and the layers that it may add.
_TUNING, _ADDED = {"frozen_layers", "distil", "dropout", "tune_words"}, ("fragment", "summary")


def starting_model(config: Config, out: Path | None = None) -> Path | None:
    """The folder of `train.init`. If that has changed since the run in `out` began, `out/last`."""
    if (init := config.train.init) is None:
        return None
    if out and (settled(out / "last") / MANIFEST).exists() and _has_changed(init, out):
        return settled(out / "last")
    return model_folder(init)


def start_digest(init: str | Path | None) -> str | None:
    """What a checkpoint records of its starting model."""
    return None if init is None else sha256_of(model_folder(init) / WEIGHTS)


def drop_orphaned_checkpoint(config: Config, out: Path) -> None:
    """A checkpoint from the first epoch cannot go on if its starting model has changed."""
    init = config.train.init
    if init is None or not _has_changed(init, out):
        return
    if (start := starting_model(config, out)) == settled(out / "last"):
        notice(f"{init} has changed or gone since {out} began, so {start} stands in for it.")
    elif start in BUILT_IN.values():
        notice(f"This release has a new `{init}`, so the first epoch of {out} starts again.")
        (out / CHECKPOINT).unlink()
    else:
        raise InputError(
            f"{init} has changed since {out} began from it. Put it back, or choose another --out."
        )


def _has_changed(init: str | Path, out: Path) -> bool:
    if not (progress := saved_progress(out)):
        return False
    try:
        folder = model_folder(init)
    except InputError:
        return True
    built_in = folder.name if folder in BUILT_IN.values() else None
    return migrations.start_digest(progress, built_in) not in (None, start_digest(init))


def inherit(config: Config, out: Path | None = None) -> Config:
    """The config with the `reading` and `model` sections that its starting model fixes."""
    if (folder := starting_model(config, out)) is None:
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
    """What `--config` defaults to: a resumed run's own, or the preset that suits `train.init`."""
    if resume and (out / CHECKPOINT).exists():
        return str(out / CONFIG)
    start = starting_model(load_config(DEFAULT_PRESET, overrides))
    if start is None:
        return DEFAULT_PRESET
    name = ModelInfo.load(start).network["name"]
    return name if name in ("encoder", "full_reader") else "hierarchical"
