"""The OpenAPI document, made from the models that validate requests."""

from importlib.metadata import version
from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from serve.replies import Passages, Result
from serve.web.schemas import AnswerRequest, BatchRequest, SearchRequest

_REFERENCE = "#/components/schemas/{model}"
_EXAMPLE = {
    "question": "保修期有多长",
    "documents": [{"title": "售后说明", "text": "整机保修期为两年，自购买之日起计算。"}],
}
_REFUSALS = {
    "400": "The body is not JSON, or the request is not well-formed HTTP.",
    "403": "A browser sent the request from another site, or `Host` is not a loopback name.",
    "413": "The request is past a limit.",
    "422": "A field is missing, unknown or wrong.",
    "503": "The queue is full.",
}


class BatchResult(BaseModel):
    results: list[Result] = Field(description="One for each question, in their order.")


class Health(BaseModel):
    status: Literal["ok"]
    model: str


class Error(BaseModel):
    error: str = Field(description="Names the field and the cause.")


def openapi_document() -> dict[str, Any]:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [
        *((model, "validation") for model in (AnswerRequest, BatchRequest, SearchRequest)),
        *((model, "serialization") for model in (Result, BatchResult, Passages, Health, Error)),
    ]
    _, schemas = models_json_schema(models, ref_template=_REFERENCE)
    schemas["$defs"]["Hit"]["description"] = "A passage. `page` is the one on which it starts."
    for name in ("Answer", "Hit"):  # A reply holds their defaults too.
        schemas["$defs"][name]["required"] = list(schemas["$defs"][name]["properties"])
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "DuReader",
            "version": version("dureader"),
            "description": "Finds the answer to a Chinese question in several documents.",
        },
        "servers": [{"url": "."}],
        "paths": {
            "/api/answer": _post("answer", "Answer a question.", AnswerRequest, _EXAMPLE, Result),
            "/api/batch": _post(
                "batch",
                "Answer several questions.",
                BatchRequest,
                {"questions": [_EXAMPLE]},
                BatchResult,
            ),
            "/api/search": _post(
                "search",
                "Find the passages of the server's index that best match a question.",
                SearchRequest,
                {"question": _EXAMPLE["question"]},
                Passages,
            ),
            "/healthz": {
                "get": {
                    "operationId": "health",
                    "summary": "The status and the model's name, even under overload.",
                    "responses": {"200": _content(Health, "The model is loaded.")},
                }
            },
        },
        "components": {"schemas": schemas["$defs"]},
    }


def _post(
    name: str, summary: str, body: type[BaseModel], example: Any, reply: type[BaseModel]
) -> dict[str, Any]:
    responses = {"200": _content(reply, "What was found.")}
    responses |= {status: _content(Error, meaning) for status, meaning in _REFUSALS.items()}
    responses["503"]["headers"] = {
        "Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}
    }
    return {
        "post": {
            "operationId": name,
            "summary": summary,
            "requestBody": _content(body, "UTF-8 JSON.", example=example) | {"required": True},
            "responses": responses,
        }
    }


def _content(model: type[BaseModel], description: str, **media: Any) -> dict[str, Any]:
    schema = {"$ref": _REFERENCE.format(model=model.__name__)}
    return {
        "description": description,
        "content": {"application/json": {"schema": schema, **media}},
    }
