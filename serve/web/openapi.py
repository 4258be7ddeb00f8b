"""The OpenAPI document, made from the models that validate requests."""

from importlib.metadata import version
from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from serve import replies
from serve.replies import Passages
from serve.web.schemas import (
    AnswerRequest,
    BatchRequest,
    CorrectionRequest,
    FeedbackRequest,
    SearchRequest,
)

_REFERENCE = "#/components/schemas/{model}"
_EXAMPLE = {
    "question": "保修期有多长",
    "documents": [{"title": "售后说明", "text": "整机保修期为两年，自购买之日起计算。"}],
}
_REFUSALS = {
    "400": "The body is not JSON, or the request is not well-formed HTTP.",
    "401": "The server has keys, and the request has none of them.",
    "403": "The key does not allow it, or a browser sent it from another site or host name.",
    "404": "There is no such collection, correction or logged answer.",
    "409": "The server was started without --config, and keeps no state.",
    "413": "The request is past a limit.",
    "422": "A field is missing, unknown or wrong.",
    "503": "The queue is full.",
    "507": "The state could not be written, as on a full disk. Nothing was saved.",
}


class Result(replies.Result):
    correction: dict[str, int | str] | None = Field(
        None, description="If an admin's correction answers: its `id` and its `question`."
    )
    log_id: str | None = Field(None, description="If it was logged: the id for /api/feedback.")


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
        *((model, "validation") for model in (FeedbackRequest, CorrectionRequest)),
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
        "security": [{}, {"key": []}],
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
                "Find the passages of a collection that best match a question.",
                SearchRequest,
                {"question": _EXAMPLE["question"]},
                Passages,
            ),
            "/api/collections": _route(
                "get", "collections", "The collections open to you: their `files` and `skipped`."
            ),
            "/api/feedback": _post(
                "feedback",
                "Mark a logged answer right or wrong.",
                FeedbackRequest,
                {"log_id": "5f0c2a", "right": False},
            ),
            "/api/questions": _route(
                "get",
                "questions",
                "Admin: the `questions` in the log, the most asked first.",
                _parameters(collection=[], show=["all", "missed"], format=["json", "xlsx"]),
            ),
            "/api/corrections": _route(
                "get",
                "corrections",
                "Admin: the `corrections`, newest first. One that has `changed` answers nothing.",
                _parameters(collection=[], format=["json", "xlsx", "check", "training"]),
            )
            | _post(
                "correct",
                "Admin: answer a question and its rewordings so from now on.",
                CorrectionRequest,
                {"question": _EXAMPLE["question"], "answer": "整机保修三年。"},
            ),
            "/api/corrections/{id}": _route(
                "delete",
                "uncorrect",
                "Admin: remove a correction.",
                [{"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}],
            ),
            "/healthz": {
                "get": {
                    "operationId": "health",
                    "summary": "The status and the model's name, even under overload.",
                    "responses": {"200": _content(Health, "The model is loaded.")},
                }
            },
        },
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _post(
    name: str,
    summary: str,
    body: type[BaseModel],
    example: Any,
    reply: type[BaseModel] | None = None,
) -> dict[str, Any]:
    route = _route("post", name, summary)
    route["post"]["requestBody"] = _content(body, "UTF-8 JSON.", example=example) | {
        "required": True
    }
    if reply:
        route["post"]["responses"]["200"] = _content(reply, "What was found.")
    return route


def _route(method: str, name: str, summary: str, parameters: Any = ()) -> dict[str, Any]:
    responses = {status: _content(Error, meaning) for status, meaning in _REFUSALS.items()}
    responses["503"]["headers"] = {
        "Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}
    }
    described = {"operationId": name, "summary": summary, "parameters": parameters}
    return {method: described | {"responses": {"200": {"description": "Done."}} | responses}}


def _parameters(**choices: list[str]) -> list[dict[str, Any]]:
    return [
        {"name": name, "in": "query", "schema": {"enum": values} if values else {"type": "string"}}
        for name, values in choices.items()
    ]


def _content(model: type[BaseModel], description: str, **media: Any) -> dict[str, Any]:
    schema = {"$ref": _REFERENCE.format(model=model.__name__)}
    return {
        "description": description,
        "content": {"application/json": {"schema": schema, **media}},
    }
