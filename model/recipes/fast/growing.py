"""Makes a full reader of a trained `hierarchical` network, with the same spans to start with."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dureader.extractors.spans.features import feature_width
from dureader.extractors.spans.vocabulary import Vocabulary
from dureader.reading.saved import ModelInfo
from model.networks import describe_network
from model.networks.full_reader import FullReader
from model.networks.layers import seed_everything
from model.saving import load_network, save_weights, set_weights, weights_of

_DROPOUT = 0.1


def grow(source: Path, target: Path) -> None:
    """Writes a model for `train.init`. The weights of the added features start at zero."""
    info, trained = ModelInfo.load(source), load_network(source)
    reading = info.reading.model_copy(update={"features": (*info.reading.features, "coverage")})
    sizes = replace(trained.sizes, features=feature_width(reading.features))
    seed_everything(0)
    network = FullReader(trained.settings.model_copy(update={"dropout": _DROPOUT}), sizes)
    weights = weights_of(network)
    for name, value in weights_of(trained).items():
        weights[name] = np.zeros_like(weights[name])
        weights[name][: len(value)] = value
    set_weights(network, weights)
    ModelInfo(info.name, reading, describe_network(network), whole_questions=False).save(target)
    Vocabulary.load(source).save(target)
    save_weights(network, target)
