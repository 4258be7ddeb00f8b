"""Ties the encoder to its examples: the loss, validation through `Reader`, and saving."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from paddle import Tensor
from tqdm import tqdm

from dureader.errors import InputError
from dureader.loading import encoder_model
from dureader.reader import Reader
from dureader.reading.encoder.model import Encoder
from dureader.reading.encoder.tokens import Tokens
from dureader.storage import atomic_folder, read_json, sha256_of, write_json
from model.encoder.batches import collate, encode
from model.encoder.examples import SUFFIX, Example, read_examples, write_examples
from model.encoder.labelling import Labeller
from model.encoder.loss import example_loss, relevance
from model.encoder.saving import load_encoder, new_encoder, save_encoder
from model.networks import network_settings
from model.networks.encoder import EncoderNetwork, EncoderSettings
from model.training.parallel import Group
from model.training.plan import passes
from model.training.start import starting_model
from model.training.validation import score_dev
from preprocess.cache import digest, turn_to_write
from preprocess.config import Config
from preprocess.folder import REPORT, check_same_data
from preprocess.pipeline import describe_report

_PARTS = 8


class EncoderTask:
    def __init__(self, config: Config, out: Path) -> None:
        self._config, self._name, self._start = (
            config,
            out.resolve().name,
            starting_model(config, out),
        )
        cache = prepare_examples(config, out)
        train, dev = (read_examples(cache / f"{name}{SUFFIX}") for name in ("train", "dev"))
        self._train, self._dev = _groups(train), _groups(dev)
        self.notes, self.data_key = list(describe_report(cache)), cache.name
        if not self._train:
            raise InputError(f"There is nothing to train on. {self.notes[0]}")
        self.sizes = _sizes(self._train)
        self.network, self._tokens = self._starting_network()
        self._teacher = None
        taught = any(row.relevance is not None for one in train for row in one.rows)
        if self.network.settings.distil and not taught:
            self._teacher = self._starting_network()[0]
            self._teacher.eval()

    def loss(self, indices: Sequence[int]) -> Tensor:
        return self._loss([self._train[i] for i in indices])

    def validate(self, group: Group) -> dict[str, float]:
        if not self._config.data.dev:
            return {}
        own = np.arange(group.rank, len(self._dev), group.size)
        parts = passes(own, _sizes(self._dev), self._config.train.words_per_pass)
        loss = sum(float(self._loss([self._dev[i] for i in part])) for part in parts)
        return score_dev(self.reader(), self._config.data.dev, group, loss / max(len(self._dev), 1))

    def reader(self) -> Reader:
        """The live network behind the code that serves."""
        screen = None if self.network.screen is None else self.network.run_screen
        encoder = Encoder(self._tokens, self.network.run, screen=screen)
        return Reader(self._name, encoder_model(encoder, self._start))

    def save(self, folder: Path) -> None:
        save_encoder(self.network, self._tokens, self._name, folder, self._start)

    def _starting_network(self) -> tuple[EncoderNetwork, Tokens]:
        settings = network_settings(self._config)
        assert isinstance(settings, EncoderSettings)
        return load_encoder(self._start, settings) if self._start else new_encoder(settings)

    def _loss(self, groups: Sequence[list[Example]]) -> Tensor:
        """A group's rows are ranked together, even if their questions differ."""
        rows = [[row for one in group for row in encode(self._tokens, one)] for group in groups]
        batch = collate(rows, _PARTS)
        if self._teacher:
            batch = batch._replace(teacher=relevance(self._teacher, batch))
        return example_loss(self.network, batch)


def prepare_examples(config: Config, out: Path) -> Path:
    """The folder of the examples, keyed by the data."""
    splits = {"train": config.data.train, "dev": config.data.dev}
    files = {name: [sha256_of(file) for file in found] for name, found in splits.items()}
    key = digest(["lessons", files, config.labels.min_rouge_l])
    check_same_data(out, key)
    with turn_to_write(cache := (config.data.cache or out / "cache") / key):
        if not cache.exists():
            with atomic_folder(cache) as folder:
                report: dict[str, Any] = {}
                for name, found in splits.items():
                    labeller = Labeller(config.labels.min_rouge_l)
                    examples = tqdm(
                        labeller.examples(found), f"Preparing {name}", leave=False, disable=None
                    )
                    write_examples(folder / f"{name}{SUFFIX}", examples)
                    report |= {name: labeller.report()} if found else {}
                write_json(folder / REPORT, report)
    write_json(out / REPORT, read_json(cache / REPORT))
    return cache


def _groups(examples: Sequence[Example]) -> list[list[Example]]:
    """Each example with those that follow it."""
    firsts = [at for at, one in enumerate(examples) if not (at and one.follows)]
    return [list(examples[first:stop]) for first, stop in pairwise([*firsts, len(examples)])]


def _sizes(groups: Sequence[list[Example]]) -> np.ndarray:
    """In characters, of which a token has one or two."""
    return np.array([sum(one.size for one in group) for group in groups], np.int64)
