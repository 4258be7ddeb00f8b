"""Runs a network on examples, whether it is an ONNX graph, a Paddle graph or a live one."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from dureader.cpu import cores
from dureader.errors import InputError, needs_extra
from dureader.extractors.spans.decode import Logits
from dureader.extractors.spans.inputs import Batch, Example, Row, collate, group_rows
from dureader.reading.saved import ONNX_GRAPHS, ModelInfo, paddle_program

Graph = Callable[[Batch], Sequence[np.ndarray]]
"""Maps a batch to the fields of `Logits`, each padded and with a first axis of N rows."""


@dataclass(frozen=True)
class Runtime:
    graph: Graph
    whole_questions: bool = False
    quantised: bool = False
    """int8 scales its activations by the whole batch, so rows that need not share one do not."""
    workers: int = 1
    """Threads that each run the graph on rows of their own."""

    def __call__(self, examples: Sequence[Example]) -> list[list[Logits]]:
        groups = list(group_rows(examples, self.whole_questions, self.workers))
        if self.quantised and not self.whole_questions:
            groups = [[row] for rows in groups for row in rows]
        run = partial(self._run, examples)
        if min(self.workers, len(groups)) > 1:
            with ThreadPoolExecutor(self.workers) as pool:
                done = list(pool.map(run, groups))
        else:
            done = list(map(run, groups))
        found = dict(zip(chain(*groups), chain(*done), strict=True))
        return [[found[Row(e, p)] for p in range(len(x.passages))] for e, x in enumerate(examples)]

    def _run(self, examples: Sequence[Example], rows: list[Row]) -> list[Logits]:
        batch = collate(examples, rows)
        found = []
        lengths = batch["passage_lengths"], batch["question_lengths"]
        for p, q, start, end, attention, *heads in zip(*lengths, *self.graph(batch), strict=True):
            inside, passage = (heads[0][:p], heads[1]) if heads else (None, None)
            found.append(Logits(start[:p], end[:p], attention[:p, :q], inside, passage))
        return found


def load_runtime(folder: Path, precision: str = "fp32", threads: int | None = None) -> Runtime:
    if precision not in ONNX_GRAPHS:
        raise InputError(f"precision is {precision!r}; use {' or '.join(ONNX_GRAPHS)}")
    whole_questions = ModelInfo.load(folder).whole_questions
    if (file := folder / ONNX_GRAPHS[precision]).is_file():
        # An LSTM's steps are too small to share out, so where it can each core takes whole rows.
        inside, workers = (threads, 1) if whole_questions else (1, threads or cores())
        return Runtime(onnx_graph(file, inside), whole_questions, precision == "int8", workers)
    if (program := paddle_program(folder)) is None or precision != "fp32":
        raise InputError(f"{folder} has no {precision} graph. `dureader export` writes one.")
    with needs_extra("train", "A model that has not been through `dureader export`"):
        from dureader.extractors.spans.paddle_graph import PaddleGraph
    return Runtime(PaddleGraph(program, threads), whole_questions)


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
