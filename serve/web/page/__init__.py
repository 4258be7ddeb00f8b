"""The page and the routes behind it. These change with the page and are no public API."""

import tempfile
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, current_app, request
from werkzeug.datastructures import FileStorage

from dureader.errors import InputError
from dureader.files import SUFFIXES
from dureader.reading.saved import FAST, ModelInfo
from serve.web import limits
from serve.web.page.analysis import Upload, analyse
from serve.web.page.examples import examples
from serve.web.page.replies import shown, written
from serve.web.page.uploads import PageDocument, extracted
from serve.web.schemas import AnswerRequest, document_list, read_request
from serve.web.service import Model, Service


class _PageRequest(AnswerRequest):
    documents: document_list(PageDocument) | None = None  # type: ignore[valid-type]
    model: Model = None


def page_routes(service: Service) -> Blueprint:
    routes = Blueprint("page", __name__)
    own = service.reader.name
    models = ["fast"] if own == ModelInfo.load(FAST).name else [own, "fast"]

    def index() -> dict[str, Any] | None:
        current = service.index
        return None if current is None else {"size": len(current), "build": current.build}

    @routes.get("/")
    def page() -> Response:
        return current_app.send_static_file("index.html")

    @routes.get("/page/setup")
    def setup() -> dict[str, Any]:
        return {
            "models": models,
            "writer": service.writer and service.writer.name,
            "index": index(),
            "examples": examples(),
            "suffixes": SUFFIXES,
            "upload_bytes": limits.UPLOAD_BYTES,
            "analysis_bytes": limits.ANALYSIS_BYTES,
        }

    @routes.post("/page/ask")
    def ask() -> dict[str, Any]:
        # Taken first, so that a build which comes meanwhile makes the answer look stale, not fresh.
        query, asked = read_request(_PageRequest), index()
        reply = service.ask(query, shown, query.model)[1]
        if reply["understood"] == query.question:
            reply["understood"] = None
        return reply | {"model": query.model or models[0], "index": asked}

    @routes.post("/page/write")
    def write() -> dict[str, Any]:
        """A request of its own, so that the extracted answer does not wait for it."""
        query = read_request(_PageRequest).model_copy(update={"generate": True})
        return written(service.ask(query, bool, query.model)[0], query.documents is not None)

    @routes.post("/page/extract")
    def extract() -> dict[str, Any]:
        upload, encoding = _uploads("file")[0], request.form.get("encoding") or None
        with tempfile.TemporaryDirectory() as folder:
            upload.save(path := Path(folder, "upload"))
            return {"documents": service.run_apart(extracted, upload.filename, path, encoding)}

    @routes.post("/page/analysis")
    def analysis() -> dict[str, Any]:
        files = _uploads("predictions")[:1] + _uploads("references")
        with tempfile.TemporaryDirectory() as folder:
            saved = [Upload.save(one, Path(folder), n) for n, one in enumerate(files)]
            scorer = request.form.get("scorer", "plain")
            return service.run_apart(analyse, saved[0], saved[1:], scorer)

    return routes


def _uploads(field: str) -> list[FileStorage]:
    if not (files := list(filter(None, request.files.getlist(field)))):
        raise InputError(f"{field}: a file is required")
    return files
