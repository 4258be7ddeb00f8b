"""The JSON that requests bring. These models validate it and describe it for OpenAPI."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError
from werkzeug.exceptions import RequestEntityTooLarge, UnprocessableEntity

from dureader.documents import Document as Source
from dureader.documents import without_point
from dureader.errors import InputError
from dureader.files.limits import TooLong
from dureader.files.structure import check_cost
from dureader.query.history import MAX_CHARACTERS, MAX_TURNS, History
from dureader.records import THRESHOLD, Length
from dureader.retrieval.where import parse_where
from serve.web import limits
from serve.web.bodies import read_json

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


def _string_or_object(model: type[BaseModel], key: str) -> BeforeValidator:
    """A string stands for an object that has only this key."""

    def as_object(value: Any) -> Any:
        if not isinstance(value, str | dict):
            raise PydanticCustomError("item_type", "must be a string or an object")
        return {key: value} if isinstance(value, str) else value

    return BeforeValidator(as_object, json_schema_input_type=str | model)


class Document(BaseModel):
    """Needs `text` or `paragraphs`. Any other field is one that `where` can filter by."""

    model_config = ConfigDict(strict=True, extra="allow")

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
        return Source(text, self.title, self.id, self.page, fields=self.model_extra or {})


def _check_total(documents: Iterable[Document]) -> None:
    texts = [document.source().text for document in documents]
    _check_length(sum(map(len, texts)), limits.CHARACTERS)
    try:
        check_cost("".join(texts), limits.FILES)
    except TooLong as error:
        raise PydanticCustomError(_OVER_LIMIT, str(error)) from error


def _within_total(documents: list[Document]) -> list[Document]:
    _check_total(documents)
    return documents


def document_list(model: type[Document]) -> Any:
    return Annotated[
        list[Annotated[model, _string_or_object(model, "text")]],  # type: ignore[valid-type]
        Field(max_length=limits.DOCUMENTS, fail_fast=True),
        AfterValidator(_within_total),
    ]


Documents = document_list(Document)
TopK = Annotated[
    int,
    Field(ge=1, le=limits.ANSWERS, description="The most answers to return."),
    BeforeValidator(without_point),
]


Question = Annotated[str, *_text(limits.QUESTION_CHARACTERS), AfterValidator(_not_blank)]


class _Strict(BaseModel):
    # A misspelt `documents` must not pass for a question to the index.
    model_config = ConfigDict(strict=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, value: Any) -> Any:
        """One unknown field is enough to refuse, and each would get an error of its own."""
        if not isinstance(value, dict) or len(value) <= len(cls.model_fields):
            return value
        unknown = next(key for key in value if key not in cls.model_fields)
        return {key: value[key] for key in (*cls.model_fields, unknown) if key in value}


class Turn(_Strict):
    question: Question
    answer: Annotated[str | None, *_text(MAX_CHARACTERS)] = None


def _usable_filter(where: Any) -> Any:
    try:
        parse_where(where)
    except InputError as error:
        cause = str(error).encode(errors="backslashreplace").decode()
        raise PydanticCustomError("where", "{cause}", {"cause": cause}) from error
    return where


_Scalar = str | int | float | bool
_History = Annotated[
    list[Annotated[Turn, _string_or_object(Turn, "question")]],
    Field(max_length=MAX_TURNS, fail_fast=True),
]
_Where = Annotated[
    dict[str, Any],
    PlainValidator(_usable_filter, json_schema_input_type=dict[str, _Scalar | list[_Scalar]]),
]


_Collection = Annotated[
    str | None, Field(description="Its name. It may be left out if only one is open to you.")
]


class _Asking(_Strict):
    question: Question
    collection: _Collection = None
    history: _History | None = Field(
        None,
        description="Earlier turns, oldest first: each a question, or a question with its answer.",
    )
    where: _Where | None = Field(
        None,
        description="`path` is a glob on the id. Any other key must equal that field of a "
        "document, of a record or of a Markdown file's front matter. A list allows any value.",
    )

    def turns(self) -> History:
        return [{"question": turn.question, "answer": turn.answer} for turn in self.history or ()]


class SearchRequest(_Asking):
    top_k: Annotated[TopK, Field(description="The most passages to return.")] = 5


def _generate(value: object) -> object:
    """One message in place of one for each type of the union."""
    if not isinstance(value, bool) and value != "unsure":
        raise PydanticCustomError("generate_type", 'must be true, false or "unsure"')
    return value


class Query(_Asking):
    documents: Documents | None = Field(  # type: ignore[valid-type]
        None,
        description=f"In order of search rank, with at most {limits.CHARACTERS:,} characters "
        "of text in all. Without them, the collection is searched.",
    )
    length: Length = Field(
        "auto", description="A span or cell, whole sentences, or a span where the model is sure."
    )
    threshold: float = Field(
        THRESHOLD, ge=0, le=1, description="Abstain if the chance of having the answer is lower."
    )
    generate: Annotated[bool | Literal["unsure"], BeforeValidator(_generate)] = Field(
        False,
        description="Also ask the language model that the server was started with: always, or "
        "only if the reader abstains or is unsure.",
    )


class AnswerRequest(Query):
    top_k: TopK = 3


def _within_batch_total(queries: list[Query]) -> list[Query]:
    _check_total(chain.from_iterable(query.documents or () for query in queries))
    return queries


class BatchRequest(_Strict):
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


class FeedbackRequest(_Strict):
    log_id: Annotated[str, *_text(limits.NAME_CHARACTERS, description="That of a result.")]
    right: bool


class CorrectionRequest(_Strict):
    collection: _Collection = None
    question: Question
    answer: Annotated[str, *_text(limits.CORRECTION_CHARACTERS), AfterValidator(_not_blank)]
    source: Annotated[
        str | int | None,
        BeforeValidator(_string_or_integer),
        *_text(
            limits.NAME_CHARACTERS,
            description="The id of the document that the answer draws on. Only those who may read "
            "that get the correction. By default, the one that it repeats or amends, if any.",
        ),
    ] = None


def read_request(model: type[_Model]) -> _Model:
    """Raises 400 for what is not JSON, 413 past a limit and 422 for any other bad field."""
    return read_json(partial(validated, model))


def validated(model: type[_Model], value: Any) -> _Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise _refusal(error.errors(include_input=False, include_url=False)[0]) from error


def _refusal(error: ErrorDetails) -> Exception:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
    field = path.removeprefix(".")[:200] or "the request's body"
    if error["type"] == "where":  # Its message names the field.
        return UnprocessableEntity(f"{field}: {error['msg']}" if field != "where" else error["msg"])
    if error["type"] == "too_long":
        limit = error["ctx"]["max_length"]
        return RequestEntityTooLarge(f"{field}: too many items; the limit is {limit:,}")
    reworded = {"extra_forbidden": "unknown field", "model_type": "must be a JSON object"}
    cause = reworded.get(error["type"], error["msg"][0].lower() + error["msg"][1:])
    refusal = RequestEntityTooLarge if error["type"] == _OVER_LIMIT else UnprocessableEntity
    return refusal(f"{field}: {cause}")
