"""A network before any training: its sizes, its vectors and its language model."""

from pathlib import Path
from typing import Any

from dureader.errors import InputError
from dureader.extractors.spans.vocabulary import Vocabulary
from model.networks import network_class, network_settings
from model.networks.base import Sizes
from model.saving import set_weights
from model.training.language_model import language_model_weights
from preprocess.config import Config
from preprocess.vectors.tables import initial_tables


def new_network(config: Config, cache: Path, vocabulary: Vocabulary, features: int) -> Any:
    words, characters = initial_tables(cache, vocabulary, config.vectors)
    sizes = Sizes(
        words=len(words),
        word_size=words.shape[1],
        characters=len(characters) if vocabulary.characters else 0,
        character_size=characters.shape[1],
        features=features,
        elmo_size=config.vectors.elmo_size,
    )
    network = network_class(config)(network_settings(config), sizes)
    network.initialise(words, characters)
    if sizes.elmo_size:
        if not hasattr(network, "embedding"):
            raise InputError(
                f"{config.origin('vectors.elmo_size')}: {config.model['name']} reads no word "
                "vectors of ours, so it cannot use ELMo. Set vectors.elmo_size=0."
            )
        weights = language_model_weights(cache, sizes.words, config.vectors)
        set_weights(network.embedding.elmo.model, weights)
    return network
