"""Starts, loads, saves and exports an encoder."""

import shutil
from pathlib import Path

import numpy as np

from dureader.extractors.spans.settings import ReadingSettings
from dureader.reading.encoder.graphs import load_graphs
from dureader.reading.encoder.tokens import SEGMENTS, Tokens
from dureader.reading.saved import CONFIDENCE, RANKER, WEIGHTS, ModelInfo
from dureader.storage import write_arrays
from model.encoder.graph import write_graph
from model.encoder.pretrained import read_tokenizer, starting_weights
from model.networks import describe_network
from model.networks.base import Sizes
from model.networks.bert_weights import fill
from model.networks.encoder import EncoderNetwork, EncoderSettings
from model.saving import weights_of
from model.weights import read_weights, rounded


def new_encoder(settings: EncoderSettings) -> tuple[EncoderNetwork, Tokens]:
    weights = starting_weights(settings.pretrained, settings.layers)
    words, width = weights["words.weight"].shape
    network = EncoderNetwork(settings, Sizes(words, width, 0, 0, 0))
    fill(network, weights, settings.pretrained)
    return network, Tokens(read_tokenizer(settings.pretrained)[0], network.limit)


def load_encoder(
    folder: Path, settings: EncoderSettings | None = None
) -> tuple[EncoderNetwork, Tokens]:
    """`settings` may add the paper's layers to those that were saved."""
    described = ModelInfo.load(folder).network
    settings = settings or EncoderSettings(**described["settings"])
    network = EncoderNetwork(settings, Sizes(**described["sizes"]))
    fill(network, read_weights(folder), str(folder))
    network.eval()
    return network, Tokens.load(folder, network.limit)


def save_encoder(
    network: EncoderNetwork, tokens: Tokens, name: str, folder: Path, source: Path | None = None
) -> None:
    """With its weights whole, and with the confidence and the ranker of the model `source`."""
    _write(network, tokens, name, folder, source)
    write_arrays(folder / WEIGHTS, weights_of(network))
    write_graph(folder, network.settings, "fp32")


def export_encoder(
    source: Path, folder: Path, precisions: list[str]
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Round the weights to bytes, unless only fp32 is wanted, and write the graphs.

    Returns each graph's logits for a few made-up rows, beside Paddle's on the same weights.
    """
    network, tokens = load_encoder(source)
    weights = weights_of(network)
    _write(network, tokens, ModelInfo.load(source).name, folder, source)
    write_arrays(folder / WEIGHTS, rounded(weights) if "int8" in precisions else weights)
    fill(network, read_weights(folder), str(folder))
    generator, found = np.random.default_rng(0), {}
    rows = [
        (
            generator.integers(network.sizes.words, size=(1, n)),
            generator.integers(len(SEGMENTS), size=(1, n)),
        )
        for n in (5, 6, min(61, network.limit))
    ]
    expected = np.concatenate([one.ravel() for row in rows for one in network.run(*row)[:2]])
    for precision in precisions:
        write_graph(folder, network.settings, precision)
        graph, _ = load_graphs(folder, precision)
        logits = np.concatenate([one.ravel() for row in rows for one in graph(*row)[:2]])
        found[precision] = logits, expected
    return found


def _write(
    network: EncoderNetwork, tokens: Tokens, name: str, folder: Path, source: Path | None
) -> None:
    for file in (source / one for one in (CONFIDENCE, RANKER)) if source else ():
        if file.is_file():
            shutil.copyfile(file, folder / file.name)
    ranker = (folder / RANKER).is_file()
    described = describe_network(network)
    ModelInfo(name, ReadingSettings(), described, False, ranker, "encoder", network.limit).save(
        folder
    )
    tokens.save(folder)
