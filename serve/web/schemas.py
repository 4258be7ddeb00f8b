"""The JSON that requests bring. These models validate it and describe it for OpenAPI."""

import json
from collections.abc import Iterable
from itertools import chain
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, UnprocessableEntity

from dureader.documents import Document as Source
from dureader.documents import without_point
from serve.web import limits

_Model = TypeVar("_Model", bound=BaseModel)
_OVER_LIMIT = "over_limit"


def _text(limit: int, **field: Any) -> Any:
    """pydantic's own `max_length` refuses half a surrogate pair, which cut UTF-16 text holds."""

    def check(value: Any) -> Any:
        if isinstance(value, str):
            _check_length(len(value), limit)
        return value

    return AfterValidator(check), Field(json_schema_extra={"maxLength": limit}, **field)


def _check_length(length: int, limit: int) -> None:
    if length > limit:
        raise PydanticCustomError(_OVER_LIMIT, f"{length:,} characters; the limit is {limit:,}")


def _not_blank(question: str) -> str:
    if not question.strip():
        raise PydanticCustomError("blank", "must not be empty")
    return question


def _string_or_integer(value: Any) -> Any:
    """One message, where a union would give one for each of its members."""
    value = without_point(value)
    if value is not None and type(value) not in (str, int):
        raise PydanticCustomError("id_type", "must be a string or an integer")
    return value


def _as_object(value: Any) -> Any:
    if not isinstance(value, str | dict):
        raise PydanticCustomError("document_type", "must be a string or an object")
    return {"text": value} if isinstance(value, str) else value


class Document(BaseModel):
    """Needs `text` or `paragraphs`. Other fields, such as a data set's, are ignored."""

    model_config = ConfigDict(strict=True)

    text: str | None = None
    paragraphs: Annotated[list[str], Field(fail_fast=True)] | None = Field(
        None, description="They count as joined by one newline."
    )
    title: Annotated[str | None, *_text(limits.NAME_CHARACTERS)] = None
    id: Annotated[
        str | int | None, BeforeValidator(_string_or_integer), *_text(limits.NAME_CHARACTERS)
    ] = None
    page: Annotated[int | None, BeforeValidator(without_point)] = None

    @model_validator(mode="after")
    def _has_text(self) -> "Document":
        if self.text is None and self.paragraphs is None:
            raise PydanticCustomError("no_text", "needs 'text' or 'paragraphs'")
        return self

    def source(self) -> Source:
        text = "\n".join(self.paragraphs or ()) if self.text is None else self.text
        return Source(text, self.title, self.id, self.page)


def _check_total(documents: Iterable[Document]) -> None:
    _check_length(sum(len(document.source().text) for document in documents), limits.CHARACTERS)


def _within_total(documents: list[Document]) -> list[Document]:
    _check_total(documents)
    return documents


def document_list(model: type[Document]) -> Any:
    item = BeforeValidator(_as_object, json_schema_input_type=str | model)
    return Annotated[
        list[Annotated[model, item]],  # type: ignore[valid-type]
        Field(max_length=limits.DOCUMENTS, fail_fast=True),
        AfterValidator(_within_total),
    ]


Documents = document_list(Document)
TopK = Annotated[
    int,
    Field(ge=1, le=limits.ANSWERS, description="The most answers to return."),
    BeforeValidator(without_point),
]


class Query(BaseModel):
    # A misspelt `documents` must not pass for a question to the index.
    model_config = ConfigDict(strict=True, extra="forbid")

    question: Annotated[str, *_text(limits.QUESTION_CHARACTERS), AfterValidator(_not_blank)]
    documents: Documents | None = Field(  # type: ignore[valid-type]
        None,
        description=f"In order of search rank, with at most {limits.CHARACTERS:,} characters "
        "of text in all. Without them, the server's index is searched.",
    )


class AnswerRequest(Query):
    top_k: TopK = 3


def _within_batch_total(queries: list[Query]) -> list[Query]:
    _check_total(chain.from_iterable(query.documents or () for query in queries))
    return queries


class BatchRequest(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    questions: Annotated[
        list[Query],
        Field(
            max_length=limits.BATCH_QUESTIONS,
            fail_fast=True,
            description="The limit on characters applies to all their documents together.",
        ),
        AfterValidator(_within_batch_total),
    ]
    top_k: TopK = 3


def parse(model: type[_Model], body: bytes) -> _Model:
    """Raises 400 for what is not JSON, 413 past a limit and 422 for any other bad field."""
    try:
        value = json.loads(body)
    except UnicodeDecodeError as error:
        raise BadRequest("the request's body is not UTF-8 text") from error
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"the request's body is not valid JSON ({error})") from error
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise _refusal(error.errors(include_input=False, include_url=False)[0]) from error


def _refusal(error: ErrorDetails) -> Exception:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
    field = path.removeprefix(".")[:200] or "the request's body"
    if error["type"] == "too_long":
        limit = error["ctx"]["max_length"]
        return RequestEntityTooLarge(f"{field}: too many items; the limit is {limit:,}")
    reworded = {"extra_forbidden": "unknown field", "model_type": "must be a JSON object"}
    cause = reworded.get(error["type"], error["msg"][0].lower() + error["msg"][1:])
    refusal = RequestEntityTooLarge if error["type"] == _OVER_LIMIT else UnprocessableEntity
    return refusal(f"{field}: {cause}")
