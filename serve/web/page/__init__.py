"""The page and the routes behind it. These change with the page and are no public API."""

import tempfile
from operator import or_
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, current_app, request
from werkzeug.datastructures import FileStorage

from dureader.errors import InputError
from dureader.files import SUFFIXES
from dureader.reading.saved import FAST, ModelInfo
from serve.collection import View
from serve.web import access, limits
from serve.web.api import view_for
from serve.web.page.analysis import Upload, analyse
from serve.web.page.examples import examples
from serve.web.page.replies import shown, shown_correction, written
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

    @routes.get("/")
    @access.public
    def page() -> Response:
        return current_app.send_static_file("index.html")

    @routes.get("/page/setup")
    def setup() -> dict[str, Any]:
        views = access.views()
        return {
            "models": models,
            "writer": service.writer and service.writer.name,
            "collections": list(map(_described, views)),
            "reviews": access.rights().admin and any(view.collection.state for view in views),
            "examples": examples(),
            "suffixes": SUFFIXES,
            "upload_bytes": limits.UPLOAD_BYTES,
            "analysis_bytes": limits.ANALYSIS_BYTES,
        }

    @routes.post("/page/ask")
    def ask() -> dict[str, Any]:
        query = read_request(_PageRequest)
        view = view_for(query)
        reply = service.ask(query, view, shown, query.model)
        fields = reply.fields()
        for key, additions in (reply.shown or shown_correction(reply.result)).items():
            is_answers = key in ("answers", "parts")
            fields[key] = list(map(or_, fields[key], additions)) if is_answers else additions
        return fields | {"model": query.model or models[0], "index": view and _described(view)}

    @routes.post("/page/write")
    def write() -> dict[str, Any]:
        """A request of its own, so that the extracted answer does not wait for it."""
        query = read_request(_PageRequest).model_copy(update={"generate": True})
        reply = service.ask(query, view_for(query), None, query.model, count=False)
        return written(reply.result, query.documents is not None)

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


def _described(view: View) -> dict[str, Any]:
    size = len(view.index.labels() if view.filter else view.index)
    named = {"name": view.collection.name, "title": view.collection.title}
    return named | {"size": size, "build": view.index.build}


def _uploads(field: str) -> list[FileStorage]:
    if not (files := list(filter(None, request.files.getlist(field)))):
        raise InputError(f"{field}: a file is required")
    return files
