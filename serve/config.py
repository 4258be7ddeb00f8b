"""The file that `dureader serve --config` reads: collections, keys and what is kept."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from dureader.errors import InputError
from dureader.retrieval.where import parse_where

DEFAULT_COLLECTION = "default"
"""The name of the collection that the command line gives."""


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    return Path(os.path.normpath((info.context or Path()) / path.expanduser()))


def _matching(pattern: str, wanted: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.IGNORECASE):
            raise ValueError(f"{text!r} must be {wanted}")
        return text

    return AfterValidator(check)


def _narrowing(where: dict[str, Any]) -> dict[str, Any]:
    if not parse_where(where):
        raise ValueError("it is empty. Give a filter, or leave it out to open every document")
    return where


_Path = Annotated[Path, AfterValidator(_beside_file)]
_Name = Annotated[str, _matching(r"\w[\w.-]{0,63}", "a name of letters, digits, '.', '_' and '-'")]
_Url = Annotated[str, _matching(r"https?://\S*\{id\}\S*", "an http(s) address that holds {id}")]
_Origin = Annotated[
    str,
    _matching(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d+)?/?", "like https://wiki.example.com"),
    AfterValidator(lambda origin: origin.lower().rstrip("/")),
]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, validate_default=True)


class CollectionConfig(_Section):
    paths: list[_Path] = []
    index: _Path | None = None
    title: str | None = None
    url: _Url | None = None
    glossary: _Path | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> "CollectionConfig":
        if bool(self.paths) == bool(self.index):
            raise ValueError("give either 'paths' or 'index'")
        return self


class KeyConfig(_Section):
    env: str
    collections: list[str] = Field(min_length=1)
    # A `where:` or `keys:` whose lines were lost is null, and must not open everything.
    where: Annotated[dict[str, Any], AfterValidator(_narrowing)] = Field({}, validate_default=False)
    admin: bool = False

    @property
    def secret(self) -> str:
        return os.environ.get(self.env, "").strip()


class Config(_Section):
    state: _Path = Path("state")
    log: bool = False
    log_days: int = Field(90, ge=1, le=36_500)
    origins: list[_Origin] = []
    collections: dict[_Name, CollectionConfig] = Field(min_length=1)
    keys: list[KeyConfig] = Field([], min_length=1, validate_default=False)


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """PyYAML keeps the last of two equal keys, which could drop a `where`."""
        names = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in names[:position]:
                problem = f"{key.value} is set twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_config(file: Path) -> Config:
    """Read a config, with its paths made absolute. A mistake raises an error that names its key."""
    try:
        values = yaml.load(file.read_bytes(), _Loader)
        config = Config.model_validate(values or {}, context=file.absolute().parent)
        _check_keys(config)
        _check_paths(config)
    except ValidationError as error:
        # A misspelt key is also a missing one, and its own name says more.
        first = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
        key = "".join(steps).removesuffix(".[key]").lstrip(".") or "the whole file"
        reworded = {"extra_forbidden": "unknown key", "model_type": "must hold keys with values"}
        cause = reworded.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise InputError(f"{file}: {key}: {cause}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{file}, line {line}: not valid YAML ({error.problem})") from error
    except yaml.YAMLError as error:
        raise InputError(f"{file}: not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: {error}") from error
    return config


def _check_keys(config: Config) -> None:
    """No message quotes `env`, where someone may have written the key itself."""
    secrets = [key.secret for key in config.keys]
    for number, key in enumerate(config.keys):
        if not re.fullmatch("[!-~]+", key.secret):
            raise InputError(
                f"keys[{number}].env: the environment variable that it names must be set to the "
                "key, in ASCII without spaces"
            )
        if (first := secrets.index(key.secret)) < number:
            raise InputError(f"keys[{number}].env: its key is the same as that of keys[{first}]")
        if unknown := sorted(set(key.collections) - config.collections.keys()):
            raise InputError(f"keys[{number}].collections: there is no collection {unknown[0]!r}")


def _check_paths(config: Config) -> None:
    state = config.state.resolve()
    for name, collection in config.collections.items():
        for folder in map(Path.resolve, collection.paths):
            if state.is_relative_to(folder) and not any(
                part.startswith(".") for part in state.relative_to(folder).parts
            ):
                raise InputError(
                    f"state: {config.state} lies inside collections.{name}.paths, and would be "
                    "indexed. Choose another folder, or a hidden one such as .state"
                )
