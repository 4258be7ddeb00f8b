"""The routes that ask and search."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint

from dureader.errors import InputError
from dureader.retrieval.index import Hit
from serve.collection import View
from serve.web import access
from serve.web.openapi import openapi_document
from serve.web.schemas import AnswerRequest, BatchRequest, Query, SearchRequest, read_request
from serve.web.service import Service


def view_for(query: Query) -> View | None:
    """The collection that a query is put to. None if it brings documents and names none."""
    if query.documents is None and not access.rights().collections:
        raise InputError("documents: required, because the server has no folder and no --index")
    return access.view(query.collection) if query.documents is None or query.collection else None


def api_routes(service: Service) -> Blueprint:
    routes = Blueprint("api", __name__)

    @routes.post("/api/answer")
    def answer() -> dict[str, Any]:
        query = read_request(AnswerRequest)
        return service.answer([query], [view_for(query)], query.top_k)[0].fields()

    @routes.post("/api/batch")
    def batch() -> dict[str, Any]:
        body = read_request(BatchRequest)
        replies = service.answer(body.questions, list(map(view_for, body.questions)), body.top_k)
        return {"results": [reply.fields() for reply in replies]}

    @routes.post("/api/search")
    def search() -> dict[str, Any]:
        query = read_request(SearchRequest)
        passages = service.search(query, access.view(query.collection))
        return {"passages": [asdict(Hit.of(passage)) for passage in passages]}

    @routes.get("/api/collections")
    def collections() -> dict[str, Any]:
        return {"collections": [view.contents() for view in access.views()]}

    @routes.get("/healthz")
    @access.public
    def health() -> dict[str, Any]:
        return {"status": "ok", "model": service.reader.name}

    routes.add_url_rule("/openapi.json", view_func=access.public(openapi_document))
    return routes
