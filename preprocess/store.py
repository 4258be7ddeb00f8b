"""The example cache: flat arrays on disk, appended shard by shard and memory-mapped to read."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from dureader.extractors.spans.inputs import Example, Tokens
from dureader.extractors.spans.vocabulary import PADDING, Vocabulary
from dureader.storage import read_json, write_json
from preprocess.labels.locate import SpanLabel
from preprocess.shards import END_OF_TEXT, Shard, unpack


def write_store(shards: Iterable[Shard], vocabulary: Vocabulary, folder: Path) -> None:
    folder.mkdir()
    layout: dict[str, tuple[str, list[int]]] = {}
    with ExitStack() as stack:
        files = {}
        for shard in shards:
            arrays = dict(shard.arrays)
            ids, tokens = vocabulary.word_ids(shard.types), arrays.pop("tokens")
            ids[shard.types.index(END_OF_TEXT)] = PADDING
            arrays["corpus"], arrays["words"] = ids[arrays["corpus"]], ids[tokens]
            spellings = [word or " " for word in shard.types]
            arrays["characters"] = vocabulary.character_ids(spellings)[tokens]
            for name, array in arrays.items():
                if name not in files:
                    files[name] = stack.enter_context((folder / f"{name}.bin").open("wb"))
                    layout[name] = array.dtype.str, [0, *array.shape[1:]]
                files[name].write(array.tobytes())
                layout[name][1][0] += len(array)
    write_json(folder / "layout.json", layout)


class Store:
    """A split's labelled examples. Only their index is held in memory."""

    def __init__(self, folder: Path) -> None:
        self._arrays = {
            name: np.memmap(folder / f"{name}.bin", dtype, "r", shape=tuple(shape))
            if np.prod(shape)
            else np.zeros(shape, dtype)
            for name, (dtype, shape) in read_json(folder / "layout.json").items()
        }
        self._bounds = _offsets(self._arrays["lengths"])
        self._first_text = _offsets(self._arrays["counts"][:, 0])
        self._first_label = _offsets(self._arrays["counts"][:, 1])
        self._first_byte = _offsets(self._arrays.get("packed_sizes", np.zeros(0)))
        self.sizes = self._bounds[self._first_text[1:]] - self._bounds[self._first_text[:-1] + 1]
        """The number of words in each example's passages."""

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def corpus(self) -> np.ndarray:
        """Word ids of every question and whole document, with a padding id after each text."""
        return self._arrays["corpus"]

    def example(self, index: int) -> Example:
        first, stop = self._first_text[index : index + 2]
        bounds = self._bounds[first : stop + 1]
        own = slice(bounds[0], bounds[-1])
        if "packed" in self._arrays:
            packed = self._arrays["packed"][slice(*self._first_byte[index : index + 2])]
            features = unpack(packed, own.stop - own.start)
        else:
            features = self._arrays["features"][own]
        arrays = self._arrays["words"][own], self._arrays["characters"][own], features
        question, *passages = map(Tokens, *(np.split(x, bounds[1:-1] - own.start) for x in arrays))
        return Example(question, passages)

    def labels(self, index: int) -> list[SpanLabel]:
        rows = self._arrays["labels"][slice(*self._first_label[index : index + 2])].tolist()
        return [SpanLabel(int(p), int(start), int(end), quality) for p, start, end, quality in rows]


def _offsets(counts: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
