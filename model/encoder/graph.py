"""Writes the encoder for ONNX Runtime, in its fused operators, for one row at a time.

A graph holds no weight of the body. It points into weights.safetensors, so both precisions and
fine-tuning share that one file. ONNX Runtime folds what it derives from them as it loads.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from dureader.reading.encoder.graphs import SCREENS
from dureader.reading.encoder.tokens import SEGMENTS, Role
from dureader.reading.saved import ONNX_GRAPHS, WEIGHTS
from model.networks.bert_weights import Architecture
from model.networks.encoder import EncoderSettings
from model.networks.layers import MASKED
from model.weights import SCALE, Weights, read_weights

_TYPES = {"F32": TensorProto.FLOAT, "I8": TensorProto.INT8}
_FUSED = {"Attention", "QAttention", "Gelu", "DynamicQuantizeMatMul"}


def write_graph(folder: Path, settings: EncoderSettings, precision: str) -> None:
    """And the screen's graph, if the network has one. int8 needs weights stored as bytes."""
    assert settings.architecture
    graph = _Graph(folder / WEIGHTS, settings.architecture, precision == "int8")
    x, screened = graph.embed(), []
    layers = sum(name.endswith("inner.weight") for name in graph.stored)
    for number in range(layers):
        if number == layers // 2:
            x = graph.op("Add", x, graph.weight("marks.weight", "segments"))
        x = graph.block(f"blocks.{number}", x)
        if number + 1 == settings.screen_layers:
            screened = [_screen(graph, x)]
            graph.save(folder / SCREENS[precision], {"screen": screened[0], "states": x})
    first = graph.op("Gather", x, graph.constant(0), axis=1)
    relevance = graph.linear("relevance", graph.op("Tanh", graph.linear("pool", first)))
    judged = graph.linear("judgement", graph.op("Tanh", graph.linear("judge", first)))
    fragment, summary = "fragment.bias" in graph.stored, "summary.map.weight" in graph.stored
    weights = read_weights(folder) if fragment or summary else {}
    tokens = graph.linear("output", _fragment(graph, weights, x) if fragment else x)
    if summary:
        tokens = graph.op("Add", tokens, _summary(graph, weights, x))
    row = graph.op("Concat", relevance, judged, *screened, axis=1)
    graph.save(folder / ONNX_GRAPHS[precision], {"tokens": tokens, "row": row, "states": x})


