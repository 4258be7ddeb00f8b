"""Reads a Hugging Face BERT or XLM-R, given by name or folder: its shape and its weights."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt, ValidationError
from safetensors import SafetensorError, safe_open

from dureader.errors import InputError
from dureader.extractors.spans.settings import Settings
from dureader.storage import read_json
from preprocess.vectors.characters import pretrained_file, word_pieces

_ALLOWED = {
    "model_type": ("bert", "xlm-roberta"),
    "hidden_act": ("gelu",),
    "position_embedding_type": ("absolute",),
}
_BLOCK = {
    "attention.query": "attention.self.query",
    "attention.key": "attention.self.key",
    "attention.value": "attention.self.value",
    "attention.output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "inner": "intermediate.dense",
    "outer": "output.dense",
    "norm": "output.LayerNorm",
}


class Architecture(Settings):
    """The part of config.json that shapes the network."""

    hidden_size: PositiveInt
    intermediate_size: PositiveInt
    num_attention_heads: PositiveInt
    num_hidden_layers: PositiveInt
    max_position_embeddings: PositiveInt
    type_vocab_size: PositiveInt = 2
    layer_norm_eps: PositiveFloat = 1e-12
    model_type: str = "bert"

    @property
    def skipped(self) -> int:
        """XLM-R counts its positions from 2."""
        return 0 if self.model_type == "bert" else 2


def read_architecture(model: str) -> Architecture:
    file = pretrained_file(model, "config.json")
    fields = read_json(file)
    if not isinstance(fields, dict):
        raise InputError(f"{file} is not a BERT's config")
    for key, wanted in _ALLOWED.items():
        if fields.get(key, wanted[0]) not in wanted:
            allowed = " or ".join(map(repr, wanted))
            raise InputError(f"{file}: {key} is {fields[key]!r}; only {allowed} is supported")
    try:
        return Architecture(
            **{key: fields[key] for key in fields.keys() & Architecture.model_fields}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{file}: {problem['loc'][0]}: {problem['msg']}") from error


class Checkpoint:
    """A model's weights, which are read as they are asked for."""

    def __init__(self, model: str) -> None:
        self._model, self._file = model, weights_file(model)
        try:
            self._stored = safe_open(self._file, "numpy")
        except SafetensorError as error:
            raise InputError(f"{self._file} cannot be read: {error}") from error
        self._keys = {_modern(key): key for key in self._stored.keys()}  # noqa: SIM118

    def has(self, name: str) -> bool:
        return name in self._keys

    def tensor(self, name: str) -> np.ndarray:
        """By Transformers' name, without the model's prefix."""
        if not self.has(name):
            raise InputError(f"{self._file} has no weight {name!r}, so it is not a BERT")
        try:
            return self._stored.get_tensor(self._keys[name]).astype(np.float32, copy=False)
        except (SafetensorError, TypeError) as error:
            raise InputError(f"{self._file} cannot be read: {error}") from error

    def body(self, layers: int | None) -> dict[str, np.ndarray]:
        """The positions, their norm and the lowest blocks, by our names."""
        shape = read_architecture(self._model)
        weights = {
            "positions.weight": self.tensor("embeddings.position_embeddings.weight")[
                shape.skipped :
            ]
        }
        for kind in ("weight", "bias"):
            weights[f"norm.{kind}"] = self.tensor(f"embeddings.LayerNorm.{kind}")
            for number in range(layers or shape.num_hidden_layers):
                for ours, theirs in _BLOCK.items():
                    if (ours, kind) != ("attention.key", "bias"):
                        # PyTorch keeps a linear layer's matrix the other way round.
                        value = self.tensor(f"encoder.layer.{number}.{theirs}.{kind}").T
                        weights[f"blocks.{number}.{ours}.{kind}"] = np.ascontiguousarray(value)
        return weights


def weights_file(model: str) -> Path:
    try:
        return pretrained_file(model, "model.safetensors")
    except InputError as error:
        raise InputError(
            f"{error}\nIf it has only pytorch_model.bin, which is a pickle, convert it with "
            "Transformers: load the model and its tokenizer with from_pretrained, call "
            "save_pretrained(FOLDER) on both, and set model.pretrained=FOLDER."
        ) from error


def read_weights(model: str, layers: int | None) -> dict[str, np.ndarray]:
    """The weights of `BertEncoder`."""
    checkpoint = Checkpoint(model)
    return {
        **_piece_tables(model, checkpoint.tensor("embeddings.word_embeddings.weight")),
        **checkpoint.body(layers),
        "segments.weight": checkpoint.tensor("embeddings.token_type_embeddings.weight"),
    }


def fill(network: Any, weights: dict[str, np.ndarray], model: str) -> None:
    ours = dict(network.named_parameters())
    for name, value in weights.items():
        if list(value.shape) != list(ours[name].shape):
            raise InputError(
                f"{model}: the weights for {name} have the shape {list(value.shape)}, "
                f"but model.architecture implies {list(ours[name].shape)}"
            )
        ours[name].set_value(value)


def _piece_tables(model: str, table: np.ndarray) -> dict[str, np.ndarray]:
    """Our ids are the model's plus 2, after our own for padding and for an unknown word."""
    pieces = word_pieces(model)
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    if len(pieces) > len(table) or not set(special) <= set(pieces):
        raise InputError(
            f"{model}: vocab.txt must have {', '.join(special)} and at most {len(table)} lines"
        )
    padding, unknown, first, separator = map(pieces.index, special)
    return {
        "pieces.weight": table[[padding, unknown, *range(len(pieces))]],
        "markers.weight": table[[first, separator]],
    }


def _modern(key: str) -> str:
    key = key.removeprefix("bert.").removeprefix("roberta.")
    return key.replace(".gamma", ".weight").replace(".beta", ".bias")
