"""A file's documents on their way to the page and back. The server keeps no upload."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from dureader.documents import Block, Kind
from dureader.documents import Document as Source
from dureader.errors import InputError
from dureader.files import extract
from dureader.files.limits import TooLong
from serve.web import limits
from serve.web.schemas import Document

_KEPT = ("text", "page", "pages", "scanned_pages", "notes")
_NUMBER = np.dtype("<i4")
_TEXTUAL = {Kind.HEADING, Kind.PARAGRAPH, Kind.ITEM, Kind.CODE, Kind.ARTICLE, Kind.TABLE}
_HOLDS = {None: _TEXTUAL, Kind.ARTICLE: _TEXTUAL, Kind.TABLE: {Kind.ROW}, Kind.ROW: {Kind.CELL}}
_DEEPEST = 16
_Name = Annotated[str | None, Field(max_length=limits.NAME_CHARACTERS)]


def extracted(name: str, path: Path, encoding: str | None = None) -> list[dict[str, Any]]:
    try:
        sources = extract(name, path.read_bytes(), encoding, limits.FILES)
        if len(sources) > limits.DOCUMENTS:
            raise TooLong(f"{name}: {len(sources):,} records; the limit is {limits.DOCUMENTS}")
    except TooLong as error:
        raise TooLong(f"{error}. Index it with 'dureader index'.") from error
    if not any(one.text.strip() for one in sources):
        raise InputError(f"{name}: it holds no text")
    return list(map(_sent, sources))


def _sent(document: Source) -> dict[str, Any]:
    """Names are cut to what a request may bring back."""
    names = {key: getattr(document, key) for key in ("title", "id", "name")}
    names["date"] = document.fields.get("date")
    return (
        {key: getattr(document, key) for key in _KEPT}
        | {key: None if name is None else _cut(str(name)) for key, name in names.items()}
        | {"blocks": _packed(document.blocks)}
    )


def _cut(name: str) -> str:
    return name[: limits.NAME_CHARACTERS].encode(errors="replace").decode()


class PageDocument(Document):
    """Pasted text, or what `extracted` gave. Any client may send it, so nothing is trusted."""

    name: _Name = None
    pages: list[Annotated[tuple[int, int], Field(strict=False)]] = Field(
        [], max_length=limits.UPLOAD_PAGES, fail_fast=True
    )
    blocks: str = ""
    """Packed, because a list of numbers costs ten times the memory to parse."""
    date: _Name = None
    """Of a file's fields, only this bears on an answer: it tells two versions apart."""

    def source(self) -> Source:
        plain = super().source()
        blocks = _Blocks(self.blocks, len(plain.text)) if self.blocks else ()
        pages, fields = tuple(sorted(self.pages)), {**plain.fields, "date": self.date or ""}
        return replace(plain, blocks=blocks, pages=pages, name=self.name, fields=fields)


class _Blocks(Sequence[Block]):
    """Unpacked and checked when they are first read, which is when the request has its turn."""

    def __init__(self, packed: str, length: int) -> None:
        self._packed, self._length = packed, length

    def __len__(self) -> int:
        """Known without unpacking, so that it can decide where the request waits."""
        return len(self._packed) * 3 // 4 // (len(Block._fields) * _NUMBER.itemsize) or 1

    def __getitem__(self, index: Any) -> Any:
        return self._blocks[index]

    def __iter__(self) -> Iterator[Block]:
        return iter(self._blocks)

    @cached_property
    def _blocks(self) -> tuple[Block, ...]:
        try:
            numbers = np.frombuffer(base64.b64decode(self._packed, validate=True), _NUMBER)
            rows = numbers.reshape(-1, len(Block._fields))
            if len(rows) > 2 * self._length + _DEEPEST or (rows < 0).any():
                raise ValueError
            blocks = tuple(Block(Kind(kind), *rest) for kind, *rest in rows.tolist())
            _check(blocks, self._length)
        except ValueError as error:
            raise InputError("documents: a file's blocks are damaged. Add it again.") from error
        return blocks


def _packed(blocks: Sequence[Block]) -> str:
    return base64.b64encode(np.array(blocks, _NUMBER).tobytes()).decode()


def _check(blocks: Sequence[Block], length: int) -> None:
    """Raises ValueError unless the blocks nest in order, as every format writes them."""
    # A table lists each cell in every row that it reaches.
    reaches = (min(one.rows, len(blocks)) for one in blocks if one.kind == Kind.CELL)
    if sum(reaches) > 20 * len(blocks) + 100_000:
        raise ValueError
    holders: list[Block] = []
    reached, row, column = 0, -1, 0
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        while holders and _is_past(block, holders[-1]):
            reached = holders.pop().end
        holder = holders[-1] if holders else None
        sound = (
            block.kind in _HOLDS[holder.kind if holder else None]
            and reached <= block.start <= block.end <= (holder.end if holder else length)
            and (block.start < block.end or block.kind == Kind.CELL)
            and min(block.rows, block.columns) > 0
            and len(holders) < _DEEPEST
        )
        if block.kind in (Kind.TABLE, Kind.ROW):
            sound = sound and following is not None and following.kind in _HOLDS[block.kind]
        if block.kind == Kind.TABLE:
            row = -1
        elif block.kind == Kind.ROW:
            sound, row, column = sound and block.row > row, block.row, 0
        elif block.kind == Kind.CELL:
            sound = sound and block.row == row and column <= block.column < holders[-2].columns
            column = block.column + 1
        if not sound:
            raise ValueError
        if block.kind in _HOLDS:
            holders.append(block)
        reached = block.start if block.kind in _HOLDS else block.end


def _is_past(block: Block, holder: Block) -> bool:
    """Only an article ends where a block of a kind that it could hold begins."""
    if block.kind not in _HOLDS[holder.kind]:
        return True
    return holder.kind == Kind.ARTICLE and block.start >= holder.end
