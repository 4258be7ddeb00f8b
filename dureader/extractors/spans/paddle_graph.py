"""Runs a run's static graph. Paddle's C++ predictor reads it; `paddle.jit.load` would unpickle."""

import threading
from pathlib import Path

import numpy as np

from dureader.cpu import before_paddle, default_threads
from dureader.errors import InputError
from dureader.extractors.spans.inputs import Batch

before_paddle()

from paddle import inference  # noqa: E402


class PaddleGraph:
    def __init__(self, program: Path, threads: int | None) -> None:
        try:
            config = inference.Config(str(program), str(program.with_suffix(".pdiparams")))
            config.disable_gpu()
            config.disable_glog_info()
            config.disable_mkldnn()
            config.switch_ir_optim(False)
            config.set_cpu_math_library_num_threads(threads or default_threads())
            self._predictor = inference.create_predictor(config)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"The graph in {program.parent} is damaged: {error}") from error
        self._lock = threading.Lock()

    def __call__(self, batch: Batch) -> list[np.ndarray]:
        predictor = self._predictor
        with self._lock:
            for name in predictor.get_input_names():
                predictor.get_input_handle(name).copy_from_cpu(batch[name])
            predictor.run()
            names = predictor.get_output_names()
            return [predictor.get_output_handle(name).copy_to_cpu() for name in names]
