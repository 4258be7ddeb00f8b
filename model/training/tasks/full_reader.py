"""Ties the paper's network, as a full reader, to the examples that the encoder learns from."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from paddle import Tensor

from dureader.answering.scorer import Scorer
from dureader.extractors.spans.features import feature_width
from dureader.extractors.spans.passages import PassageNetwork
from dureader.extractors.spans.vocabulary import Vocabulary
from model.encoder.examples import SUFFIX, Example, read_examples
from model.networks.full_reader import FullReader
from model.span.full_loss import Labelled, full_loss
from model.training.fresh import new_network
from model.training.tasks.encoder import prepare_examples
from model.training.tasks.span import SpanTask
from preprocess.config import Config
from preprocess.pipeline import prepare


class _Examples(list[Example]):
    @property
    def sizes(self) -> np.ndarray:
        """In characters, of which a word has about two."""
        return np.array([one.size for one in self], np.int64)


class FullReaderTask(SpanTask):
    network: FullReader

    def __init__(self, config: Config, out: Path) -> None:
        super().__init__(config, out)
        # A scorer is what sends a network through the pipeline, where alone its heads are used.
        self._scorer = self._scorer or Scorer()

    def _prepare(self, out: Path, start: Path | None) -> tuple[Path, Vocabulary]:
        """Without a starting model, the span readers' preparation gives the words and vectors."""
        self._words = start or prepare(self._config, out)
        return prepare_examples(self._config, out), Vocabulary.load(self._words)

    def _split(self, name: str) -> _Examples:
        return _Examples(read_examples(self._cache / f"{name}{SUFFIX}"))

    def _loss(self, split: Any, indices: Sequence[int]) -> Tensor:
        return full_loss(self.network, [self._labelled(split[i]) for i in indices])

    def _labelled(self, example: Example) -> Labelled:
        """Shuffles the rows, since the right ones come first and the network sees a row's rank."""
        generator = np.random.default_rng(zlib.crc32(ascii(example.question).encode()))
        rows = [example.rows[i] for i in generator.permutation(len(example.rows))]
        layout = PassageNetwork(self._spans()).lay_out(example.question, [row[:2] for row in rows])
        return Labelled(layout.inputs, [rows[n] for n in layout.numbers], layout.offsets)

    def _new_network(self) -> FullReader:
        features = feature_width(self._config.reading.features)
        return new_network(self._config, self._words, self._vocabulary, features)
