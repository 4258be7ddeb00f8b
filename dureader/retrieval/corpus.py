"""A collection's documents and passages: as objects (`Given`), or in storable arrays (`Corpus`)."""

import json
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, overload

import numpy as np

from dureader.documents import Block, Document, Kind
from dureader.retrieval.passages import Passage, split

_KINDS = tuple(Kind)
_RECORDED = ("title", "id", "page", "name", "fields", "pages", "scanned_pages", "notes")
_COLUMNS = ("text", "records", "blocks", "cuts")
_CUT_WIDTH = 8
_LONG = 20_000  # Bytes. A longer document is decoded once and kept.


class Given:
    """Documents that a caller holds."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.passages = [p for n, document in enumerate(documents) for p in split(document, n)]
        self.owners = np.array([passage.number for passage in self.passages], np.intp)

    def __len__(self) -> int:
        return len(self.documents)

    def passage(self, number: int, score: float = 0.0) -> Passage:
        return replace(self.passages[number], score=score)

    @cached_property
    def labels(self) -> list[Mapping[str, Any]]:
        """What each document can be filtered by."""
        return [vars(document) for document in self.documents]


@dataclass(frozen=True)
class Corpus:
    """Documents and their passages, packed into arrays.

    Each array holds all documents' rows end to end. No row refers to another document, so an update
    can copy documents from one corpus to another without decoding them.
    """

    text: np.ndarray
    """The documents' text in UTF-8."""
    records: np.ndarray
    """For each document, JSON with its other fields and its passages' lists of headings."""
    blocks: np.ndarray
    """One row for each `Block`."""
    cuts: np.ndarray
    """One row for each `Passage`: its start, end, reach, lead, kind and section's number."""
    firsts: np.ndarray
    """[documents + 1, 4]: where each document starts in the four arrays above, then their ends."""
    _decoded: dict[int, tuple[Document, list[list[str]]]] = field(default_factory=dict, init=False)

    @classmethod
    def join(cls, runs: Sequence[tuple["Corpus", range]]) -> "Corpus":
        """A corpus made of the given ranges of other corpora's documents, in that order."""
        if len(runs) == 1 and len(runs[0][0]) == len(runs[0][1]):
            return runs[0][0]
        columns = {
            name: np.concatenate(
                [
                    getattr(c, name)[c.firsts[run.start, n] : c.firsts[run.stop, n]]
                    for c, run in runs
                ]
            )
            for n, name in enumerate(_COLUMNS)
        }
        sizes = [np.diff(c.firsts[run.start : run.stop + 1], axis=0) for c, run in runs]
        return cls(**columns, firsts=np.concatenate([runs[0][0].firsts[:1], *sizes]).cumsum(0))

    def __len__(self) -> int:
        return len(self.firsts) - 1

    @cached_property
    def owners(self) -> np.ndarray:
        """For each passage, the number of its document."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.firsts[:, -1]))

    def passages_of(self, documents: range) -> range:
        """The numbers of the passages of a range of documents."""
        return range(self.firsts[documents.start, -1], self.firsts[documents.stop, -1])

    def passage(self, number: int, score: float = 0.0) -> Passage:
        owner = int(self.owners[number])
        document, sections = self._read(owner)
        start, end, first, last, lead_start, lead_end, kind, section = self.cuts[number].tolist()
        lead = (lead_start, lead_end) if lead_end else None
        path = tuple(sections[section])
        return Passage(document, start, end, path, (first, last), _KINDS[kind], lead, owner, score)

    @cached_property
    def labels(self) -> list[Mapping[str, Any]]:
        """What each document can be filtered by."""
        bounds, wanted = self.firsts[:, 1].tolist(), {*_RECORDED} - {"pages"}
        records = (json.loads(_decode(self.records[a:b])) for a, b in pairwise(bounds))
        return [{key: record[key] for key in wanted if key in record} for record in records]

    def _read(self, number: int) -> tuple[Document, list[list[str]]]:
        if number in self._decoded:
            return self._decoded[number]
        text, record, blocks, _ = map(slice, *self.firsts[number : number + 2].tolist())
        fields = json.loads(_decode(self.records[record]))
        sections = fields.pop("sections")
        fields["pages"] = map(tuple, fields.get("pages", ()))
        for name in _RECORDED[5:]:
            fields[name] = tuple(fields.get(name, ()))
        document = Document(
            _decode(self.text[text]), blocks=_LazyBlocks(self.blocks[blocks]), **fields
        )
        if text.stop - text.start > _LONG:
            self._decoded[number] = document, sections
        return document, sections


class CorpusWriter:
    """Makes a `Corpus` one document at a time, so that their objects need not pile up."""

    def __init__(self) -> None:
        self._text, self._records = bytearray(), bytearray()
        self._blocks, self._cuts = array("i"), array("i")
        self._firsts = array("q", [0] * len(_COLUMNS))

    def add(self, documents: Iterable[Document]) -> Iterator[Passage]:
        """Yield the documents' passages. Each document is stored as the iteration passes it."""
        for document in documents:
            sections: dict[tuple[str, ...], int] = {}
            for one in split(document):
                section = sections.setdefault(one.section, len(sections))
                lead = one.lead or (0, 0)
                self._cuts.extend((one.start, one.end, *one.reach, *lead, one.kind, section))
                yield one
            values = ((name, getattr(document, name)) for name in _RECORDED)
            record = {name: value for name, value in values if value not in (None, (), {})}
            record["sections"] = list(sections)
            self._records += _encode(json.dumps(record, ensure_ascii=False))
            self._text += _encode(document.text)
            self._blocks.extend(chain.from_iterable(document.blocks))
            blocks, cuts = len(self._blocks) // len(Block._fields), len(self._cuts) // _CUT_WIDTH
            self._firsts.extend((len(self._text), len(self._records), blocks, cuts))

    def corpus(self) -> Corpus:
        return Corpus(
            np.frombuffer(self._text, np.uint8),
            np.frombuffer(self._records, np.uint8),
            np.frombuffer(self._blocks, np.int32).reshape(-1, len(Block._fields)),
            np.frombuffer(self._cuts, np.int32).reshape(-1, _CUT_WIDTH),
            np.frombuffer(self._firsts, np.int64).reshape(-1, len(_COLUMNS)),
        )


class _LazyBlocks(Sequence[Block]):
    """Acts as the tuple of a stored document's blocks, but makes each only when it is accessed."""

    def __init__(self, rows: np.ndarray) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, where: int) -> Block: ...
    @overload
    def __getitem__(self, where: slice) -> tuple[Block, ...]: ...
    def __getitem__(self, where: int | slice) -> Block | tuple[Block, ...]:
        rows = self._rows[where].tolist()
        return tuple(map(_block, rows)) if isinstance(where, slice) else _block(rows)

    def __iter__(self) -> Iterator[Block]:
        return chain.from_iterable(self[n : n + 1024] for n in range(0, len(self), 1024))

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, Sequence) and tuple(self) == tuple(other))


def _block(row: list[int]) -> Block:
    return Block(_KINDS[row[0]], *row[1:])


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _decode(data: np.ndarray) -> str:
    return str(data.data, "utf-8", "surrogatepass")
