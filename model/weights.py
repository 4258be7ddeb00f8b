"""An encoder's file of weights: whole in a run, and a byte to a weight in an export."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from dureader.errors import InputError
from dureader.reading.saved import WEIGHTS

Weights = dict[str, np.ndarray]
SCALE = "/scale"
# Without VNNI, x86 adds two products of bytes in 16 bits, which hold 2 * 255 * 64 but no more.
_LARGEST_FACTOR, _LARGEST_BYTE = 64, 127


def rounded(weights: Weights) -> Weights:
    """The blocks' matrices as bytes with a scale for each output, and words with one for each."""
    stored = dict(weights)
    for name, value in weights.items():
        if name == "words.weight" or (name.startswith("blocks.") and value.ndim == 2):
            axis = int(name == "words.weight")
            largest = np.float32(_LARGEST_BYTE if axis else _LARGEST_FACTOR)
            scale = np.maximum(np.abs(value).max(axis, keepdims=True), 1e-12) / largest
            stored[name] = np.rint(value / scale).astype(np.int8)
            stored[name + SCALE] = scale if axis else scale[0]
    return stored


def read_weights(folder: Path) -> Weights:
    """As floats, however they are stored."""
    try:
        stored = load_file(folder / WEIGHTS)
    except FileNotFoundError as error:
        raise InputError(f"{folder / WEIGHTS} is missing") from error
    except SafetensorError as error:
        raise InputError(f"{folder / WEIGHTS} is damaged: {error}") from error
    return {
        name: value * stored[name + SCALE] if name + SCALE in stored else value
        for name, value in stored.items()
        if not name.endswith(SCALE)
    }
