"""The initial word and character tables of a network, by the method that the config names."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dureader.errors import InputError
from dureader.extractors.spans.vocabulary import PADDING, RESERVED, Vocabulary
from dureader.storage import atomic_file, sha256_of
from preprocess.cache import digest, turn_to_write
from preprocess.config import VectorSettings
from preprocess.store import Store
from preprocess.vectors.characters import character_vectors
from preprocess.vectors.glove import train_glove
from preprocess.vectors.pretrained import read_vectors

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_SPREAD = 0.4
"""Tables are scaled to this standard deviation, so that one learning rate suits every method."""


def word_vectors(cache: Path, settings: VectorSettings) -> "KeyedVectors | None":
    """Vectors for the cache's vocabulary, made once and kept in word2vec's binary format."""
    if settings.method == "random":
        return None
    from gensim.models import KeyedVectors

    source = sha256_of(_vector_file(settings)) if settings.method == "file" else None
    unused = {"file", "elmo_size", "elmo_updates"}
    key = digest([settings.model_dump(mode="json", exclude=unused), source])
    file, work = cache / f"vectors-{key}.bin", cache / f"vectors-{key}.work"
    with turn_to_write(file):
        if not file.exists():
            words, table = _make(Vocabulary.load(cache).words, cache, settings, work)
            vectors = KeyedVectors(table.shape[1])
            vectors.add_vectors(words, table)
            for rank, word in enumerate(words):  # gensim writes in order of this attribute.
                vectors.set_vecattr(word, "count", len(words) - rank)
            with atomic_file(file) as scratch:
                vectors.save_word2vec_format(str(scratch), binary=True)
        shutil.rmtree(work, ignore_errors=True)
    return KeyedVectors.load_word2vec_format(str(file), binary=True)


def initial_tables(
    cache: Path, vocabulary: Vocabulary, settings: VectorSettings
) -> tuple[np.ndarray, np.ndarray]:
    """The word and the character table. Entries without a trained vector get a random one."""
    generator = np.random.default_rng(settings.seed)

    def random(entries: list[str], size: int) -> np.ndarray:
        table = generator.standard_normal((len(entries) + RESERVED, size), np.float32) * _SPREAD
        table[PADDING] = 0
        return table

    vectors = word_vectors(cache, settings)
    words = random(vocabulary.words, vectors.vector_size if vectors else settings.size)
    if vectors:
        words[vocabulary.word_ids(vectors.index_to_key)] = _scaled(vectors.vectors)
    characters = random(vocabulary.characters, settings.character_size)
    if vocabulary.characters and settings.characters_from:
        characters[RESERVED:] = _scaled(
            character_vectors(settings.characters_from, vocabulary.characters, characters.shape[1])
        )
    return words, characters


def _scaled(table: np.ndarray) -> np.ndarray:
    return table * (_SPREAD / max(float(table.std()), 1e-9))


def _vector_file(settings: VectorSettings) -> Path:
    if settings.file is None or not settings.file.is_file():
        raise InputError(f"vectors.method is 'file', but vectors.file ({settings.file}) is no file")
    return settings.file


def _make(
    words: list[str], cache: Path, settings: VectorSettings, work: Path
) -> tuple[list[str], np.ndarray]:
    if not words:
        raise InputError("No word is frequent enough for a vector; lower vectors.min_count")
    if settings.method == "file":
        return read_vectors(_vector_file(settings), words)
    corpus = Store(cache / "train").corpus
    if settings.method == "glove":
        return words, train_glove(corpus, len(words) + RESERVED, settings, work)[RESERVED:]
    from gensim.models import FastText, Word2Vec

    trainer = FastText if settings.method == "fasttext" else Word2Vec
    # Chinese words are short, so fastText's pieces are too.
    pieces = {"min_n": 1, "max_n": 3, "bucket": 4 * len(words)} if trainer is FastText else {}
    trained = trainer(
        Sentences(corpus, words),
        sg=1,
        vector_size=settings.size,
        window=settings.window,
        epochs=settings.epochs,
        min_count=1,
        seed=settings.seed,
        workers=settings.gensim_threads,
        **pieces,
    )
    return words, trained.wv[words]


class Sentences:
    """The corpus as lists of known words, streamed as often as gensim asks."""

    def __init__(self, corpus: np.ndarray, words: list[str]) -> None:
        self._corpus, self._words = corpus, words

    def __iter__(self) -> Iterator[list[str]]:
        longest = 10_000  # gensim ignores the rest of a longer sentence.
        for start in range(0, len(self._corpus), longest):
            ids = np.asarray(self._corpus[start : start + longest])
            for text in np.split(ids, np.flatnonzero(ids == PADDING)):
                yield [self._words[i - RESERVED] for i in text.tolist() if i >= RESERVED]
