"""Reads a Hugging Face BERT, given by name or folder: its shape and its weights."""

from collections.abc import Iterable

import numpy as np
from pydantic import PositiveFloat, PositiveInt, ValidationError
from safetensors import SafetensorError, safe_open

from dureader.errors import InputError
from dureader.extractors.spans.settings import Settings
from dureader.storage import read_json
from preprocess.vectors.characters import pretrained_file, word_pieces

_REQUIRED = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
_EMBEDDINGS = {
    "positions": "position_embeddings",
    "segments": "token_type_embeddings",
    "norm": "LayerNorm",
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


def read_architecture(model: str) -> Architecture:
    file = pretrained_file(model, "config.json")
    fields = read_json(file)
    if not isinstance(fields, dict):
        raise InputError(f"{file} is not a BERT's config")
    for key, wanted in _REQUIRED.items():
        if fields.get(key, wanted) != wanted:
            raise InputError(f"{file}: {key} is {fields[key]!r}; only {wanted!r} is supported")
    try:
        return Architecture(
            **{key: fields[key] for key in fields.keys() & Architecture.model_fields}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{file}: {problem['loc'][0]}: {problem['msg']}") from error


def read_weights(model: str, names: Iterable[str]) -> dict[str, np.ndarray]:
    """The weights that `BertEncoder` calls by these names."""
    file = pretrained_file(model, "model.safetensors")
    try:
        with safe_open(file, "numpy") as stored:
            keys = {_modern(key): key for key in stored.keys()}  # noqa: SIM118
            table = stored.get_tensor(keys["embeddings.word_embeddings.weight"])
            weights = _piece_tables(model, table)
            for name in set(names) - weights.keys():
                value = stored.get_tensor(keys[_their_name(name)])
                # PyTorch keeps a linear layer's matrix the other way round.
                weights[name] = value.T if name.startswith("blocks.") else value
    except KeyError as error:
        raise InputError(f"{file} has no weight {error}, so it is not a BERT") from error
    except (SafetensorError, TypeError) as error:
        raise InputError(f"{file} cannot be read: {error}") from error
    return {name: np.ascontiguousarray(value, np.float32) for name, value in weights.items()}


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
    return key.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


def _their_name(name: str) -> str:
    layer, kind = name.rsplit(".", 1)
    if layer in _EMBEDDINGS:
        return f"embeddings.{_EMBEDDINGS[layer]}.{kind}"
    _, number, part = layer.split(".", 2)
    return f"encoder.layer.{number}.{_BLOCK[part]}.{kind}"
