"""The public routes."""

from typing import Any

from flask import Blueprint, request

from dureader.records import Result
from serve.web.openapi import openapi_document
from serve.web.schemas import AnswerRequest, BatchRequest, parse
from serve.web.service import Service


def api_routes(service: Service) -> Blueprint:
    routes = Blueprint("api", __name__)

    @routes.post("/api/answer")
    def answer() -> dict[str, Any]:
        query = parse(AnswerRequest, request.get_data(cache=False))
        (result,) = service.run(lambda: service.answer([query], query.top_k))
        return result_fields(result)

    @routes.post("/api/batch")
    def batch() -> dict[str, Any]:
        body = parse(BatchRequest, request.get_data(cache=False))
        results = service.run(lambda: service.answer(body.questions, body.top_k))
        return {"results": [result_fields(result) for result in results]}

    @routes.get("/healthz")
    def health() -> dict[str, Any]:
        return {"status": "ok", "model": service.reader.name}

    routes.add_url_rule("/openapi.json", view_func=openapi_document)
    return routes


def result_fields(result: Result) -> dict[str, Any]:
    return result.public_fields()
