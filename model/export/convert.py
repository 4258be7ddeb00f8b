"""Exports a model to ONNX in fp32 and int8, and checks both against Paddle."""

import logging
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import paddle

from dureader.errors import InputError
from dureader.extractors.spans.inputs import Batch, Example, Row, Tokens, collate
from dureader.extractors.spans.runtime import onnx_graph
from dureader.extractors.spans.vocabulary import CHARACTER_SLOTS
from dureader.reading.saved import (
    EXPORT,
    ONNX_GRAPHS,
    PADDLE_GRAPH,
    ModelInfo,
    model_folder,
    paddle_program,
)
from model.encoder.saving import export_encoder
from model.export.repair import repair
from model.networks.base import Sizes
from model.saving import load_network, on_cpu

# fp32 is held to an absolute difference; int8 to a share of the logits' range.
FP32_TOLERANCE = 1e-4
INT8_TOLERANCE = 0.15


def export(run: Path, out: Path, *, int8: bool = True) -> dict[str, float]:
    """Write the model to `out`. Returns each precision's largest logit difference from Paddle."""
    source = model_folder(run)
    if ModelInfo.load(source).kind == "encoder":
        with EXPORT.writing(out) as folder, on_cpu():
            found = export_encoder(source, folder, ["fp32", "int8"] if int8 else ["fp32"])
            return {precision: _difference(precision, *pair) for precision, pair in found.items()}
    if paddle_program(source) is None:
        raise InputError(f"{source} has no Paddle graph; it is exported already")
    with EXPORT.writing(out) as folder:
        skipped = shutil.ignore_patterns(f"{PADDLE_GRAPH}.*", "export", ".*")
        shutil.copytree(source, folder, ignore=skipped, dirs_exist_ok=True)
        fp32 = folder / ONNX_GRAPHS["fp32"]
        _convert(source, fp32)
        onnx.save(repair(onnx.load(fp32)), fp32)
        if int8:
            _quantise(fp32, folder / ONNX_GRAPHS["int8"])
        return verify(folder)


@on_cpu()
def verify(folder: Path) -> dict[str, float]:
    """Compare the folder's graphs with its weights run in Paddle, on rows of unequal lengths."""
    network = load_network(folder)
    batch = probe_batch(network.sizes)
    with paddle.no_grad():
        expected = _real_logits([output.numpy() for output in network.run(batch)], batch)
    differences = {}
    for precision, name in ONNX_GRAPHS.items():
        if precision == "fp32" or (folder / name).exists():
            found = _real_logits(onnx_graph(folder / name)(batch), batch)
            differences[precision] = _difference(precision, found, expected)
    return differences


def _difference(precision: str, found: np.ndarray, expected: np.ndarray) -> float:
    """The largest between a graph's logits and Paddle's, if it is small enough."""
    limits = {"fp32": FP32_TOLERANCE, "int8": INT8_TOLERANCE * max(float(np.ptp(expected)), 1)}
    difference = float(np.abs(found - expected).max())
    if not difference <= limits[precision]:
        way_out = " The fp32 graph agrees; --no-int8 writes it alone." * (precision == "int8")
        raise InputError(
            f"The {precision} graph's logits differ from Paddle's by {difference:.2g}, over the "
            f"limit of {limits[precision]:.2g}. Nothing was exported.{way_out}"
        )
    return difference


def probe_batch(sizes: Sizes) -> Batch:
    """Two made-up questions whose passages run from one word up."""
    generator = np.random.default_rng(0)

    def tokens(length: int) -> Tokens:
        slots = CHARACTER_SLOTS if sizes.characters else 0
        return Tokens(
            generator.integers(1, sizes.words, length),
            generator.integers(max(sizes.characters, 1), size=(length, slots)),
            255 * (generator.random((length, sizes.features)) < 0.1),
        )

    examples = [
        Example(tokens(q), list(map(tokens, p))) for q, p in ((9, (61, 2, 1)), (3, (5, 24)))
    ]
    rows = [Row(e, p) for e, example in enumerate(examples) for p in range(len(example.passages))]
    return collate(examples, rows)


def _real_logits(outputs: Sequence[np.ndarray], batch: Batch) -> np.ndarray:
    real = np.arange(outputs[0].shape[1]) < batch["passage_lengths"][:, None]
    return np.concatenate([outputs[0][real], outputs[1][real]])


def _convert(source: Path, target: Path) -> None:
    """In a process of its own, because paddle2onnx aborts on an operator that it lacks."""
    # Its default optimiser would install packages as it runs.
    call = "import sys, paddle2onnx as p; p.export(*sys.argv[1:], 17, optimize_tool='None')"
    files = [paddle_program(source), source / f"{PADDLE_GRAPH}.pdiparams", target]
    done = subprocess.run([sys.executable, "-P", "-c", call, *map(str, files)], capture_output=True)
    if done.returncode or not target.is_file() or not target.stat().st_size:
        said = (done.stdout + done.stderr).decode(errors="replace")[-1500:]
        raise InputError(f"paddle2onnx could not convert {source}:\n{said}")


def _quantise(source: Path, target: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    logging.disable(logging.WARNING)  # It recommends a pre-processing step that `repair` replaces.
    try:
        quantize_dynamic(
            source,
            target,
            op_types_to_quantize=["MatMul", "LSTM"],
            per_channel=True,
            # Seven bits: without VNNI, x86 sums eight-bit products in a register that saturates.
            reduce_range=True,
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
    finally:
        logging.disable(logging.NOTSET)
