"""Dify's external knowledge API. The `knowledge_id` is a collection."""

from typing import Any, Literal

from flask import Blueprint
from pydantic import BaseModel, Field

from dureader.errors import InputError
from dureader.text.clean import display
from serve.web import access, limits
from serve.web.schemas import SearchRequest, read_request, validated
from serve.web.service import Service


class _Setting(BaseModel):
    top_k: int = Field(5, ge=1)
    score_threshold: float | None = None


class _Condition(BaseModel):
    """Ignoring an operator that `where` lacks would return what the caller excluded."""

    name: str
    comparison_operator: Literal["is", "=", "in"]
    value: Any


class _Conditions(BaseModel):
    logical_operator: Literal["and", "or"] | None = None
    conditions: list[_Condition] | None = Field(None, fail_fast=True)


class _Retrieval(BaseModel):
    knowledge_id: str
    query: str
    retrieval_setting: _Setting
    metadata_condition: _Conditions | None = None

    def where(self) -> dict[str, Any]:
        given = self.metadata_condition or _Conditions.model_validate({})
        where = {one.name: one.value for one in given.conditions or ()}
        if len(given.conditions or ()) > (1 if given.logical_operator == "or" else len(where)):
            raise InputError("metadata_condition: name each field once, and join them with 'and'")
        return where


def error(message: str, status: int) -> dict[str, Any]:
    code = {401: 1002, 403: 1002, 404: 2001}.get(status, status)
    return {"error_code": code, "error_msg": message}


def routes(service: Service) -> Blueprint:
    routes = Blueprint("dify", __name__)

    @routes.post("/retrieval")
    def retrieve() -> dict[str, Any]:
        body = read_request(_Retrieval)
        if not body.query.strip():  # This is how Dify tries the address and the key.
            return {"records": []}
        view, setting = access.view(body.knowledge_id, "knowledge_id"), body.retrieval_setting
        asked = {"question": body.query[: limits.QUESTION_CHARACTERS], "where": body.where()}
        query = validated(SearchRequest, asked | {"top_k": min(setting.top_k, limits.ANSWERS)})
        passages, records = service.search(query, view), []
        if match := service.correction(query, view):
            one = match[0]
            content = f"{one.question}\n{one.answer}"
            records.append(_record(content, 1.0, one.question, id=one.source, correction=one.id))
        total = max(1.0, sum(one.score for one in passages))  # BM25's scores have no upper end.
        for passage in passages:
            document = passage.document
            place = {"id": document.id, "page": document.page_at(passage.start)}
            place["url"] = view.link(document.id, document.fields.get("url"))
            title = document.title or str(document.id)
            content = display(passage.searchable)
            records.append(_record(content, passage.score / total, title, **place))
        floor = setting.score_threshold or 0
        return {"records": [one for one in records if one["score"] >= floor][: setting.top_k]}

    return routes


def _record(content: str, score: float, title: str, **metadata: Any) -> dict[str, Any]:
    known = {key: value for key, value in metadata.items() if value is not None}
    return {"content": content, "score": score, "title": title, "metadata": known}
