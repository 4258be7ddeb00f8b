"""Opens an encoder's graph. Its ONNX graphs hold no weights: both read the one file of them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dureader.errors import InputError
from dureader.reading.saved import ONNX_GRAPHS

PROBE = "probe.onnx"
"""Multiplies the largest bytes, and says whether the sums came out right."""

Graph = Callable[[np.ndarray, np.ndarray], Sequence[np.ndarray]]
"""Maps one row's ids and segments, both [1, L], to its tokens' start, end and inside logits
[1, L, 3], its relevance, answerable and verdict logits [1, 6], and its last states [1, L, H]."""


def load_graph(folder: Path, precision: str) -> Graph:
    """It runs in its caller's thread, and many threads may call it at once."""
    import onnxruntime

    if precision not in ONNX_GRAPHS:
        raise InputError(f"precision is {precision!r}; use {' or '.join(ONNX_GRAPHS)}")
    if not (file := folder / ONNX_GRAPHS[precision]).is_file():
        raise InputError(f"{folder} has no {precision} graph. `dureader export` writes one.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    try:
        if precision == "int8" and _saturates(folder / PROBE, options):
            options.add_session_config_entry("session.x64quantprecision", "1")
        session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise InputError(f"{file}, or a file that it needs, is damaged: {error}") from error
    return lambda ids, segments: session.run(None, {"ids": ids, "segments": segments})


def _saturates(probe: Path, options: Any) -> bool:
    """Without VNNI, x86 adds pairs of byte products in 16 bits. The exact kernel is slower."""
    from onnxruntime import InferenceSession

    session = InferenceSession(probe, options, ["CPUExecutionProvider"])
    return not session.run(None, {"bytes": np.full((8, 64), 255, np.uint8)})[0].all()
