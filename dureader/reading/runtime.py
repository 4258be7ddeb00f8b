"""Runs a network on examples, whether it is an ONNX graph, a Paddle graph or a live one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dureader.cpu import cores
from dureader.errors import InputError, needs_extra
from dureader.reading.decode import Logits
from dureader.reading.inputs import Batch, Example, collate, group_rows
from dureader.reading.saved import ONNX_GRAPHS, paddle_program

Graph = Callable[[Batch], Sequence[np.ndarray]]
"""Maps a batch to start logits [N, P], end logits [N, P] and attention [N, P, Q]."""


@dataclass(frozen=True)
class Runtime:
    graph: Graph
    whole_questions: bool = False
    quantised: bool = False
    """int8 scales its activations by the whole batch, so questions must not share one."""

    def __call__(self, examples: Sequence[Example]) -> list[list[Logits]]:
        if self.quantised and len(examples) > 1:
            return [self([example])[0] for example in examples]
        found = {}
        for rows in group_rows(examples, self.whole_questions):
            batch = collate(examples, rows)
            start, end, attention = self.graph(batch)
            for i, row in enumerate(rows):
                p, q = batch["passage_lengths"][i], batch["question_lengths"][i]
                found[tuple(row)] = Logits(start[i, :p], end[i, :p], attention[i, :p, :q])
        return [[found[e, p] for p in range(len(x.passages))] for e, x in enumerate(examples)]


def load_graph(folder: Path, precision: str, threads: int | None) -> Graph:
    if precision not in ONNX_GRAPHS:
        raise InputError(f"precision is {precision!r}; use {' or '.join(ONNX_GRAPHS)}")
    if (folder / ONNX_GRAPHS[precision]).is_file():
        return onnx_graph(folder / ONNX_GRAPHS[precision], threads)
    if (program := paddle_program(folder)) is None or precision != "fp32":
        raise InputError(f"{folder} has no {precision} graph. `dureader export` writes one.")
    with needs_extra("train", "A model that has not been through `dureader export`"):
        from dureader.reading.paddle_graph import PaddleGraph
    return PaddleGraph(program, threads)


def onnx_graph(file: Path, threads: int | None = None) -> Graph:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or cores()
    options.log_severity_level = 3
    # Idle threads would otherwise spin on the cores that other requests need.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise InputError(f"{file} is damaged: {error}") from error
    names = [item.name for item in session.get_inputs()]
    return lambda batch: session.run(None, {name: batch[name] for name in names})
