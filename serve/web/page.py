"""The page and the routes behind it. These change with the page and are no public API."""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from flask import Blueprint, Response, current_app, request
from pydantic import Field
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import RequestEntityTooLarge

import dureader
from dureader.data.questions import read_questions
from dureader.documents import Document as Source
from dureader.errors import InputError
from dureader.files import SUFFIXES, Limits, extract
from dureader.pipeline import Outcome
from dureader.records import QUESTION_TYPES, PassageTrace
from serve.web import limits
from serve.web.analysis import analyse
from serve.web.schemas import AnswerRequest, Document, document_list, read_request
from serve.web.service import Service

_FILE_LIMITS = Limits(limits.UPLOAD_BYTES, limits.UNPACKED_BYTES, limits.UPLOAD_PAGES)
_EXAMPLES_OF_A_TYPE = 2


class _PageDocument(Document):
    """The server keeps no upload, so the page hands back what `/page/extract` gave it."""

    pages: list[Annotated[tuple[int, int], Field(strict=False)]] = Field(
        [], max_length=limits.UPLOAD_PAGES, fail_fast=True
    )

    def source(self) -> Source:
        return replace(super().source(), pages=tuple(self.pages))


class _PageRequest(AnswerRequest):
    documents: document_list(_PageDocument) | None = None  # type: ignore[valid-type]


def page_routes(service: Service) -> Blueprint:
    routes = Blueprint("page", __name__)
    examples = _examples()

    @routes.get("/")
    def page() -> Response:
        return current_app.send_static_file("index.html")

    @routes.get("/page/setup")
    def setup() -> dict[str, Any]:
        return {
            "model": service.reader.name,
            "index_size": None if service.index is None else len(service.index),
            "examples": examples,
            "suffixes": SUFFIXES,
            "upload_bytes": limits.UPLOAD_BYTES,
            "analysis_bytes": limits.ANALYSIS_BYTES,
        }

    @routes.post("/page/ask")
    def ask() -> dict[str, Any]:
        query = read_request(_PageRequest)
        result, explained = service.ask(query, _explain)
        return result.public_fields() | explained

    @routes.post("/page/extract")
    def extract_file() -> dict[str, Any]:
        upload, encoding = _upload("file"), request.form.get("encoding") or None
        return service.long.run(lambda: _extract(upload, encoding))

    @routes.post("/page/analysis")
    def analysis() -> dict[str, Any]:
        uploads = _upload("predictions"), _upload("references")
        scorer = request.form.get("scorer", "plain")
        return service.long.run(lambda: analyse(*uploads, scorer))

    return routes


def _upload(field: str) -> FileStorage:
    if not request.files.get(field):
        raise InputError(f"{field}: a file is required")
    return request.files[field]


def _examples() -> list[dict[str, Any]]:
    """Questions of each type from the dev half of the model-written sample."""
    files = sorted(Path(dureader.__file__).parent.glob("sample/devset/*.json"))
    questions = [question for file in files for question in read_questions(file)]
    groups = [[one for one in questions if one.type == kind] for kind in QUESTION_TYPES]
    return [
        {
            "question": question.text,
            "documents": [{"title": one.title, "text": one.text} for one in question.documents],
        }
        for turn in islice(zip(*groups, strict=False), _EXAMPLES_OF_A_TYPE)
        for question in turn
    ]


def _extract(upload: FileStorage, encoding: str | None) -> dict[str, Any]:
    name = upload.filename or ""
    sources = extract(name, upload.read(), encoding, _FILE_LIMITS)
    characters = sum(len(source.text) for source in sources)
    if len(sources) > limits.DOCUMENTS or characters > limits.CHARACTERS:
        raise RequestEntityTooLarge(
            f"{name}: one question reads at most {limits.DOCUMENTS} documents and "
            f"{limits.CHARACTERS:,} characters, and this has {len(sources):,} and "
            f"{characters:,}. Index it with 'dureader index'."
        )
    kept = ("text", "title", "id", "page", "pages", "scanned_pages")
    return {"documents": [{key: getattr(source, key) for key in kept} for source in sources]}


def _explain(outcome: Outcome) -> dict[str, Any]:
    """Offsets are into the returned documents, which for an index are whole files."""
    explanation, found = outcome.explanation(), outcome.found
    if (passages := found.given) is None:
        passages = list({one.number: one.document for one in found.matches}.values())
    return {
        "documents": [
            {"text": one.text, "title": one.title, "id": one.id, "page": one.page}
            for one in passages
        ],
        "question_words": explanation.question_words,
        "document_shares": explanation.document_shares,
        "passages": [_trace_fields(trace) for trace in explanation.passages if trace.offsets],
    }


def _trace_fields(trace: PassageTrace) -> dict[str, Any]:
    """Rounded, since the page shows tenths of a percent at the finest."""
    rounded = {
        name: np.round(getattr(trace, name), 5).tolist()
        for name in ("start_probabilities", "end_probabilities", "attention")
    }
    return {"document": trace.document, "offsets": trace.offsets, **rounded}
