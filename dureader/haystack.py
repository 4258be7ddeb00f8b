"""Components of a Haystack pipeline: our file reader, reranker and reader. Needs the extra."""

import hashlib
import json
import logging
import mimetypes
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from dureader.documents import Document as Text
from dureader.errors import InputError, check_top_k, needs_extra
from dureader.files.folders import named, read_paths
from dureader.files.formats import SUFFIXES, check_encoding, extract
from dureader.query.terms import ASKING, COURTESY
from dureader.reader import Reader
from dureader.records import THRESHOLD, Answer, Computed, Length
from dureader.reranking import document_shares
from dureader.retrieval.passages import split
from dureader.retrieval.portable import self_contained, structure_of, with_structure

# Haystack sends usage statistics and stores a user id, unless this is set before it is imported.
os.environ.setdefault("HAYSTACK_TELEMETRY_ENABLED", "False")

with needs_extra("haystack", "The Haystack component"):
    from haystack import Document, ExtractedAnswer, component
    from haystack.components.converters.utils import normalize_metadata
    from haystack.dataclasses import ByteStream

_log = logging.getLogger(__name__)
_Meta = dict[str, Any]
_ARCHIVE_PARTS = {b"word/document": ".docx", b"ppt/presentation": ".pptx", b"xl/workbook": ".xlsx"}


@component
class DuReaderConverter:
    """Reads files, folders and byte streams into Haystack documents that keep their structure.

    Args:
        unit: "passage" for one document a passage, or "document" for one a file or record.
        encoding: That of the text files. By default it is detected for each.

    Example:
        >>> store.write_documents(DuReaderConverter().run(["manuals"])["documents"])
    """

    def __init__(self, unit: str = "passage", encoding: str | None = None) -> None:
        if unit not in ("passage", "document"):
            raise InputError(f"'unit' must be 'passage' or 'document', not {unit!r}")
        check_encoding(encoding)
        self.unit, self.encoding = unit, encoding

    @component.output_types(documents=list[Document])
    def run(
        self, sources: list[str | Path | ByteStream], meta: _Meta | list[_Meta] | None = None
    ) -> dict[str, Any]:
        if isinstance(sources, str | Path | ByteStream):
            raise InputError("'sources' must be a list of paths or byte streams")
        documents: list[Document] = []
        names: set[str] = set()
        for source, given in zip(sources, normalize_metadata(meta, len(sources)), strict=True):
            added = source.meta | given if isinstance(source, ByteStream) else given
            try:
                texts = self._read(source, added, names)
            except InputError as error:  # As Haystack's own converters do.
                _log.warning("Skipped %s", error)
                continue
            documents += (one for text in texts for one in self._documents(text, added))
        return {"documents": documents}

    def _read(self, source: str | Path | ByteStream, meta: _Meta, names: set[str]) -> list[Text]:
        """Read one source. Its ids avoid the `names` of earlier sources, and are added to them."""
        if not isinstance(source, ByteStream):
            return read_paths([Path(source)], self.encoding, _log.warning, names=names)
        given = meta.get("file_path") or meta.get("file_name")
        file = named(Path(given or _made_up_name(source)), None, names)
        texts = extract(file.name, source.data, self.encoding)
        untitled = None if given else file.path.stem
        return [replace(one, title=None) if one.title == untitled else one for one in texts]

    def _documents(self, whole: Text, added: _Meta) -> Iterator[Document]:
        fields = {key: _storable(value) for key, value in whole.fields.items()}
        fields |= {"file_path": whole.name, "source_id": str(whole.id), "title": whole.title}

        def document(text: Text, section: tuple[str, ...], start: int, end: int) -> Document:
            place = {"section": " > ".join(section), "page_number": text.page_at(0)}
            ours = {"start": start, "end": end, "structure": structure_of(text)}
            meta = fields | place | added | ours
            return Document(
                content=text.text, meta={k: v for k, v in meta.items() if v is not None}
            )

        if self.unit == "document":
            yield document(whole, (), 0, len(whole.text))
        else:
            for one in split(whole):
                yield document(self_contained(one), one.section, one.start, one.end)


class _WithModel:
    def _configure(
        self, model: str | os.PathLike[str] | None, precision: str | None, top_k: int
    ) -> None:
        # Haystack saves a pipeline from the attributes that are named as these arguments.
        self.model = None if model is None else os.fspath(model)
        self.precision, self.top_k = precision, top_k
        self._reader: Reader | None = None

    def warm_up(self) -> None:
        self._loaded()

    def _loaded(self) -> Reader:
        self._reader = self._reader or Reader.load(self.model, precision=self.precision)
        return self._reader


