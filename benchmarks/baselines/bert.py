"""BERT-base as a span reader in int8 ONNX, on ONNX Runtime's fused transformer operators.

The encoder has the published weights. The output layer is untrained, so only the time counts.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dureader.extractors.spans.runtime import onnx_graph
from dureader.storage import atomic_folder
from dureader.text.wordpiece import cut_pieces

NAME = "google-bert/bert-base-chinese"
WINDOW, OVERLAP = 384, 32
_LAYERS, _HEADS, _WIDTH = 12, 12, 768
_INPUTS = "ids", "segments", "mask"
_PARTS = "query", "key", "value"


def folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "dureader" / "benchmarks" / "bert-base-int8"


def build() -> None:
    """Download, convert and quantise the model into `folder`."""
    from huggingface_hub import hf_hub_download
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from safetensors.numpy import load_file

    graph = _graph(load_file(hf_hub_download(NAME, "model.safetensors")))
    folder().parent.mkdir(parents=True, exist_ok=True)
    with atomic_folder(folder()) as out:
        (out / "vocab.txt").write_bytes(Path(hf_hub_download(NAME, "vocab.txt")).read_bytes())
        quantize_dynamic(
            graph,
            out / "model.onnx",
            op_types_to_quantize=["MatMul", "Attention"],
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": graph.graph.output[0].type.tensor_type.elem_type},
        )


def _graph(weights: dict[str, np.ndarray]) -> Any:
    from onnx import TensorProto, helper, numpy_helper

    nodes, constants = [], []

    def node(kind: str, *inputs: str | np.ndarray, **attributes: float) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                constants.append(numpy_helper.from_array(value, f"weight{len(constants)}"))
            names.append(value if isinstance(value, str) else constants[-1].name)
        domain, output = "" if kind == "MatMul" else "com.microsoft", f"value{len(nodes)}"
        outputs = [output, "lengths"] if kind == "EmbedLayerNormalization" else [output]
        nodes.append(helper.make_node(kind, names, outputs, output, domain=domain, **attributes))
        return output

    def get(prefix: str, *names: str) -> list[np.ndarray]:
        return [weights[f"bert.{prefix}.{name}"].T for name in names]

    def residual(prefix: str, x: str, skip: str) -> str:
        matrix, bias = get(prefix, "dense.weight", "dense.bias")
        norm = get(prefix, "LayerNorm.gamma", "LayerNorm.beta")
        return node("SkipLayerNormalization", node("MatMul", x, matrix), skip, *norm, bias)

    tables = (f"{kind}_embeddings.weight" for kind in ("word", "position", "token_type"))
    embedding = [one.T for one in get("embeddings", *tables, "LayerNorm.gamma", "LayerNorm.beta")]
    x = node("EmbedLayerNormalization", "ids", "segments", *embedding, "mask")
    for layer in (f"encoder.layer.{n}" for n in range(_LAYERS)):
        parts = [get(f"{layer}.attention.self.{part}", "weight", "bias") for part in _PARTS]
        matrix, bias = (np.concatenate(one, axis=-1) for one in zip(*parts, strict=True))
        attended = node("Attention", x, matrix, bias, "lengths", num_heads=_HEADS)
        x = residual(f"{layer}.attention.output", attended, x)
        matrix, bias = get(f"{layer}.intermediate.dense", "weight", "bias")
        x = residual(f"{layer}.output", node("BiasGelu", node("MatMul", x, matrix), bias), x)
    logits = node("MatMul", x, np.random.default_rng(0).standard_normal((_WIDTH, 2), np.float32))
    inputs = [helper.make_tensor_value_info(one, TensorProto.INT32, ["n", "t"]) for one in _INPUTS]
    output = helper.make_tensor_value_info(logits, TensorProto.FLOAT, ["n", "t", 2])
    return helper.make_model(
        helper.make_graph(nodes, "bert", inputs, [output], constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
    )


class BertReader:
    """Reads every document in windows, one at a time, so that no padding is computed."""

    def __init__(self) -> None:
        self._graph = onnx_graph(folder() / "model.onnx")
        pieces = (folder() / "vocab.txt").read_text(encoding="utf-8").split("\n")
        self._pieces = tuple(pieces)
        self._ids = {piece: number for number, piece in enumerate(pieces)}
        self.tokens = 0

    def answer(self, question: str, texts: Sequence[str]) -> str:
        asked = [self._ids["[CLS]"], *self._encode(question)[1], self._ids["[SEP]"]]
        room = WINDOW - len(asked) - 1
        best = -np.inf, ""
        for text in texts:
            pieces, read = self._encode(text)
            for first in range(0, len(read) and max(len(read) - OVERLAP, 1), room - OVERLAP):
                ids = np.array([asked + read[first : first + room] + asked[-1:]], np.int32)
                segments = (np.arange(ids.size)[None] >= len(asked)).astype(np.int32)
                [logits] = self._graph({"ids": ids, "segments": segments, "mask": ids * 0 + 1})
                starts, ends = logits[0, len(asked) : -1].T
                start = int(starts.argmax())
                end = start + int(ends[start:].argmax())
                span = "".join(pieces[first + start : first + end + 1])
                best = max(best, (starts[start] + ends[end], span))
                self.tokens += ids.size
        return best[1]

    def _encode(self, text: str) -> tuple[list[str], list[int]]:
        cut = [pair for pair in cut_pieces(text.lower(), self._pieces) if not pair[0].isspace()]
        ids = [self._ids.get(tag + piece, self._ids["[UNK]"]) for piece, tag in cut]
        return [piece for piece, _ in cut], ids
