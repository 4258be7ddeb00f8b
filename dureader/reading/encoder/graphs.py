"""Opens an encoder's ONNX graphs. They hold no weights: all of them read the one file of them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load

from dureader import migrations
from dureader.errors import InputError
from dureader.reading.saved import ONNX_GRAPHS, WEIGHTS

SCREENS = {"fp32": "screen.onnx", "int8": "screen.int8.onnx"}

Graph = Callable[[np.ndarray, np.ndarray], Sequence[np.ndarray]]
"""Maps one row's ids and segments, both [1, L], to arrays. Many threads may call it at once.

The whole network gives the tokens' start, end and inside logits [1, L, 3]; the row's logits of
relevance, answerable, the four verdicts and any screen [1, 6 or 7]; and its last states [1, L, H].
A screen gives its logit [1, 1], and the states that it judged [1, L, H].
"""


def load_graphs(folder: Path, precision: str) -> tuple[Graph, Graph | None]:
    """The whole network, and its screen if it has one. Each runs in its caller's thread."""
    import onnxruntime

    if precision not in ONNX_GRAPHS:
        raise InputError(f"precision is {precision!r}; use {' or '.join(ONNX_GRAPHS)}")
    if not (folder / ONNX_GRAPHS[precision]).is_file():
        raise InputError(f"{folder} has no {precision} graph. `dureader export` writes one.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3

    def opened(file: Path) -> Graph:
        session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        # The default argument keeps alive the memory that the session reads.
        return lambda ids, segments, _=weights: session.run(  # type: ignore[misc]
            None, {"ids": ids, "segments": segments}
        )

    try:
        # Left to itself, ONNX Runtime maps the file, and crashes if that is then overwritten.
        arrays = load((folder / WEIGHTS).read_bytes())
        weights = {name: onnxruntime.OrtValue.ortvalue_from_numpy(a) for name, a in arrays.items()}
        for name, value in weights.items():
            options.add_initializer(name, value)
        precision = migrations.safe_precision(folder, precision, options)
        screen = folder / SCREENS[precision]
        return opened(folder / ONNX_GRAPHS[precision]), opened(screen) if screen.exists() else None
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise InputError(f"The graphs or the weights in {folder} are damaged: {error}") from error