@component
class DuReaderRanker(_WithModel):
    """Orders `documents` by the model's belief that each is the one that answers `query`.

    Args:
        model: A model's folder or name, as for `Reader.load`. By default, the built-in model.
        precision: "fp32" or "int8", as for `Reader.load`.
        top_k: The most documents to return, unless a run gives another number.

    Example:
        >>> DuReaderRanker(top_k=5).run("整机保修多久？", documents)["documents"]
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        precision: str | None = None,
        top_k: int = 10,
    ) -> None:
        self._configure(model, precision, top_k)

    @component.output_types(documents=list[Document])
    def run(
        self, query: str, documents: list[Document], top_k: int | None = None
    ) -> dict[str, Any]:
        check_top_k(top_k := self.top_k if top_k is None else top_k)
        # Joined retrievers may each have found the same document.
        unique = list({one.id: one for one in documents}.values())
        shares = document_shares(self._loaded().model, query, list(map(_text, unique)))
        ranked = sorted(zip(unique, shares, strict=True), key=lambda pair: -pair[1])
        return {"documents": [replace(one, score=share) for one, share in ranked[:top_k]]}


@component
class DuReaderReader(_WithModel):
    """Finds the answer to `query` in `documents`, which come best first, as from a retriever.

    Args:
        model: A model's folder or name, as for `Reader.load`. By default, the built-in model.
        precision: "fp32" or "int8", as for `Reader.load`.
        top_k: The most answers to return, unless a run gives another number.

    Example:
        >>> DuReaderReader().run("整机保修多久？", documents)["answers"][0].data
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        precision: str | None = None,
        top_k: int = 3,
    ) -> None:
        self._configure(model, precision, top_k)

    @component.output_types(
        answers=list[ExtractedAnswer],
        parts=list[ExtractedAnswer],
        computed=Computed | None,
        no_answer=float | None,
        abstains=bool,
        yesno=str | None,
        yesno_score=float | None,
        entity_answers=list[str],
    )
    def run(
        self,
        query: str,
        documents: list[Document],
        top_k: int | None = None,
        length: Length = "auto",
        history: list[Any] | None = None,
        threshold: float = THRESHOLD,
    ) -> dict[str, Any]:
        texts, top_k = list(map(_text, documents)), self.top_k if top_k is None else top_k
        result = self._loaded().answer(
            query, texts, top_k, length=length, history=history or (), threshold=threshold
        )
        return {
            "answers": [_extracted(query, one, documents[one.document]) for one in result.answers],
            "parts": [_extracted(query, one, documents[one.document]) for one in result.parts],
            "computed": result.computed,
            "no_answer": result.no_answer,
            "abstains": result.abstains,
            "yesno": result.yesno,
            "yesno_score": result.yesno_score,
            "entity_answers": list(result.entity_answers),
        }


def opensearch_options() -> dict[str, Any]:
    """The `settings` and `mappings` of an `OpenSearchDocumentStore` for Chinese, with no plugin.

    As in our own index, the terms are characters and their pairs, and a question's asking words
    are not searched for. `structure` is stored and not indexed. Store whole files, so that the
    reader sees whole tables and procedures.

    Example:
        >>> store = OpenSearchDocumentStore(hosts="http://localhost:9200", **opensearch_options())
        >>> store.write_documents(DuReaderConverter("document").run(["manuals"])["documents"])
        >>> retriever = OpenSearchBM25Retriever(document_store=store, top_k=10)
    """
    analyzers, fields = {}, {}
    for name, last in (("characters", []), ("pairs", ["cjk_bigram"])):
        analyzers[name] = {"tokenizer": "standard", "filter": ["cjk_width", "lowercase", *last]}
        analyzers[f"asked_{name}"] = analyzers[name] | {"char_filter": ["asking"]}
        fields[name] = {"type": "text", "analyzer": name, "search_analyzer": f"asked_{name}"}
    asking = f"{COURTESY.pattern}|{ASKING.pattern}|[吗呢]"
    filters = {"asking": {"type": "pattern_replace", "pattern": asking, "replacement": " "}}
    keyword = {"type": "keyword", "ignore_above": 1000}
    return {
        "settings": {
            "analysis": {"analyzer": analyzers, "char_filter": filters},
            "index.query.default_field": ["content", "content.pairs"],
        },
        "mappings": {
            "date_detection": False,  # Or one document's 2026-01-01 would refuse another's 待定.
            "dynamic_templates": [{"text": {"match_mapping_type": "string", "mapping": keyword}}],
            "properties": {
                "content": fields["characters"] | {"fields": {"pairs": fields["pairs"]}},
                "structure": {"type": "text", "index": False},
            },
        },
    }


def _made_up_name(stream: ByteStream) -> str:
    """A name for a stream without one: a hash, and the suffix of its MIME type or its contents."""
    suffix = mimetypes.guess_extension(stream.mime_type or "")
    if suffix not in SUFFIXES:
        marks = _ARCHIVE_PARTS if stream.data.startswith(b"PK\3\4") else {}
        parts = (end for part, end in marks.items() if part in stream.data)
        suffix = next(parts, ".pdf" if stream.data.startswith(b"%PDF-") else ".txt")
    return f"{hashlib.sha256(stream.data).hexdigest()[:16]}{suffix}"


def _text(document: Document) -> Text:
    meta = document.meta
    title, page = meta.get("title"), meta.get("page_number")
    plain = Text(
        document.content or "",
        title if isinstance(title, str) else None,
        page=int(page) if isinstance(page, int | float) else None,
    )
    text = with_structure(plain, meta.get("structure"))
    return plain if text is plain else replace(text, name=meta.get("file_path"), fields=meta)


def _extracted(query: str, answer: Answer, document: Document) -> ExtractedAnswer:
    start, end, context = answer.start, answer.end, answer.context_start
    return ExtractedAnswer(
        query=query,
        score=answer.score,
        data=answer.text,
        document=document,
        context=answer.context,
        document_offset=ExtractedAnswer.Span(start, end),
        context_offset=ExtractedAnswer.Span(start - context, end - context),
        meta={
            "display_text": answer.display_text,
            "section": list(answer.section),
            "answer_page_number": answer.page,
        },
    )


def _storable(value: Any) -> Any:
    """A list or an object as JSON, since some stores take only strings, numbers and booleans."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
