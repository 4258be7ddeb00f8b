"""Writes a network in the saved-model format, and reads one back to train or export."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.static import InputSpec

from dureader.errors import InputError
from dureader.extractors.spans.vocabulary import CHARACTER_SLOTS
from dureader.reading.saved import PADDLE_GRAPH, WEIGHTS, ModelInfo
from dureader.storage import write_arrays
from model.networks import build_network, describe_network
from model.networks.base import Network, Text
from model.weights import read_weights


def weights_of(network: nn.Layer) -> dict[str, np.ndarray]:
    """By `named_parameters`, because an LSTM's `state_dict` lists each weight twice."""
    return {name: parameter.numpy() for name, parameter in network.named_parameters()}


def set_weights(network: nn.Layer, weights: dict[str, np.ndarray]) -> None:
    for name, parameter in network.named_parameters():
        parameter.set_value(weights[name].astype(np.float32, copy=False))


def save_weights(network: nn.Layer, folder: Path) -> None:
    write_arrays(folder / WEIGHTS, weights_of(network))


def load_network(folder: Path) -> Network:
    network = build_network(ModelInfo.load(folder).network)
    weights = read_weights(folder)
    try:
        set_weights(network, weights)
    except (KeyError, ValueError) as error:
        raise InputError(f"{folder / WEIGHTS} is damaged: {error}") from error
    network.eval()
    return network


@contextmanager
def on_cpu() -> Iterator[None]:
    """A GPU build defaults to the GPU, whose TF32 products round to about 1e-3."""
    before = paddle.get_device()
    paddle.set_device("cpu")
    try:
        yield
    finally:
        paddle.set_device(before)


def save_graph(network: Network, folder: Path) -> None:
    """Save the network as a static graph, which runs without this package."""
    # Tracing rewrites a layer's methods in place, so it gets a copy.
    with paddle.utils.unique_name.guard():
        copy = build_network(describe_network(network))
    set_weights(copy, weights_of(network))
    graph = _Graph(copy)
    graph.eval()
    slots = CHARACTER_SLOTS if network.sizes.characters else 1
    fields = (
        ("words", [None, None], "int64"),
        ("characters", [None, None, slots], "int64"),
        ("features", [None, None, max(network.sizes.features, 1)], "float32"),
        ("lengths", [None], "int64"),
    )
    question, passage = (
        [InputSpec(shape, dtype, f"{text}_{field}") for field, shape, dtype in fields]
        for text in ("question", "passage")
    )
    specs = [question, passage, InputSpec([None], "int64", "owners")]
    with warnings.catch_warnings(action="ignore"):
        static = paddle.jit.to_static(graph, input_spec=specs, full_graph=True)
        # Pruning would refuse the inputs that this network does not use.
        paddle.jit.save(static, str(folder / PADDLE_GRAPH), skip_prune_program=True)
    # A pickle of training attributes, which nothing here reads.
    (folder / f"{PADDLE_GRAPH}.pdiparams.info").unlink(missing_ok=True)


class _Graph(nn.Layer):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, question: list[Tensor], passage: list[Tensor], owners: Tensor
    ) -> tuple[Tensor, ...]:
        return self.network(Text(*question), Text(*passage), owners)
