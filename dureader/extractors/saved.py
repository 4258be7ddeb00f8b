"""The saved-model format: a folder of plain data, described by model.json."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dureader.errors import InputError
from dureader.extractors.spans.settings import ReadingSettings
from dureader.storage import read_manifest, settled, write_manifest

FAST = Path(__file__).parent.parent / "models" / "fast"
MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"
RANKER = "ranker.safetensors"
CHOICES = "choices.json"
PADDLE_GRAPH = "graph"
ONNX_GRAPHS = {"fp32": "model.onnx", "int8": "model.int8.onnx"}
_KIND, _VERSION = "dureader model", 1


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

    def save(self, folder: Path) -> None:
        fields = {**vars(self), "reading": self.reading.model_dump()}
        write_manifest(folder / MANIFEST, _KIND, _VERSION, fields)

    @classmethod
    def load(cls, folder: Path) -> "ModelInfo":
        fields = read_manifest(folder / MANIFEST, _KIND, _VERSION)
        try:
            reading = ReadingSettings(**fields["reading"])
            rest = fields["network"], fields["whole_questions"], fields.get("ranker", False)
            return cls(fields["name"], reading, *rest)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{folder / MANIFEST} is damaged: {error}") from error


def paddle_program(folder: Path) -> Path | None:
    """A model's static graph, if it has one. Paddle 3 writes .json and Paddle 2 .pdmodel."""
    files = (folder / f"{PADDLE_GRAPH}{suffix}" for suffix in (".json", ".pdmodel"))
    return next(filter(Path.is_file, files), None)


def model_folder(path: Path | str | None) -> Path:
    """The model that a path means: itself, a run's best epoch, or for None the built-in one."""
    if path is None:
        return FAST
    for folder in (settled(Path(path)), settled(Path(path) / "best")):
        if (folder / CHOICES).is_file():
            raise InputError(
                f"{path} is a cloze or multiple-choice reader: it picks among candidates, and "
                f"cannot answer with a span. `dureader report {path}` gives its accuracy."
            )
        if (folder / MANIFEST).is_file():
            return folder
    if not Path(path).exists():
        raise InputError(f"{path}: no such model or run")
    raise InputError(f"{path} is neither a model nor a run that has finished an epoch")
