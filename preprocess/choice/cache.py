"""The vocabulary and corpus of a cloze or multiple-choice set, laid out for the vector trainers."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dureader.extractors.spans.vocabulary import Vocabulary
from dureader.storage import atomic_folder, sha256_of
from preprocess.cache import digest, turn_to_write
from preprocess.choice.question import ChoiceQuestion
from preprocess.config import Config
from preprocess.folder import check_same_data
from preprocess.shards import END_OF_TEXT, Shard
from preprocess.store import write_store
from preprocess.vectors.characters import pretrained_characters

_VERSION = "choice 1"


def prepare_words(train: Sequence[ChoiceQuestion], config: Config, out: Path) -> Path:
    """Write the vocabulary and the corpus to the cache if they are new, and return its folder."""
    settings = config.vectors
    key = [
        _VERSION,
        [list(map(sha256_of, files)) for files in (config.data.train, config.data.dev)],
        config.reading.model_dump(),
        settings.model_dump(include={"max_words", "min_count", "characters_from"}),
    ]
    cache = (config.data.cache or out / "cache") / digest(key)
    check_same_data(out, cache.name)
    with turn_to_write(cache):
        if not cache.exists():
            _write(cache, train, config)
    return cache


def _write(cache: Path, train: Sequence[ChoiceQuestion], config: Config) -> None:
    settings = config.vectors
    texts = dict.fromkeys(  # A passage counts once, however many questions it has.
        tuple(text)
        for item in train
        for text in (item.passage, item.question, *([] if item.cloze else item.candidates))
    )
    counts = Counter(word for text in texts for word in text)
    common = [w for w, n in counts.most_common(settings.max_words) if n >= settings.min_count]
    characters: list[str] = []
    if config.reading.characters:
        source = settings.characters_from
        characters = list(pretrained_characters(source) if source else Counter("".join(counts)))
    vocabulary = Vocabulary(common, characters)
    types = {word: i for i, word in enumerate([END_OF_TEXT, *counts])}
    arrays = {
        "corpus": np.array([types[word] for text in texts for word in (*text, END_OF_TEXT)]),
        "tokens": np.zeros(0, np.int32),
        "lengths": np.zeros(0, np.int32),
        "counts": np.zeros((0, 2), np.int32),
    }
    with atomic_folder(cache) as folder:
        vocabulary.save(folder)
        write_store([Shard(arrays, list(types), "", {})], vocabulary, folder / "train")
