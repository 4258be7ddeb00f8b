"""The config of a run: its schema, presets and `--set` overrides."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    ValidationError,
)

from dureader import migrations
from dureader.errors import InputError
from dureader.extractors.spans.settings import ReadingSettings, Settings

DEFAULT_PRESET = "dureader"

Files = Annotated[list[Path], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
Section = TypeVar("Section", bound=BaseModel)


class DataSettings(Settings):
    train: Files = Field(default_factory=list)
    dev: Files = Field(default_factory=list)
    cache: Path | None = None
    """A folder that several runs share. By default each run keeps its own."""


class LabelSettings(Settings):
    locator: Literal["rouge", "paper"] = "rouge"
    min_rouge_l: Fraction = 0.3
    """A located span that scores less against its reference is no label."""
    max_gap: NonNegativeInt = 5
    """The paper's locator merges matching runs at most this many words apart."""
    every_passage: bool = False
    """Locate each reference in every passage, and not only where it matches best."""


class VectorSettings(Settings):
    method: Literal["glove", "word2vec", "fasttext", "file", "random"] = "glove"
    file: Path | None = None
    size: PositiveInt = 200
    max_words: PositiveInt = 500_000
    min_count: PositiveInt = 2
    window: PositiveInt = 10
    epochs: PositiveInt = 15
    seed: NonNegativeInt = 0
    memory_mb: PositiveInt = 512
    """The most that GloVe's co-occurrence counts hold in memory."""
    gensim_threads: PositiveInt = 1
    """More than one is faster, but no longer repeats from a seed."""
    character_size: PositiveInt = 64
    characters_from: str | None = None
    """A BERT model, by Hugging Face name or folder, whose table seeds the character vectors."""
    elmo_size: NonNegativeInt = 0
    """Units in each direction of a language model whose layers the reader mixes; 0 is none."""
    elmo_updates: PositiveInt = 1000


class TrainSettings(Settings):
    epochs: PositiveInt = 7
    batch_size: PositiveInt | Literal["auto"] = 24
    learning_rate: PositiveFloat = 0.001
    schedule: Literal["halve", "linear"] = "halve"
    halve_every: PositiveInt = 1
    warm_up: NonNegativeInt = 0
    """Updates over which the learning rate rises, quadratically, to the schedule's."""
    direct_rate: PositiveFloat = 0.04
    """The learning rate of `model.direct`, which needs no warm-up."""
    l2: NonNegativeFloat = 0.001
    clip_norm: PositiveFloat | None = None
    average: Fraction = 0.0
    """The decay of a moving average of the weights, which is then what is scored and saved."""
    references: Literal["best", "all"] = "best"
    risk_weight: NonNegativeFloat = 0.0
    init: str | None = None
    """`meaning`, `fast`, a run or a model to start from. It fixes the network and the reading."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1
    device: Literal["auto", "cpu", "gpu"] = "auto"
    mixed_precision: bool = False
    processes: PositiveInt | Literal["auto"] = "auto"
    threads: PositiveInt | None = None
    words_per_pass: PositiveInt = 12_000
    """A batch with more words is run in several passes, whose gradients add up."""
    checkpoint_minutes: NonNegativeFloat = 10

    def questions_per_update(self, questions: int) -> int:
        """`auto` is 4 for a hundred questions, 12 for ten thousand and 24 for all of DuReader."""
        return 2 * math.ceil(questions**0.25 / 2) if self.batch_size == "auto" else self.batch_size


class Config(Settings):
    data: DataSettings = DataSettings()
    reading: ReadingSettings = ReadingSettings()
    labels: LabelSettings = LabelSettings()
    vectors: VectorSettings = VectorSettings()
    model: dict[str, Any] = Field(default_factory=lambda: {"name": "hierarchical"})
    """The network's name and settings, which the network itself validates."""
    train: TrainSettings = TrainSettings()
    _origins: dict[str, str] = PrivateAttr(default_factory=dict)

    def check(self, schema: type[Section], values: Any, section: str) -> Section:
        """Validate a section, such as `model`, by another schema. Errors give the file and line."""
        return _validate(schema, values, self._origins, (section,))

    def origin(self, key: str) -> str:
        """Where a key was set: a file and line, or a `--set`."""
        return self._origins.get(key, "The config")

    def is_set(self, key: str) -> bool:
        """Whether the file or a `--set` gave the key a value."""
        return key in self._origins

    def replace(self, section: str, **changes: Any) -> "Config":
        return self.model_copy(update={section: getattr(self, section).model_copy(update=changes)})

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(mode="json"), allow_unicode=True, sort_keys=False)


def presets() -> dict[str, Path]:
    """Each preset's file, by name. A wheel has them in this package, and a checkout in configs/."""
    package = Path(__file__).parent
    folder = package / "presets" if (package / "presets").is_dir() else package.parent / "configs"
    return {file.stem: file for file in sorted(folder.glob("*.yaml"))}


def load_config(source: str | Path, overrides: Sequence[str] = ()) -> Config:
    """Read a file or a preset, then apply `KEY=VALUE` overrides."""
    file = find_config(source)
    try:
        text = file.read_text(encoding="utf-8-sig")
        root = yaml.compose(text, yaml.SafeLoader)
        values = yaml.safe_load(text) or {}
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{file}, line {line}: not UTF-8 text. Save it as UTF-8.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{file}, line {line}: not valid YAML ({error.problem})") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:  # ValueError: a bad date.
        raise InputError(f"{file}: not valid YAML ({error})") from error
    if not isinstance(values, dict):
        raise InputError(f"{file}, line 1: expected sections such as 'train:'")
    origins = _lines(root, file)
    values = {name: {} if section is None else section for name, section in values.items()}
    values = migrations.run_config(values)
    for override in overrides:
        _apply(override, values, origins)
    config = _validate(Config, values, origins, ())
    config._origins.update(origins)
    return config


def find_config(source: str | Path) -> Path:
    if (source := Path(source)).is_file():
        return source
    # configs/NAME.yaml also means the preset, so the documented commands work outside a checkout.
    for name, file in presets().items():
        if source in (Path(name), Path("configs", file.name)):
            return file
    raise InputError(f"{source} is neither a file nor a preset ({', '.join(presets())})")


def _lines(node: yaml.Node | None, file: Path, prefix: str = "") -> dict[str, str]:
    origins = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else []:
        name, place = f"{prefix}{key.value}", f"{file}, line {key.start_mark.line + 1}"
        if name in origins:
            raise InputError(f"{place}: {name} is set twice")
        origins[name] = place
        if not prefix:
            origins |= _lines(value, file, f"{name}.")
    return origins


def _apply(override: str, values: dict[str, Any], origins: dict[str, str]) -> None:
    key, equals, text = override.partition("=")
    section, dot, name = key.strip().partition(".")
    if not equals or not dot or not isinstance(values.setdefault(section, {}), dict):
        raise InputError(f"--set {override}: expected SECTION.KEY=VALUE, as in train.epochs=3")
    try:
        values[section][name] = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"--set {override}: the value is not valid YAML") from error
    origins[key.strip()] = f"--set {override}"
    origins.setdefault(section, f"--set {override}")


def _validate(
    schema: type[Section], values: Any, origins: dict[str, str], prefix: tuple[str, ...]
) -> Section:
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in (*prefix, *problem["loc"])[:2])
        cause = f"{key} is {problem['input']!r}: {problem['msg']}"
        if problem["type"] == "extra_forbidden":
            cause = f"unknown key {key}"
        raise InputError(f"{origins.get(key, 'The config')}: {cause}") from error
