"""Ties a span network to its data: the loss, validation through `Reader`, and saving."""

from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from paddle import Tensor
from tqdm import tqdm

from dureader.answering.runs.ranker import RunRanker
from dureader.data.questions import read_questions
from dureader.errors import InputError
from dureader.extractors.spans.extractor import SpanExtractor
from dureader.extractors.spans.features import feature_width
from dureader.extractors.spans.inputs import Batch
from dureader.extractors.spans.runtime import Runtime
from dureader.extractors.spans.vocabulary import Vocabulary
from dureader.loading import Model, fitted_parts, span_model
from dureader.reader import Reader
from dureader.reading.saved import CONFIDENCE, FAST, RANKER, WEIGHTS, ModelInfo
from dureader.storage import atomic_folder, sha256_of
from model.networks import describe_network
from model.networks.base import SpanNetwork
from model.ranking.examples import run_example
from model.ranking.fit import tune_ranker
from model.saving import load_network, save_graph, save_weights
from model.span.loss import log_probabilities, side_losses, span_loss
from model.training.fresh import new_network
from model.training.parallel import Group
from model.training.plan import passes
from model.training.start import starting_model
from model.training.validation import score_dev
from preprocess.cache import digest, turn_to_write
from preprocess.config import Config
from preprocess.pipeline import describe_report, prepare
from preprocess.store import Store

_RANKER_QUESTIONS = 2000


class SpanTask:
    def __init__(self, config: Config, out: Path) -> None:
        self._config, self._name = config, out.resolve().name
        start = starting_model(config, out)
        self._cache, self._vocabulary = self._prepare(out, start)
        self._train = self._split("train")
        self.notes = list(describe_report(self._cache))
        if not len(self._train):
            raise InputError(f"There is nothing to train on. {self.notes[0]}")
        self.sizes, self.data_key = self._train.sizes, self._cache.name
        self.network: SpanNetwork = load_network(start) if start else self._new_network()
        self._scorer, self._ranker = fitted_parts(start, FAST)
        if start and self._ranker:
            self._ranker = self._tuned_ranker(start, self._ranker)

    def loss(self, indices: Sequence[int]) -> Tensor:
        return self._loss(self._train, indices)

    def validate(self, group: Group) -> dict[str, float]:
        """Every dev question with a reference is scored; the loss is over those with a label."""
        if not self._config.data.dev:
            return {}
        dev = self._split("dev")
        own = np.arange(group.rank, len(dev), group.size)
        limit = self._config.train.words_per_pass
        loss = sum(float(self._loss(dev, part)) for part in passes(own, dev.sizes, limit))
        return score_dev(self.reader(), self._config.data.dev, group, loss / max(len(dev), 1))

    def reader(self) -> Reader:
        """The live network behind the code that serves."""
        return Reader(self._name, span_model(self._spans(), self._scorer, self._ranker))

    def _spans(self) -> SpanExtractor:
        def graph(batch: Batch) -> list[np.ndarray]:
            return [output.numpy() for output in self.network.run(batch)]

        runtime = Runtime(graph, self.network.whole_questions)
        return SpanExtractor(self._config.reading, self._vocabulary, runtime)

    def save(self, folder: Path) -> None:
        self._info().save(folder)
        self._vocabulary.save(folder)
        save_weights(self.network, folder)
        save_graph(self.network, folder)
        if self._ranker:
            self._ranker.save(folder / RANKER)
        if self._scorer:
            self._scorer.save(folder / CONFIDENCE)

    def _info(self) -> ModelInfo:
        network, whole = describe_network(self.network), self.network.whole_questions
        return ModelInfo(self._name, self._config.reading, network, whole, bool(self._ranker))

    def _tuned_ranker(self, start: Path, ranker: RunRanker) -> RunRanker:
        """Made by the first process to ask, and kept for the others."""
        key = digest(
            [sha256_of(start / WEIGHTS), sha256_of(start / RANKER), self._config.train.seed]
        )
        with turn_to_write(folder := self._cache / f"ranker-{key}"):
            if not folder.exists():
                with atomic_folder(folder) as scratch:
                    self._tune(ranker).save(scratch / RANKER)
        return RunRanker.load(folder / RANKER)

    def _tune(self, ranker: RunRanker) -> RunRanker:
        """Before the network trains: afterwards it would look surer than it is on new questions."""
        config = self._config
        questions = chain.from_iterable(map(read_questions, config.data.train))
        chosen = islice((one for one in questions if one.answers), _RANKER_QUESTIONS)
        model = span_model(self._spans(), self._scorer, ranker)
        assert isinstance(model, Model)
        with paddle.no_grad():
            read = [
                run_example(model, q) for q in tqdm(chosen, "Ranker", leave=False, disable=None)
            ]
        return tune_ranker(ranker, list(filter(None, read)), config.train.seed)

    def _prepare(self, out: Path, start: Path | None) -> tuple[Path, Vocabulary]:
        cache = prepare(self._config, out, Vocabulary.load(start) if start else None)
        return cache, Vocabulary.load(cache)

    def _split(self, name: str) -> Any:
        """The examples of `train` or `dev`, with a length and their `sizes`."""
        return Store(self._cache / name)

    def _loss(self, store: Store, indices: Sequence[int]) -> Tensor:
        examples = [store.example(i) for i in indices]
        null_answer = self._config.reading.null_answer
        start, end, side = log_probabilities(self.network, examples, null_answer)
        labels = [store.labels(i) for i in indices]
        loss = span_loss(start, end, examples, labels, self._config.train)
        return loss + side_losses(side, examples, labels)

    def _new_network(self) -> SpanNetwork:
        features = feature_width(self._config.reading.features)
        network = new_network(self._config, self._cache, self._vocabulary, features)
        network.survey(map(self._train.example, range(len(self._train))))
        return network
