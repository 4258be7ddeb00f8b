"""Mends what paddle2onnx gets wrong about LSTMs, and readies its graph for quantising."""

import tempfile
from pathlib import Path

import onnx
import onnxruntime

_WEIGHTS, _LENGTHS = (1, 2), 4  # Positions among an ONNX LSTM's inputs.


def repair(model: onnx.ModelProto) -> onnx.ModelProto:
    _restore_lengths(model.graph)
    model = _fold_constants(model)
    _unshare_weights(model.graph)
    return model


def _restore_lengths(graph: onnx.GraphProto) -> None:
    """paddle2onnx drops `sequence_length`, so the backward direction would start in the padding.

    `layers.BiLSTM` casts the lengths to int32 just before each LSTM, and that node survives.
    """
    lengths = ""
    for node in graph.node:
        if node.op_type == "Cast" and node.attribute[0].i == onnx.TensorProto.INT32:
            lengths = node.output[0] if node.input[0].endswith("_lengths") else lengths
        elif node.op_type == "LSTM":
            node.input[_LENGTHS] = lengths


def _fold_constants(model: onnx.ModelProto) -> onnx.ModelProto:
    """The converter rearranges weights inside the graph, where the quantiser does not see them."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level = 3
    with tempfile.TemporaryDirectory() as scratch:
        options.optimized_model_filepath = str(Path(scratch, "folded.onnx"))
        onnxruntime.InferenceSession(
            model.SerializeToString(),
            options,
            ["CPUExecutionProvider"],
            # The quantiser handles MatMul better than the Gemm that this would make of it.
            disabled_optimizers=["MatMulAddFusion"],
        )
        return onnx.load(options.optimized_model_filepath)


def _unshare_weights(graph: onnx.GraphProto) -> None:
    """The quantiser transposes an LSTM's weights in place, once for each node that uses them."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    used = set()
    for number, node in enumerate(graph.node):
        for position in _WEIGHTS if node.op_type == "LSTM" else ():
            name = node.input[position]
            if name in used:
                copy = graph.initializer.add()
                copy.CopyFrom(tensors[name])
                copy.name = node.input[position] = f"{name}.{number}"
            used.add(name)
