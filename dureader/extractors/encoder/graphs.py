"""Opens an encoder's graph. Its ONNX graphs hold no weights: both read the one file of them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from dureader.errors import InputError
from dureader.extractors.saved import ONNX_GRAPHS


def load_graph(
    folder: Path, precision: str, threads: int
) -> tuple[Callable[[np.ndarray, np.ndarray], Sequence[np.ndarray]], int]:
    """The graph, and how many threads may each run it on rows of their own."""
    import onnxruntime

    if precision not in ONNX_GRAPHS:
        raise InputError(f"precision is {precision!r}; use {' or '.join(ONNX_GRAPHS)}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Without VNNI, x86 sums products of signed and unsigned bytes in a register that saturates.
    options.add_session_config_entry("session.x64quantprecision", "1")
    file = folder / ONNX_GRAPHS[precision]
    try:
        session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise InputError(f"{file} is damaged: {error}") from error
    return lambda ids, segments: session.run(None, {"ids": ids, "segments": segments}), threads
