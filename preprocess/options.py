"""The options that preparation and training share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from dureader.console import notice
from preprocess.config import DEFAULT_PRESET, Config, load_config
from preprocess.sources import uses_sample, with_data


def config_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option(
            "--set",
            "overrides",
            multiple=True,
            metavar="KEY=VALUE",
            help="Change a setting, as in train.epochs=3. May be repeated.",
        ),
        click.option(
            "--data",
            type=click.Path(path_type=Path),
            help="A folder with trainset/ and devset/, or with train* and dev* files.",
        ),
        click.option(
            "--config",
            "source",
            help=f"A YAML file or a preset's name. Default: {DEFAULT_PRESET}; in training, a "
            "resumed run's own config, or the preset that suits train.init.",
        ),
    ):
        function = option(function)
    return function


def resolve_config(source: str | None, data: Path | None, overrides: Sequence[str]) -> Config:
    config = with_data(load_config(source or DEFAULT_PRESET, overrides), data)
    if uses_sample(config):
        notice("No data given: using the bundled, model-written sample.")
    return config
