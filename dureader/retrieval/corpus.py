"""The text of a collection, split into passages, in arrays that can be memory-mapped."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from dureader.documents import Document

PASSAGE_LENGTH = 600
_CUTS = [re.compile(p) for p in (r"\n", r"[。！？!?；][”’」』）)]*|\.\s", r"[，、,;：:\s]")]


def split(text: str) -> Iterator[tuple[int, int]]:
    """Spans that cover the text, each cut at the strongest boundary near an even share."""
    start = 0
    while (rest := len(text) - start) > PASSAGE_LENGTH:
        share = rest // -(-rest // PASSAGE_LENGTH)
        end = start + share
        for pattern in _CUTS:
            cuts = pattern.finditer(text, start + share // 2, start + PASSAGE_LENGTH)
            if distances := [(abs(cut.end() - end), cut.end()) for cut in cuts]:
                end = min(distances)[1]
                break
        yield start, end
        start = end
    yield start, len(text)


@dataclass(frozen=True)
class Corpus:
    records: list[dict[str, Any]]
    """Each source's fields other than its text."""
    text: np.ndarray
    """The code points of all sources, end to end."""
    cuts: np.ndarray
    """Passage `p` is `text[cuts[p]:cuts[p + 1]]`."""
    firsts: np.ndarray
    """Source `s` has the passages from `firsts[s]` up to `firsts[s + 1]`."""

    @classmethod
    def of(cls, sources: Sequence[Document]) -> "Corpus":
        text = np.empty(sum(len(source.text) for source in sources), "<u4")
        records, cuts, firsts = [], [0], [0]
        kept = ("title", "id", "page", "pages", "scanned_pages")
        for source in sources:
            base = cuts[-1]
            cuts += [base + end for _, end in split(source.text)]
            firsts.append(len(cuts) - 1)
            encoded = source.text.encode("utf-32-le", "surrogatepass")
            text[base : cuts[-1]] = np.frombuffer(encoded, "<u4")
            fields = vars(source).items()
            records.append({k: v for k, v in fields if k in kept and v not in (None, ())})
        return cls(records, text, np.array(cuts, np.int64), np.array(firsts, np.int64))

    def __len__(self) -> int:
        return len(self.cuts) - 1

    def owners(self, passages: np.ndarray) -> np.ndarray:
        """The source of each passage."""
        return self.firsts.searchsorted(passages, "right") - 1

    def offset(self, source: int, passage: int) -> int:
        """Where a passage starts in its source's text."""
        return int(self.cuts[passage] - self.cuts[self.firsts[source]])

    def source(self, number: int, passages: range | None = None) -> Document:
        """A source, or with `passages` only that stretch of its text."""
        if passages is None:
            passages = range(self.firsts[number], self.firsts[number + 1])
        fields = self.records[number]
        return Document(
            text=self._text(passages.start, passages.stop),
            title=fields.get("title"),
            id=fields.get("id"),
            pages=tuple((start, page) for start, page in fields.get("pages", ())),
            page=fields.get("page"),
            scanned_pages=tuple(fields.get("scanned_pages", ())),
        )

    def searchable(self) -> Iterator[str]:
        """Each passage under its source's title, which often names what the passage is about."""
        for record, (first, stop) in zip(self.records, pairwise(self.firsts), strict=True):
            title = record.get("title", "")[:PASSAGE_LENGTH]
            for passage in range(first, stop):
                yield f"{title}\n{self._text(passage, passage + 1)}"

    def _text(self, first: int, stop: int) -> str:
        codes = self.text[self.cuts[first] : self.cuts[stop]]
        return codes.tobytes().decode("utf-32-le", "surrogatepass")
