"""An example: one question, the rows that it is shown with, and what each row should give."""

import json
import lzma
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from dureader.storage import atomic_file

Range = tuple[int, int]
Pieces = tuple[tuple[str, int | None], ...]
SUFFIX = ".lessons"  # As in the caches of stored runs.
NO_SPAN = (0, 0)
NO_SIDE = "None"
VERDICTS = ("Yes", "No", "Depends", NO_SIDE)


class LabelledPassage(NamedTuple):
    """A row with its labels. Ranges are in the document. A label that is None teaches nothing."""

    path: str
    pieces: Pieces
    right: bool
    weight: float = 1.0
    span: Range | None = None
    """`NO_SPAN` if no short answer stands in the row."""
    evidence: tuple[Range, ...] | None = None
    verdict: str | None = None
    relevance: float | None = None
    """A teacher's logit, to which the row's own is held."""


class Example(NamedTuple):
    question: str
    rows: list[LabelledPassage]
    source: str = ""
    """Where it came from, by which held examples are scored."""
    follows: bool = False
    """Whether it shares a training step with the example before it, to which it is a contrast."""

    @property
    def size(self) -> int:
        """The characters that are read."""
        pieces = sum(len(text) for row in self.rows for text, _ in row.pieces)
        return pieces + sum(len(self.question) + len(row.path) for row in self.rows)


def write_examples(file: Path, examples: Iterable[Example]) -> None:
    """Each text is stored once, since a passage is the rival of many questions."""
    texts: dict[Pieces, int] = {}
    packed = [
        (question, [(r.path, texts.setdefault(r.pieces, len(texts)), *r[2:]) for r in rows], *rest)
        for question, rows, *rest in examples
    ]
    data = json.dumps([list(texts), packed], ensure_ascii=False, separators=(",", ":"))
    with atomic_file(file) as scratch:
        scratch.write_bytes(lzma.compress(data.encode(errors="backslashreplace")))


def read_examples(file: Path) -> list[Example]:
    stored, packed = json.loads(lzma.decompress(file.read_bytes()))
    texts = [tuple(map(tuple, pieces)) for pieces in stored]

    def shown(path: str, text: int, right: bool, weight: float, *labels: list) -> LabelledPassage:
        return LabelledPassage(path, texts[text], right, weight, *map(_as_tuples, labels))

    return [Example(asked, [shown(*row) for row in rows], *rest) for asked, rows, *rest in packed]


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
