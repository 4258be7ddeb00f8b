"""Everything that lets this release open what an earlier one stored.

The code that loads a model, an index or a run knows only the present format, and passes what it
reads through here. Nothing here writes: a stored folder changes only when it is built again.
`tests/release` holds data that each release stored.
"""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from dureader.documents import Document
from dureader.storage import manifest_of, read_json

# Indexes

_V1_ARRAYS = ("text", "cuts", "firsts", "terms", "spans", "passages", "weights")
_V1_INDEX_FILES = ["files.json", "sources.json", *(f"{name}.npy" for name in _V1_ARRAYS)]


def index_v1_documents(folder: Path) -> Iterator[Document]:
    """The documents of a version 1 index. It kept their text, and no structure or fields."""
    text, cuts, firsts = (np.load(folder / f"{name}.npy") for name in _V1_ARRAYS[:3])
    records, bounds = read_json(folder / "sources.json"), cuts[firsts].tolist()
    names: dict[int, str] = {}
    for name, entry in dict(read_json(folder / "files.json")).items():
        names |= dict.fromkeys(range(entry["first"], entry["first"] + entry["count"]), name)
    if bounds[-1] != len(text):
        raise ValueError("its files do not fit together")
    for number, (record, (start, end)) in enumerate(zip(records, pairwise(bounds), strict=True)):
        fields: dict[str, Any] = dict(record)
        yield Document(
            text[start:end].tobytes().decode("utf-32-le", "surrogatepass"),
            fields.get("title"),
            fields.get("id"),
            pages=tuple((at, page) for at, page in fields.get("pages", ())),
            name=names[number],
            scanned_pages=tuple(fields.get("scanned_pages", ())),
        )


def index_entry(entry: dict[str, Any]) -> dict[str, Any]:
    """A file's entry in files.json, with the keys that were added later.

    Version 1 did not record where a file lay, so its `path` is None, and it had no OCR, so any file
    may have unread `scans`. Neither release recorded who may read a file, so only the mode that the
    index already has protects it.
    """
    scans = {} if "path" in entry else {"scans": True}
    return {"path": None, "root": None, "mounted": False, "mode": 0o777} | scans | entry


# Models


