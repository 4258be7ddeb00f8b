"""Reads a pretrained vector file: word2vec's text or binary format, or GloVe's text."""

import bz2
import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dureader.errors import InputError
from dureader.text.clean import fold

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}


def read_vectors(file: Path, vocabulary: list[str]) -> tuple[list[str], np.ndarray]:
    """The vocabulary's words that the file has, and their vectors. Other rows are not kept."""
    wanted = set(vocabulary)
    found: dict[str, np.ndarray] = {}
    binary = ".bin" in map(str.lower, file.suffixes)
    for word, vector in _binary_rows(file) if binary else _text_rows(file, wanted):
        folded = fold(word)
        if folded in wanted and (folded == word or folded not in found):
            found[folded] = vector
    if not found:
        raise InputError(f"{file} has no vector for any word of the training data")
    return list(found), np.array(list(found.values()), dtype=np.float32)


def _binary_rows(file: Path) -> Iterator[tuple[str, np.ndarray]]:
    from gensim.models import KeyedVectors

    try:
        vectors = KeyedVectors.load_word2vec_format(str(file.resolve()), binary=True)
    except (ValueError, EOFError) as error:
        raise InputError(f"{file} is not in word2vec's binary format ({error})") from error
    return zip(vectors.index_to_key, vectors.vectors, strict=True)


def _text_rows(file: Path, wanted: set[str]) -> Iterator[tuple[str, np.ndarray]]:
    """Streamed, because published Chinese tables run to millions of rows."""
    opener = _OPENERS.get(file.suffix.lower(), open)
    size, number = None, 0
    try:
        with opener(file, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):  # noqa: B007
                word, _, rest = line.replace("\t", " ").strip(" \n").partition(" ")
                header = size is None and word.isdigit() and rest.strip().isdigit()
                if header or fold(word) not in wanted:
                    continue
                vector = np.array(rest.split(), dtype=np.float32)
                size = size or len(vector)
                if not size or len(vector) != size or not np.isfinite(vector).all():
                    raise ValueError(f"expected {size or 'some'} finite numbers after the word")
                yield word, vector
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text. A binary file must end in .bin.") from error
    except (ValueError, EOFError, OSError, zlib.error) as error:
        raise InputError(f"{file}, line {number}: {error}") from error
