"""Ties a cloze or multiple-choice reader to its data: the loss, accuracy, and saving."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import click
import numpy as np
import paddle
from paddle import Tensor
from paddle.nn import functional

from dureader.errors import InputError
from dureader.extractors.spans.vocabulary import Vocabulary
from dureader.reading.saved import CHOICES, SAVED_EPOCH, ModelInfo
from dureader.storage import read_manifest, write_manifest
from model.choice.inputs import MATCH_FEATURES
from model.choice.picker import Picker, read_split
from model.networks import describe_network, network_class
from model.networks.choosing import Chooser
from model.saving import save_weights
from model.training.fresh import new_network
from model.training.parallel import Group
from model.training.plan import passes
from preprocess.choice.cache import prepare_words
from preprocess.choice.question import ChoiceQuestion
from preprocess.config import Config
from preprocess.sources import uses_sample

_KIND, _VERSION = "dureader choices", 1


class ChoiceTask:
    """These sets are small, so they are held in memory."""

    def __init__(self, config: Config, out: Path) -> None:
        self._config, self._name = config, out.resolve().name
        train, self._dev = _read_splits(config)
        self.notes = [*_describe("train", train, "dropped"), *_describe("dev", self._dev, "wrong")]
        cache = prepare_words(train, config, out)
        self._vocabulary, self.data_key = Vocabulary.load(cache), cache.name
        features = MATCH_FEATURES if config.reading.features else 0
        self.network: Chooser = new_network(config, cache, self._vocabulary, features)
        kept = [item for item in train if item.label is not None]
        if not kept:
            raise InputError(f"There is nothing to train on. {self.notes[0]}")
        self._train = list(map(self._picker().encode, kept)) if self.learns else []
        self._labels = np.array([item.label for item in kept], np.int64)
        self.sizes = _sizes(kept)
        self._picked: list[str] = []

    @property
    def learns(self) -> bool:
        return bool(self.network.parameters())

    def loss(self, indices: Sequence[int]) -> Tensor:
        logits = self._picker().logits([self._train[i] for i in indices])
        labels = paddle.to_tensor(self._labels[list(indices)])
        return functional.cross_entropy(logits, labels, reduction="sum")

    def validate(self, group: Group) -> dict[str, float]:
        """Every dev question is scored; the loss is over those whose answer is a candidate."""
        if not self._dev:
            return {}
        own, picker = np.arange(group.rank, len(self._dev), group.size), self._picker()
        found: list[tuple[int, list[float]]] = []
        for part in passes(own, _sizes(self._dev), self._config.train.words_per_pass):
            found += zip(part, picker.scores([self._dev[i] for i in part]), strict=True)
        self._picked, losses, right = [], [], 0
        for index, scores in sorted(chain.from_iterable(group.gather(found))):
            item = self._dev[index]
            self._picked.append("".join(item.candidates[np.argmax(scores)]) if scores else "")
            right += self._picked[-1] == "".join(item.answer)
            if item.label is not None:
                losses.append(np.logaddexp.reduce(scores) - scores[item.label])
        return {
            "dev_loss": float(sum(losses)) / max(len(losses), 1),
            "accuracy": 100 * right / len(self._dev),
            "count": len(self._dev),
        }

    def save(self, folder: Path) -> None:
        """The network, with what it picked for each dev question when it was last validated."""
        description = describe_network(self.network)
        ModelInfo(self._name, self._config.reading, description, False).save(folder)
        self._vocabulary.save(folder)
        save_weights(self.network, folder)
        dev = [
            {"picked": picked, "answer": "".join(item.answer)}
            for picked, item in zip(self._picked, self._dev, strict=False)
        ]
        write_manifest(folder / CHOICES, _KIND, _VERSION, {"dev": dev})

    def score_untrained(self, out: Path) -> None:
        """All that a run of a reader with nothing to learn does."""
        if not (scores := self.validate(Group())):
            raise InputError("This reader has nothing to learn, so it needs data.dev to score")
        with SAVED_EPOCH.writing(out / "best") as folder:
            self.save(folder)
        click.echo(
            f"Saved in {out}: accuracy {scores['accuracy']:.2f} ({scores['count']} dev questions)"
        )

    def _picker(self) -> Picker:
        return Picker(self.network, self._vocabulary, self._config.reading)


def read_choices(folder: Path) -> list[dict[str, str]]:
    """What a saved model `picked` for each dev question, and its `answer`, in the files' order."""
    return read_manifest(folder / CHOICES, _KIND, _VERSION)["dev"]


def _read_splits(config: Config) -> tuple[list[ChoiceQuestion], list[ChoiceQuestion]]:
    name, kind = config.model["name"], network_class(config)
    if uses_sample(config):
        raise InputError(
            f"{name} picks among candidates, and the bundled sample has none. Set data.train and "
            "data.dev to cloze or multiple-choice files; `dureader cloze` makes the former."
        )
    train, dev = (
        read_split(files, config.reading) for files in (config.data.train, config.data.dev)
    )
    if issubclass(kind, Chooser) and kind.cloze_only and not all(x.cloze for x in train + dev):
        raise InputError(
            f"{name} reads cloze files only. For multiple choice, use stanford_choice."
        )
    return train, dev


def _describe(split: str, items: Sequence[ChoiceQuestion], fate: str) -> Iterator[str]:
    counts = Counter(item.label is not None for item in items)
    if items:
        line = f"{split}: {counts[True]} of {len(items)} questions have their answer as a candidate"
        yield line + (f" (the other {counts[False]} count as {fate})" if counts[False] else "")


def _sizes(items: Sequence[ChoiceQuestion]) -> np.ndarray:
    return np.array([len(item.passage) for item in items])
