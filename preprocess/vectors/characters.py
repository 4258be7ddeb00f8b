"""Character vectors taken from a BERT model's input table."""

from pathlib import Path

import numpy as np
from safetensors import safe_open

from dureader.errors import InputError
from dureader.text.clean import fold


def pretrained_file(model: str, name: str) -> Path:
    """A file of a model that is given as a folder or by its Hugging Face name."""
    if Path(model).is_dir():
        if not (Path(model) / name).is_file():
            raise InputError(f"{model} has no {name}")
        return Path(model) / name
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, name))
    except Exception as error:  # A dropped download raises whatever its transport does.
        raise InputError(
            f"{model} is not a folder, and fetching its {name} failed: {error}"
        ) from error


def word_pieces(model: str) -> list[str]:
    """The model's vocabulary, in the order of its table."""
    file = pretrained_file(model, "vocab.txt")
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error
    # Neither `splitlines` nor a bare `rstrip`: U+2028 is a piece.
    return [line.rstrip(" \t") for line in text.rstrip(" \t\n").split("\n")]


def pretrained_characters(model: str) -> dict[str, int]:
    """Each character that survives folding, with its row in the model's table."""
    return {t: row for row, t in enumerate(word_pieces(model)) if len(t) == 1 and fold(t) == t}


def character_vectors(model: str, characters: list[str], size: int) -> np.ndarray:
    """The characters' vectors, reduced to their `size` principal components."""
    rows = pretrained_characters(model)
    with safe_open(pretrained_file(model, "model.safetensors"), "numpy") as weights:
        name = next(key for key in weights.keys() if key.endswith("word_embeddings.weight"))  # noqa: SIM118
        table = weights.get_tensor(name)[[rows[c] for c in characters]].astype(np.float32)
    if size > min(table.shape):
        raise InputError(f"vectors.character_size is {size}, but {model} allows {min(table.shape)}")
    table -= table.mean(axis=0)
    _, _, components = np.linalg.svd(table, full_matrices=False)
    reduced = table @ components[:size].T
    return reduced / np.linalg.norm(reduced, axis=1, keepdims=True)
