"""The networks by the name that a config gives them."""

from dataclasses import asdict
from typing import Any

from dureader.errors import InputError
from dureader.extractors.spans.settings import Settings
from model.networks.attentive import Attentive
from model.networks.base import Network, Sizes
from model.networks.bert import Bert
from model.networks.bert_hierarchical import BertHierarchical
from model.networks.bidaf import Bidaf
from model.networks.deep_lstm import DeepLSTM
from model.networks.drqa import Drqa
from model.networks.encoder import EncoderNetwork
from model.networks.feature_classifier import FeatureClassifier
from model.networks.full_reader import FullReader
from model.networks.hierarchical import Hierarchical
from model.networks.impatient import Impatient
from model.networks.match_lstm import MatchLstm
from model.networks.most_frequent import MostFrequent
from model.networks.qanet import Qanet
from model.networks.random_choice import RandomChoice
from model.networks.stanford_choice import StanfordChoice
from model.networks.stanford_cloze import StanfordCloze
from model.networks.window_choice import WindowChoice
from preprocess.config import Config

NETWORKS: dict[str, type[Network]] = {
    "hierarchical": Hierarchical,
    "full_reader": FullReader,
    "bidaf": Bidaf,
    "match_lstm": MatchLstm,
    "drqa": Drqa,
    "qanet": Qanet,
    "bert": Bert,
    "bert_hierarchical": BertHierarchical,
    "encoder": EncoderNetwork,
    "deep_lstm": DeepLSTM,
    "attentive": Attentive,
    "impatient": Impatient,
    "stanford_cloze": StanfordCloze,
    "feature_classifier": FeatureClassifier,
    "most_frequent": MostFrequent,
    "stanford_choice": StanfordChoice,
    "window_choice": WindowChoice,
    "random_choice": RandomChoice,
}


def network_class(config: Config) -> type[Network]:
    name = str(config.model.get("name", "hierarchical"))
    if name not in NETWORKS:
        raise InputError(
            f"{config.origin('model.name')}: model.name is {name!r}; "
            f"use one of {', '.join(NETWORKS)}"
        )
    return NETWORKS[name]


def network_settings(config: Config) -> Settings:
    values = {key: value for key, value in config.model.items() if key != "name"}
    kind = network_class(config)
    return kind.complete(config.check(kind.schema, values, "model"), config)


def describe_network(network: Network) -> dict[str, Any]:
    name = next(name for name, kind in NETWORKS.items() if type(network) is kind)
    settings = network.settings.model_dump(mode="json")
    return {"name": name, "settings": settings, "sizes": asdict(network.sizes)}


def build_network(description: dict[str, Any]) -> Network:
    kind = NETWORKS[description["name"]]
    return kind(kind.schema(**description["settings"]), Sizes(**description["sizes"]))
