"""Turns cloze and multiple-choice questions into a network's inputs."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import paddle
from paddle import Tensor

from dureader.extractors.spans.inputs import Tokens, pad
from dureader.extractors.spans.vocabulary import Vocabulary
from model.networks.base import Text, as_text
from preprocess.choice.question import BLANK, ChoiceQuestion

MATCH_FEATURES = 5
_FULL_COUNT = 20


class Encoded(NamedTuple):
    question: Tokens
    passage: Tokens
    candidates: list[Tokens]


def encode(item: ChoiceQuestion, vocabulary: Vocabulary, match: bool) -> Encoded:
    texts = [item.question, item.passage, *item.candidates]
    words = [word for text in texts for word in text]
    features = _match_features(item, words) if match else np.zeros((len(words), 0), np.uint8)
    fields = vocabulary.word_ids(words), vocabulary.character_ids(words), features
    ends = np.cumsum([len(text) for text in texts]).tolist()
    question, passage, *candidates = (
        Tokens(*(field[end - len(text) : end] for field in fields))
        for text, end in zip(texts, ends, strict=True)
    )
    return Encoded(question, passage, candidates)


def collate(items: Sequence[Encoded]) -> tuple[tuple[Text, ...], Tensor]:
    """The question, passage and candidates as a network takes them, and the real ones [B, C]."""
    counts = np.array([len(item.candidates) for item in items])
    most = int(counts.max())
    texts = (
        [item.question for item in items],
        [item.passage for item in items],
        [item.candidates[i % len(item.candidates)] for item in items for i in range(most)],
    )
    real = paddle.to_tensor(np.arange(most) < counts[:, None])
    return tuple(as_text(pad("text", one), "text") for one in texts), real


def _match_features(item: ChoiceQuestion, words: list[str]) -> np.ndarray:
    """For each word: whether the question has it, its count in the passage, the share of its
    characters that the passage has, and in the passage whether each neighbour is the blank's."""
    asked, counts, characters = (
        set(item.question),
        Counter(item.passage),
        set("".join(item.passage)),
    )
    rows = {
        word: (
            word in asked,
            min(math.log1p(counts[word]) / math.log1p(_FULL_COUNT), 1),
            sum(character in characters for character in word) / len(word),
            0,
            0,
        )
        for word in set(words)
    }
    table = np.array([rows[word] for word in words], np.float32)
    if BLANK in item.question:
        edged, at = ["", *item.question, ""], item.question.index(BLANK)
        passage = table[len(item.question) :][: len(item.passage)]
        passage[1:, 3] = [word == edged[at] for word in item.passage[:-1]]
        passage[:-1, 4] = [word == edged[at + 2] for word in item.passage[1:]]
    return np.rint(255 * table).astype(np.uint8)