def model_manifest(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a model.json.

    Version 1 has only span networks. It does not say how their inputs were made, so `features`
    and `segmenter` are None.
    """
    if fields["version"] == 1:
        unknown = dict.fromkeys(("positions", "features", "segmenter"))
        return {"ranker": False, "kind": "spans"} | unknown | fields
    return fields


def fitted_files(folder: Path, built_in: Path) -> tuple[Path | None, Path | None]:
    """The files of the scorer and of the ranker that the model in `folder` answers with.

    Before version 2 of confidence.json, a model that was fine-tuned from a built-in one held a copy
    of that one's heads, or in the first release only a ranker. The present scorer of `built_in`
    takes their place. A span network's ranker was tuned on the user's questions, and stays; an
    encoder's was a copy too.
    """
    scorer, ranker = folder / "confidence.json", folder / "ranker.safetensors"
    fields = manifest_of(folder / "model.json", "dureader model")
    own = ranker if fields.get("ranker") else None
    if scorer.exists() and manifest_of(scorer, "dureader confidence").get("version") != 1:
        return scorer, own
    if not (scorer.exists() or own):
        return None, None
    if own and fields.get("kind") == "encoder":
        # The ranker probes the network's states, so it suits only an encoder of the same width.
        present = manifest_of(built_in / "model.json", "dureader model")
        is_as_wide = _width(fields) == _width(present)
        own = built_in / ranker.name if is_as_wide else None
    return built_in / scorer.name, own


def _width(manifest: dict[str, Any]) -> int:
    return manifest["network"]["sizes"]["word_size"]


_V1_UNIT_FEATURES = (
    "item first_item stop semicolon asks colon bare cut_short question_word chatter furniture stamp"
    " lead_in closing announces action cause defines stance hedge speaker amount names continues"
    " heading size chinese digits commas opens_paragraph closes_paragraph paragraph_size"
    " opens_document closes_document near_top near_top_wide echoes_question echoes_title"
    " agreement_2 agreed_2 support_2 agreement_4 agreed_4 support_4 repeated relevance"
    " relative_relevance after_match little_prose_before items_before items_after network"
    " network_sure"
)


def ranker(
    arrays: dict[str, np.ndarray], metadata: dict[str, str]
) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """The contents of a ranker.safetensors.

    Version 1 did not name its features. Beside the weights that choose a run, it had two heads for
    its confidence, which is now the scorer's job.
    """
    if "features" in metadata:
        return arrays, metadata
    weights = {name[5:]: value for name, value in arrays.items() if name.startswith("runs/")}
    runs = [f"run {number}" for number in range(len(weights["run_mean"]))]
    return weights, {"features": json.dumps({"units": _V1_UNIT_FEATURES.split(), "runs": runs})}


def safe_precision(folder: Path, precision: str, options: Any) -> str:
    """The precision in which to run an encoder. It may change ONNX Runtime's session `options`.

    The int8 graph of a version 2 export multiplies weights of eight bits. Without VNNI, x86 adds
    pairs of such products in 16 bits, and the export's probe.onnx tells whether that overflows
    here. ONNX Runtime has an exact kernel, but before 1.30 it aborts on those graphs.
    """
    import onnxruntime

    if precision != "int8" or not (probe := folder / "probe.onnx").exists():
        return precision
    session = onnxruntime.InferenceSession(probe, options, ["CPUExecutionProvider"])
    if session.run(None, {"bytes": np.full((8, 64), 255, np.uint8)})[0].all():
        return precision
    if tuple(map(int, onnxruntime.__version__.split(".")[:2])) < (1, 30):
        return "fp32"
    options.add_session_config_entry("session.x64quantprecision", "1")
    return precision


# Runs


def run_config(values: dict[str, Any]) -> dict[str, Any]:
    """The sections of a config file. The model `fast` was called `builtin`."""
    train = values.get("train")
    if isinstance(train, dict) and train.get("init") == "builtin":
        return values | {"train": train | {"init": "fast"}}
    return values


def start_digest(progress: dict[str, Any], built_in: str | None) -> str | None:
    """The SHA-256 of the weights that a run began from, or None if that is unknown.

    Earlier checkpoints do not record it, but it is known if they began from a `built_in` model.
    """
    released = {
        "fast": "2090a8f083768dd5df8b0dc0d20885c9942e4c210c7bb275f194eebe9ec46bcc",
        "meaning": "ff16dd3751123d1595bef4fcb42a5130ff2eb730d54d76fab3ee01366f26c638",
    }
    return progress.get("start_digest") or released.get(built_in or "")


def began_without_word_classes(config: Path) -> bool:
    """Whether the run with this config.yaml must go on with zeros as its `word_class` feature.

    Under the segmenter `jieba`, the first release left that feature empty. Later runs that ask for
    it store the segmenter `jieba+classes`.
    """
    values = yaml.safe_load(config.read_text(encoding="utf-8-sig"))
    return values.get("reading", {}).get("segmenter") == "jieba"


def is_log_without_heading(log: Path) -> bool:
    """The first release's train.log has no heading, and is known by the run beside it."""
    return any(log.with_name(name).exists() for name in (".lock", "config.yaml"))


# Folders of the first release, which have no .written.json. Each function lists the files in such
# a folder that the release wrote, so that they can be replaced and the user's own are not.


def unlisted_index(folder: Path) -> list[str]:
    """If its manifest is cut off, an index is still known by its arrays."""
    is_v1 = manifest_of(folder / "index.json", "dureader index").get("version") == 1
    if is_v1 or all((folder / name).is_file() for name in _V1_INDEX_FILES):
        return ["index.json", *_V1_INDEX_FILES]
    return []


def unlisted_epoch(folder: Path) -> list[str]:
    return _unlisted_model(folder, "graph.json", "graph.pdiparams", "choices.json")


def unlisted_export(folder: Path) -> list[str]:
    return _unlisted_model(folder, "model.onnx", "model.int8.onnx")


def unlisted_report(folder: Path) -> list[str]:
    manifest = manifest_of(folder / "tables.json", "dureader report")
    return ["tables.json", *manifest.get("files", [])] if manifest else []


def _unlisted_model(folder: Path, *graphs: str) -> list[str]:
    fields = manifest_of(folder / "model.json", "dureader model")
    if not fields or not any((folder / name).exists() for name in graphs):
        return []
    ranker = ["ranker.safetensors"] if fields.get("ranker") else []
    return ["model.json", "vocabulary.json", "weights.safetensors", *ranker, *graphs]