class _Graph:
    def __init__(self, file: Path, shape: Architecture, int8: bool) -> None:
        with file.open("rb") as stream:
            size = int.from_bytes(stream.read(8), "little")
            self.stored, self._data = json.loads(stream.read(size)), 8 + size
        self._shape, self._int8 = shape, int8
        self._nodes: list[NodeProto] = []
        self._tensors: dict[str, TensorProto] = {}
        self.length = self.op("Shape", "ids", start=1)
        self.places = self.op(
            "Range", self.constant(0), self.op("Squeeze", self.length), self.constant(1)
        )

    def op(self, kind: str, *inputs: str, outputs: int = 1, **attributes: Any) -> Any:
        names = [f"{kind}{len(self._nodes)}.{i}" for i in range(outputs)]
        domain = "com.microsoft" if kind in _FUSED else None
        self._nodes.append(helper.make_node(kind, inputs, names, domain=domain, **attributes))
        return names if outputs > 1 else names[0]

    def constant(self, value: Any) -> str:
        name = f"constant{len(self._tensors)}"
        self._tensors[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def raw(self, name: str) -> str:
        """A weight as it is stored."""
        entry = self.stored[name]
        start, end = entry["data_offsets"]
        tensor = TensorProto(name=name, data_type=_TYPES[entry["dtype"]], dims=entry["shape"])
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": WEIGHTS, "offset": self._data + start, "length": end - start}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._tensors[name] = tensor
        return name

    def weight(self, name: str, rows: str | None = None) -> str:
        """A weight, or some of its rows, as floats."""

        def part(key: str) -> str:
            return self.op("Gather", self.raw(key), rows) if rows else self.raw(key)

        if name + SCALE not in self.stored:
            return part(name)
        return self.op("Mul", self.op("Cast", part(name), to=TensorProto.FLOAT), part(name + SCALE))

    def linear(self, name: str, x: str, biased: bool = True) -> str:
        matrix, bias = f"{name}.weight", [self.raw(f"{name}.bias")] if biased else []
        if self._int8 and matrix + SCALE in self.stored:
            rounded = self.raw(matrix), self.raw(matrix + SCALE)
            return self.op("DynamicQuantizeMatMul", x, *rounded, "", *bias)
        product = self.op("MatMul", x, self.weight(matrix))
        return self.op("Add", product, *bias) if bias else product

    def embed(self) -> str:
        placed = self.op(
            "Add", self.weight("words.weight", "ids"), self.weight("positions.weight", self.places)
        )
        return self._norm("norm", placed, self.weight("segments.weight", "segments"))

    def block(self, name: str, x: str) -> str:
        y = self.linear(f"{name}.attention.output", self._attention(f"{name}.attention", x))
        x = self._norm(f"{name}.attention_norm", y, x)
        y = self.op("Gelu", self.linear(f"{name}.inner", x))
        return self._norm(f"{name}.norm", self.linear(f"{name}.outer", y), x)

    def _attention(self, name: str, x: str) -> str:
        names = [f"{name}.{part}.weight" for part in ("query", "key", "value")]
        query, value = self.raw(f"{name}.query.bias"), self.raw(f"{name}.value.bias")
        bias = self.op("Concat", query, self.op("Sub", query, query), value, axis=0)
        heads = self._shape.num_attention_heads
        if not self._int8:
            matrix = self.op("Concat", *map(self.weight, names), axis=1)
            return self.op("Attention", x, matrix, bias, num_heads=heads)
        matrix = self.op("Concat", *map(self.raw, names), axis=1)
        scales = self.op("Concat", *(self.raw(one + SCALE) for one in names), axis=0)
        x, scale, zero = self.op("DynamicQuantizeLinear", x, outputs=3)
        return self.op("QAttention", x, matrix, bias, scale, scales, "", zero, num_heads=heads)

    def _norm(self, name: str, x: str, skip: str) -> str:
        weights, epsilon = (
            map(self.raw, (f"{name}.weight", f"{name}.bias")),
            self._shape.layer_norm_eps,
        )
        return self.op("LayerNormalization", self.op("Add", x, skip), *weights, epsilon=epsilon)

    def save(self, file: Path, outputs: dict[str, str]) -> None:
        """The graph as far as it has been built."""
        named = [helper.make_node("Identity", [old], [new]) for new, old in outputs.items()]
        describe = helper.make_tensor_value_info
        graph = helper.make_graph(
            self._nodes + named,
            "encoder",
            [describe(name, TensorProto.INT64, [1, "L"]) for name in ("ids", "segments")],
            [describe(name, TensorProto.FLOAT, None) for name in outputs],
            list(self._tensors.values()),
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        file.write_bytes(model.SerializeToString())


def _screen(graph: _Graph, x: str) -> str:
    """`encoder.Screen`."""
    op, constant = graph.op, graph.constant
    unit = op("LpNormalization", op("Sub", x, op("ReduceMean", x, axes=[1])), axis=2)
    is_question = np.arange(len(SEGMENTS)) % len(Role) == Role.QUESTION
    asked = op("Gather", constant(is_question[:, None]), "segments")  # [1, L, 1]
    across = op("Xor", asked, op("Transpose", asked, perm=[0, 2, 1]))
    cosines, masked = op("MatMul", unit, op("Transpose", unit, perm=[0, 2, 1])), np.float32(MASKED)
    matches = op("ReduceMax", op("Where", across, cosines, constant(masked)), axes=[2])
    parts = graph.linear("screen.states", x), graph.linear("screen.match", matches)
    hidden = op("Tanh", op("Sum", *parts, graph.weight("screen.segments.weight", "segments")))
    values, weights = op("Split", graph.linear("screen.output", hidden), outputs=2, axis=2)
    sides = (op("Where", side, weights, constant(masked)) for side in (asked, op("Not", asked)))
    shares = op("Add", *(op("Softmax", side, axis=1) for side in sides))
    return op("ReduceSum", op("Mul", shares, values), constant([1]), keepdims=0)


def _fragment(graph: _Graph, weights: Weights, x: str) -> str:
    """`hierarchical.Fragment`, whose products are a convolution and its transpose."""
    op, constant, width = graph.op, graph.constant, len(weights["fragment.bias"])
    down = np.concatenate([weights[f"fragment.from_{side}.weight"] for side in ("left", "right")])
    up = np.concatenate([weights[f"fragment.to_{side}.weight"] for side in ("left", "right")], 1)

    def turned(y: str) -> str:
        return op("Transpose", y, perm=[0, 2, 1])

    kernel, bias = constant(down.reshape(4, width, width).T), graph.raw("fragment.from_left.bias")
    y = turned(op("Conv", turned(x), kernel, bias, strides=[2], pads=[0, 1]))
    gate = op("Sigmoid", graph.linear("fragment.highways.0.gate", y))
    change = op("Sub", op("Relu", graph.linear("fragment.highways.0.transform", y)), y)
    y = turned(op("Add", y, op("Mul", gate, change)))
    kernel = constant(up.reshape(width, 4, width).transpose(0, 2, 1))
    y = turned(op("ConvTranspose", y, kernel, graph.raw("fragment.bias"), strides=[2]))
    return op("Add", op("Gather", y, graph.places, axis=1), x)


def _summary(graph: _Graph, weights: Weights, x: str) -> str:
    """`hierarchical.Summary`, as what it adds to each token's three logits."""
    op, constant = graph.op, graph.constant

    def gates(kind: str) -> np.ndarray:
        """Paddle orders them input, forget, cell, output; ONNX input, output, forget, cell."""
        both = [weights[f"summary.lstm.stack.0.{kind}_l0{way}"] for way in ("", "_reverse")]
        parts = np.split(np.stack(both), 4, axis=1)
        return np.concatenate([parts[i] for i in (0, 3, 1, 2)], axis=1)

    matrices = gates("weight_ih"), gates("weight_hh")
    tensors = map(constant, (*matrices, np.concatenate([gates("bias_ih"), gates("bias_hh")], 1)))
    steps, size = op("Transpose", x, perm=[1, 0, 2]), matrices[1].shape[2]
    y = op("LSTM", steps, *tensors, direction="bidirectional", hidden_size=size)
    y = op("Reshape", y, constant([1, -1, 2 * size]))
    shares = op("Softmax", graph.linear("summary.pool.score", y, biased=False), axis=1)
    pooled = op("MatMul", op("Transpose", shares, perm=[0, 2, 1]), y)
    share = graph.linear("summary.output", graph.linear("summary.map", pooled, False), False)
    later = op("Cast", op("Sign", graph.places), to=TensorProto.FLOAT)
    share = op("Pad", share, constant([0, 0, 0, 0, 0, 1]))
    return op("Mul", share, op("Unsqueeze", later, constant([1])))
