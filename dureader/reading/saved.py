"""The saved-model format: a folder of plain data, described by model.json."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from dureader import migrations
from dureader.console import notice
from dureader.errors import InputError
from dureader.extractors.spans.settings import ReadingSettings
from dureader.storage import OutputFolder, read_manifest, settled, write_manifest

FAST = Path(__file__).parent.parent / "models" / "fast"
MEANING = FAST.with_name("meaning")
BUILT_IN = {"fast": FAST, "meaning": MEANING}
MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"
RANKER = "ranker.safetensors"
CONFIDENCE = "confidence.json"
CHOICES = "choices.json"
PADDLE_GRAPH = "graph"
ONNX_GRAPHS = {"fp32": "model.onnx", "int8": "model.int8.onnx"}
_KIND, _VERSION = "dureader model", 3


@dataclass(frozen=True)
class ModelInfo:
    name: str
    reading: ReadingSettings
    network: dict[str, Any]
    """What `model` needs to build the network again. Answering does not look inside."""
    whole_questions: bool
    """Whether the network must see all of a question's passages in one call."""
    ranker: bool = False
    """Whether a ranker follows the network."""
    kind: Literal["spans", "encoder"] = "spans"
    """Which extractor runs it. An encoder has no use for `reading`."""
    positions: int | None = None
    """The most tokens that an encoder takes in one pass."""

    def save(self, folder: Path) -> None:
        fields = {**vars(self), "reading": self.reading.model_dump(), **self._inputs()}
        write_manifest(folder / MANIFEST, _KIND, _VERSION, fields)

    @classmethod
    def load(cls, folder: Path) -> "ModelInfo":
        fields = migrations.model_manifest(read_manifest(folder / MANIFEST, _KIND, _VERSION))
        try:
            reading = ReadingSettings(**fields["reading"])
            later = {key: fields[key] for key in ("ranker", "kind", "positions")}
            info = cls(
                fields["name"], reading, fields["network"], fields["whole_questions"], **later
            )
            if fields["features"] is not None:
                info._check(folder, fields["features"], fields["segmenter"])
        except (KeyError, TypeError, ValidationError) as error:
            raise InputError(f"{folder / MANIFEST} is damaged: {error}") from error
        return info

    def _inputs(self) -> dict[str, Any]:
        """The names of the network's features, and what cuts its text, in this installation."""
        if self.kind == "encoder":
            from dureader.reading.encoder.tokens import SEGMENTS

            return {"features": list(SEGMENTS), "segmenter": "tokenizer.json"}
        from dureader.extractors.spans.features import WIDTHS

        cutter = self.reading.segmenter.partition("+")[0]
        return {
            "features": [
                f"{name} {i}" for name in self.reading.features for i in range(WIDTHS[name])
            ],
            "segmenter": cutter if cutter == "wordpiece" else f"{cutter} {version(cutter)}",
        }

    def _check(self, folder: Path, features: list[str], segmenter: str) -> None:
        """Other features would feed the network nonsense. Other cuts only move a few answers."""
        ours = self._inputs()
        if features != ours["features"]:
            odd = ", ".join(sorted(set(features) ^ set(ours["features"]))) or "their order"
            raise InputError(
                f"{folder} was trained on other features than this release makes ({odd}). "
                "Use the release that trained it, or train it again."
            )
        if segmenter != ours["segmenter"]:
            notice(
                f"{folder} was trained with {segmenter}, and {ours['segmenter']} is installed. "
                "They cut some words differently, so some answers will differ."
            )


SAVED_EPOCH = OutputFolder("a run's model", migrations.unlisted_epoch)
EXPORT = OutputFolder("an export", migrations.unlisted_export)


def paddle_program(folder: Path) -> Path | None:
    """A model's static graph, if it has one. Paddle 3 writes .json and Paddle 2 .pdmodel."""
    files = (folder / f"{PADDLE_GRAPH}{suffix}" for suffix in (".json", ".pdmodel"))
    return next(filter(Path.is_file, files), None)


def model_folder(path: Path | str | None) -> Path:
    """The model that a path means: itself, a run's best epoch, or a built-in one.

    `fast` and `meaning` name the built-in ones, unless a model of the user's lies at that path.
    """
    if path is None:
        return MEANING
    for folder in (settled(Path(path)), settled(Path(path) / "best")):
        if (folder / CHOICES).is_file():
            raise InputError(
                f"{path} is a cloze or multiple-choice reader: it picks among candidates, and "
                f"cannot answer with a span. `dureader report {path}` gives its accuracy."
            )
        if (folder / MANIFEST).is_file():
            return folder
    if str(path) in BUILT_IN:
        return BUILT_IN[str(path)]
    if not Path(path).exists():
        raise InputError(f"{path}: no such model or run")
    raise InputError(f"{path} is neither a model nor a run that has finished an epoch")
