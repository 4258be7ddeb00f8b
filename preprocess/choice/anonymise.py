"""Makes cloze questions from plain text by anonymising its entities (Hermann et al. 2015)."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from dureader.text.segment import Words, segment
from preprocess.choice.cloze import MARKER, Cloze
from preprocess.choice.question import BLANK

PASSAGE_WORDS = 300
_NAMES = ("nr", "ns", "nt", "nz")  # jieba's people, places, bodies and other proper nouns.
_MIN_QUERY_WORDS = 5


def make_cloze(texts: Iterable[str], nouns: bool = False, seed: int = 0) -> Iterator[Cloze]:
    """A question for each sentence with an entity that the rest of its passage also names.

    Every question numbers its markers at random, so a marker says nothing about its entity.
    """
    generator = random.Random(seed)
    for text in texts:
        # Text that looks like the format's own signs must not be read back as one.
        words = segment(text.replace("|", " ").replace("｜", " "))
        entities = {
            word
            for word, tag in zip(words.words, words.tags, strict=True)
            if (tag.startswith(_NAMES) and len(word) > 1) or (nouns and tag.startswith("n"))
        }
        for sentences in _passages(words):
            yield from _questions(sentences, entities, generator)


def _passages(words: Words) -> Iterator[list[list[str]]]:
    sentences: list[list[str]] = []
    first = 0
    for start, end in pairwise(words.sentence_bounds.tolist()):
        if end - first > PASSAGE_WORDS:
            yield sentences
            sentences, first = [], start
        sentences.append([word.replace(BLANK, "×" * len(BLANK)) for word in words.words[start:end]])
    yield sentences


def _questions(
    sentences: list[list[str]], entities: set[str], generator: random.Random
) -> Iterator[Cloze]:
    counts = Counter(word for sentence in sentences for word in sentence if word in entities)
    if len(counts) < 2:
        return
    for number, sentence in enumerate(sentences):
        askable = [word for word in sentence if counts[word] > 1 and sentence.count(word) == 1]
        # A repeated sentence would give its own answer away.
        if not askable or len(sentence) < _MIN_QUERY_WORDS or sentences.count(sentence) > 1:
            continue
        answer = generator.choice(askable)
        dealt = generator.sample(list(counts), len(counts))
        markers = {word: f"{MARKER}{i}" for i, word in enumerate(dealt)}
        hidden = [[markers.get(word, word) for word in one] for one in sentences]
        hidden[number][sentence.index(answer)] = BLANK
        yield Cloze(hidden, hidden[number], markers[answer])
