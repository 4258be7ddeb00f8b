"""JSON records: each is a document, or a question with its answer."""

import io
from dataclasses import replace
from typing import Any

from dureader.data.entries import Entry, stream_entries
from dureader.documents import Block, Document, Kind, as_documents
from dureader.errors import InputError
from dureader.files.limits import Limits, TooLong
from dureader.files.outline import outlined
from dureader.files.structure import check_cost, inferred_blocks, structured

_OWN_KEYS = ("text", "paragraphs", "id", "title", "page")


def read_records(name: str, text: str, limits: Limits) -> list[Document]:
    """Its errors name the file and the record."""
    documents: list[Document] = []
    characters = blocks = 0
    for entry in stream_entries(io.BytesIO(text.encode(errors="replace")), name):
        document, question = _record(entry)
        characters += len(document.text)
        try:
            check_cost(document.text, limits)
            limits.check_text(characters, blocks + len(documents))
        except TooLong as error:
            raise TooLong(f"{name}: {error}") from error
        documents.append(_entry(document, question) if question else structured(document))
        blocks += len(documents[-1].blocks)
    return documents


def _record(entry: Entry) -> tuple[Document, str]:
    """The record without blocks, and its question if it is a FAQ's."""
    fields, question = entry.fields(), ""
    other = {key: value for key, value in fields.items() if key not in _OWN_KEYS}
    try:
        if fields.get("text") is None and fields.get("paragraphs") is None:
            question, answer = (_words(other, key) for key in ("question", "answer"))
            title = fields.get("title") or question
            fields = fields | {"text": f"{question}\n{answer}", "title": title}
        (document,) = as_documents([fields])
    except InputError as error:
        raise entry.error(str(error).replace("documents[0]", "record")) from error
    key = f"{entry.file}#{entry.number}" if document.id in (None, "") else document.id
    return replace(document, id=key, name=entry.file, fields=other), question


def _words(fields: dict[str, Any], key: str) -> str:
    value = fields.pop(key, None)
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = "\n".join(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError("record needs 'text', 'paragraphs', or 'question' and 'answer' as strings")
    return str(value).strip()


def _entry(document: Document, question: str) -> Document:
    answer = [
        block._replace(level=block.level + 1) if block.kind == Kind.HEADING else block
        for block in inferred_blocks(document.text, len(question))
    ]
    return outlined(replace(document, blocks=(Block(Kind.HEADING, 0, len(question), 1), *answer)))
