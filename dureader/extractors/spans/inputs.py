"""Examples as arrays, and their padded batches.

A network reads rows, each one passage beside its question. Rows are grouped by length so that
little padding is computed, and the softmax across a question's passages is applied afterwards.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dureader.extractors.spans.features import passage_features, question_features
from dureader.extractors.spans.material import Material
from dureader.extractors.spans.settings import ReadingSettings
from dureader.extractors.spans.vocabulary import Vocabulary
from dureader.extractors.spans.windows import Window

_MAX_GROUP_WORDS = 6000
# Padding that one more call of the network costs about as much as.
_MAX_GROUP_PADDING = 250

Batch = dict[str, np.ndarray]


class Tokens(NamedTuple):
    """A question or a passage. Each array has one row a word."""

    words: np.ndarray
    characters: np.ndarray
    features: np.ndarray


class Example(NamedTuple):
    question: Tokens
    passages: list[Tokens]


class Row(NamedTuple):
    example: int
    passage: int


def describe(
    material: Material, passages: Sequence[Window], settings: ReadingSettings
) -> list[tuple[list[str], np.ndarray]]:
    """The words and features of the question, then of each passage."""

    def spell(words: list[str], tags: list[str]) -> list[str]:
        if settings.segmenter != "wordpiece":
            return words
        return [tag + word for word, tag in zip(words, tags, strict=True)]

    question = spell(material.question, material.question_tags)
    described = [(question, question_features(material, settings.features))]
    features = passage_features(material, passages, settings.features)
    for passage, own in zip(passages, features, strict=True):
        document, part = material.documents[passage.document], slice(*passage[1:])
        words = spell(document.words[part], document.tags[part])
        described.append((words, own))
    return described


def encode(
    material: Material,
    passages: Sequence[Window],
    settings: ReadingSettings,
    vocabulary: Vocabulary,
) -> Example:
    question, *rest = (
        Tokens(vocabulary.word_ids(words), vocabulary.character_ids(words), features)
        for words, features in describe(material, passages, settings)
    )
    return Example(question, rest)


def group_rows(
    examples: Sequence[Example], whole_questions: bool, shares: int = 1
) -> Iterator[list[Row]]:
    """Groups of like length, each about one of `shares` at most; or one group a question."""
    rows = [[Row(e, p) for p in range(len(example.passages))] for e, example in enumerate(examples)]
    if whole_questions:
        yield from filter(None, rows)
        return
    lengths = {row: len(examples[row[0]].passages[row[1]].words) for own in rows for row in own}
    limit = min(_MAX_GROUP_WORDS, sum(lengths.values()) / shares)
    group: list[Row] = []
    padding = 0
    for row in sorted(lengths, key=lambda row: -lengths[row]):
        width = lengths[group[0] if group else row]
        padding += width - lengths[row]
        if group and (padding > _MAX_GROUP_PADDING or width * len(group) >= limit):
            yield group
            group, padding = [], 0
        group.append(row)
    if group:
        yield group


def collate(examples: Sequence[Example], rows: Sequence[Row]) -> Batch:
    """A network's inputs by name, in the order of its graph. `owners` says whose row each is."""
    return {
        **pad("question", [examples[row.example].question for row in rows]),
        **pad("passage", [examples[row.example].passages[row.passage] for row in rows]),
        "owners": np.array([row.example for row in rows], dtype=np.int64),
    }


def pad(name: str, texts: Sequence[Tokens]) -> Batch:
    lengths = np.array([len(text.words) for text in texts], dtype=np.int64)
    shape = len(texts), int(lengths.max())
    # Graphs cannot take an input of width 0, so one that is not in use gets a column of zeros.
    slots, width = texts[0].characters.shape[1], texts[0].features.shape[1]
    words = np.zeros(shape, dtype=np.int64)
    characters = np.zeros((*shape, max(slots, 1)), dtype=np.int64)
    features = np.zeros((*shape, max(width, 1)), dtype=np.float32)
    for i, (text, length) in enumerate(zip(texts, lengths, strict=True)):
        words[i, :length] = text.words
        characters[i, :length, :slots] = text.characters
        features[i, :length, :width] = text.features
    return {
        f"{name}_words": words,
        f"{name}_characters": characters,
        f"{name}_features": features / np.float32(255),
        f"{name}_lengths": lengths,
    }
