"""The public routes."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint

from dureader.retrieval.index import Hit
from serve.web.openapi import openapi_document
from serve.web.schemas import AnswerRequest, BatchRequest, SearchRequest, read_request
from serve.web.service import Service


def api_routes(service: Service) -> Blueprint:
    routes = Blueprint("api", __name__)

    @routes.post("/api/answer")
    def answer() -> dict[str, Any]:
        query = read_request(AnswerRequest)
        return service.answer([query], query.top_k)[0].public_fields()

    @routes.post("/api/batch")
    def batch() -> dict[str, Any]:
        body = read_request(BatchRequest)
        results = service.answer(body.questions, body.top_k)
        return {"results": [result.public_fields() for result in results]}

    @routes.post("/api/search")
    def search() -> dict[str, Any]:
        passages = service.search(read_request(SearchRequest))
        return {"passages": [asdict(Hit.of(passage)) for passage in passages]}

    @routes.get("/healthz")
    def health() -> dict[str, Any]:
        return {"status": "ok", "model": service.reader.name}

    routes.add_url_rule("/openapi.json", view_func=openapi_document)
    return routes
