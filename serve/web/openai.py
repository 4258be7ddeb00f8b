"""OpenAI's chat completions, for chat front ends and bots. The `model` is a collection."""

import re
import secrets
import time
from typing import Annotated, Any
from urllib.parse import quote

from flask import Blueprint, Response, current_app
from pydantic import BaseModel, Field

from dureader.errors import InputError
from dureader.query.history import MAX_CHARACTERS
from dureader.records import Answer
from serve.web import access, limits
from serve.web.schemas import AnswerRequest, read_request, validated
from serve.web.service import Reply, Service

_NO_ANSWER = "文档中没有找到这个问题的答案。"
_SOURCES, _CORRECTED = "\n\n来源：", "管理员对“{}”的更正"
_VERDICTS = {"Yes": "是。", "No": "否。", "Depends": "视情况而定。"}
_TURNS = 10
# Front ends render Markdown and HTML, where a document's * would vanish and its ![ would load.
_MARKUP = re.compile(r"[`*<\[]|~(?=~)|\\(?=\W|_)|(?<![^\W_])_|_(?![^\W_])")


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    role: str
    content: str | Annotated[list[_Part], Field(fail_fast=True)] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text)
        return self.content or ""


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _Completion(BaseModel, extra="allow"):
    """Settings of sampling, tools and the like are accepted and have no effect."""

    model: str | None = None
    messages: list[_Message] = Field(fail_fast=True)
    stream: bool | None = None
    stream_options: _StreamOptions | None = None


def error(message: str, status: int) -> dict[str, Any]:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    code = {401: "invalid_api_key", 404: "model_not_found"}.get(status)
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def routes(service: Service) -> Blueprint:
    routes, started = Blueprint("openai", __name__), int(time.time())

    @routes.get("/v1/models")
    def models() -> dict[str, Any]:
        model = {"object": "model", "created": started, "owned_by": "dureader"}
        return {"object": "list", "data": [{"id": n} | model for n in access.rights().collections]}

    @routes.post("/v1/chat/completions")
    def complete() -> dict[str, Any] | Response:
        body = read_request(_Completion)
        view, extra = access.view(body.model, "model"), body.model_extra or {}
        ours = {key: extra[key] for key in ("where", "threshold", "generate") if key in extra}
        (reply,) = service.answer([validated(AnswerRequest, _asked(body) | ours)], [view], 1)
        head = {
            "id": f"chatcmpl-{reply.log_id or secrets.token_hex(12)}",
            "object": "chat.completion.chunk" if body.stream else "chat.completion",
            "created": int(time.time()),
            "model": view.collection.name,
        }
        message = {"role": "assistant", "content": _worded(reply)}
        usage = {"usage": dict.fromkeys(("prompt_tokens", "completion_tokens", "total_tokens"), 0)}
        if not body.stream:
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            return head | {"choices": [choice]} | usage
        chunks: list[dict[str, Any]] = [
            {"choices": [{"index": 0, "delta": delta, "finish_reason": end}]}
            for delta, end in ((message, None), ({}, "stop"))
        ]
        if body.stream_options and body.stream_options.include_usage:
            chunks.append({"choices": []} | usage)
        events = [*(current_app.json.dumps(head | chunk) for chunk in chunks), "[DONE]"]
        return Response([f"data: {event}\n\n" for event in events], mimetype="text/event-stream")

    return routes


def _asked(body: _Completion) -> dict[str, Any]:
    """The user's last message as the question, and those before it as its history."""
    turns: list[dict[str, Any]] = []
    for message in body.messages:
        if message.role == "user" and message.text.strip():
            turns.append({"question": message.text})
        elif message.role == "assistant" and turns and message.text != _NO_ANSWER:
            answer = message.text.partition(_SOURCES)[0][:MAX_CHARACTERS]
            turns[-1]["answer"] = re.sub(r"\\(\W|_)", r"\1", answer)
    if not turns or "answer" in turns[-1]:
        raise InputError("messages: they must end with the user's question, as text")
    *history, last = turns[-_TURNS - 1 :]
    cut = [turn | {"question": turn["question"][: limits.QUESTION_CHARACTERS]} for turn in history]
    return last | {"history": cut}


def _worded(reply: Reply) -> str:
    """The answer and its sources, in Markdown that also reads well as plain text."""
    result = reply.result
    if result.generated:
        texts, quotes = [result.generated.text], result.generated.quotes
    elif result.abstains:
        return _NO_ANSWER
    else:
        texts, quotes = [one.display_text for one in result.parts], result.parts
        texts[:0] = [_VERDICTS[result.yesno]] if result.yesno else []
        texts[:0] = [result.computed.text] if result.computed else []
    sources = [_CORRECTED.format(_escaped(reply.correction.question))] if reply.correction else []
    sources += dict.fromkeys(_source(one) for one in quotes if one.id is not None)
    return _escaped("\n\n".join(texts)) + _SOURCES + "；".join(sources)


def _source(answer: Answer) -> str:
    place = " › ".join([str(answer.id), *answer.section])
    name = _escaped(place if answer.page is None else f"{place}，第 {answer.page} 页")
    if not re.match("https?://", answer.url or "", re.IGNORECASE):
        return name
    address = quote(answer.url or "", "%/:?#&=+@!$,;", errors="replace")
    return "[{}]({})".format(name.replace("]", r"\]"), address)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
