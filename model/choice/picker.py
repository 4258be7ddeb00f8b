"""Picks a candidate for each question, with a live network or a saved one."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import paddle
from paddle import Tensor

from dureader.extractors.spans.settings import ReadingSettings
from dureader.extractors.spans.vocabulary import Vocabulary
from dureader.reading.saved import ModelInfo
from model.choice.inputs import Encoded, collate, encode
from model.networks.choosing import ChoiceRule, Chooser
from model.networks.layers import MASKED
from model.saving import load_network, on_cpu
from preprocess.choice import read_choice_questions
from preprocess.choice.question import ChoiceQuestion


def read_split(files: Sequence[Path], reading: ReadingSettings) -> list[ChoiceQuestion]:
    return [
        item.shortened(reading.max_passage_words, reading.max_question_words)
        for file in files
        for item in read_choice_questions(file, reading.segmenter)
    ]


@dataclass(frozen=True)
class Picker:
    network: Chooser
    vocabulary: Vocabulary
    reading: ReadingSettings
    device: Callable[[], AbstractContextManager[None]] = nullcontext

    @classmethod
    @on_cpu()
    def load(cls, folder: Path) -> "Picker":
        """A saved network runs on the CPU, so that it picks the same on every machine."""
        reading = ModelInfo.load(folder).reading
        return cls(load_network(folder), Vocabulary.load(folder), reading, on_cpu)

    def encode(self, item: ChoiceQuestion) -> Encoded:
        encoded = encode(item, self.vocabulary, "match" in self.reading.features)
        if (table := self.network.describe(item)) is None:
            return encoded
        rows = zip(encoded.candidates, 255 * table[:, None], strict=True)
        return encoded._replace(candidates=[one._replace(features=row) for one, row in rows])

    def logits(self, items: Sequence[Encoded]) -> Tensor:
        """[B, C], with no chance left to the dummies that fill a row up."""
        texts, real = collate(items)
        return self.network(*texts).astype("float32") + (1 - real.astype("float32")) * MASKED

    def scores(self, items: Sequence[ChoiceQuestion]) -> list[list[float]]:
        """One for each candidate of each question. A network's are logits."""
        if isinstance(self.network, ChoiceRule):
            return [self.network.scores(x.question, x.passage, x.candidates) for x in items]
        encoded = [self.encode(item) for item in items if item.candidates]
        with self.device(), paddle.no_grad():
            rows = iter(self.logits(encoded).tolist() if encoded else [])
        return [next(rows)[: len(item.candidates)] if item.candidates else [] for item in items]
