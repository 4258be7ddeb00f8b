"""An OpenAI-compatible endpoint, with a bound on how long a call may take."""

import asyncio
import ipaddress
import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from dureader.answering.written.failures import NotWritten
from dureader.errors import InputError, needs_extra

Messages = Sequence[Mapping[str, str]]

KEY_VARIABLE, _OPENAI_KEY_VARIABLE = "DUREADER_LLM_API_KEY", "OPENAI_API_KEY"
TIMEOUT_SECONDS = 30.0
_AT_ONCE = 8
_MAX_TOKENS, _MAX_BYTES = 2000, 1 << 20
_SECRET_LENGTH = 8  # Local servers take placeholders such as "none", which are also words.
_STREAMED = "X-Stainless-Raw-Response"  # The SDK reads this header back from its own request.


class _Message(BaseModel):
    content: str


class _Choice(BaseModel):
    message: _Message


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class LanguageModel:
    """Threads may share it. `timeout` covers a whole call: its turn, its `retries` and its reply.

    The SDK's own timeout is for each read, which a reply that trickles in never reaches. So calls
    run on an event loop of their own, where they can be cancelled.
    """

    def __init__(
        self, url: str, name: str, timeout: float = TIMEOUT_SECONDS, retries: int = 0
    ) -> None:
        with needs_extra("llm", "--llm"):
            import openai
        self.name, self.timeout = name, timeout
        self._is_openai, self._key = _is_openai(url), key_for(url)
        # Neither a redirect nor a proxy in front of loopback may take the passages elsewhere.
        connections = openai.DefaultAsyncHttpxClient(
            follow_redirects=False,
            trust_env=not _is_loopback(_host(url)),
            event_hooks={"request": [] if self._is_openai else [self._replace_headers]},
        )
        client = openai.AsyncOpenAI(
            base_url=url,
            api_key=self._key or "none",
            timeout=None,
            max_retries=retries,
            http_client=connections,
        )
        self._create = client.chat.completions.with_streaming_response.create
        self._takes_options = True
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="llm", daemon=True).start()

    def complete(self, messages: Messages, schema: Mapping[str, Any] | None = None) -> str:
        """The text of the reply, or `NotWritten`. The endpoint may ignore the JSON `schema`."""
        return self.start(messages, schema).result()

    def start(self, messages: Messages, schema: Mapping[str, Any] | None = None) -> Future[str]:
        """As `complete`, without waiting. Cancelling the future closes the connection."""
        return asyncio.run_coroutine_threadsafe(self._complete(messages, schema), self._loop)

    async def _replace_headers(self, request: Any) -> None:
        """Send our own headers only. The SDK adds whatever `OPENAI_*` variables hold."""
        streamed = request.headers.get(_STREAMED)
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": "dureader",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
                "Authorization": f"Bearer {self._key or 'none'}",
                _STREAMED: streamed,
            }
        )

    async def _complete(self, messages: Messages, schema: Mapping[str, Any] | None) -> str:
        import openai

        try:
            async with asyncio.timeout(self.timeout), self._turns:
                body = await self._negotiate(messages, schema)
        except TimeoutError:
            cause = f"the language model did not answer within {self.timeout:g} seconds"
            raise NotWritten("timeout", cause) from None
        except openai.APIStatusError as error:
            raise _refusal(error.status_code, self._is_openai) from None
        except NotWritten:
            raise
        except Exception as error:  # The SDK does not wrap what fails while a body is read.
            cause = f"the connection to the language model failed ({type(error).__name__})"
            raise NotWritten("unreachable", cause) from None
        try:
            text = _Completion.model_validate_json(body).choices[0].message.content
        except ValidationError:
            raise NotWritten("malformed", "the endpoint's reply is no chat completion") from None
        return text.replace(self._key, "…") if len(self._key) >= _SECRET_LENGTH else text

    async def _negotiate(self, messages: Messages, schema: Mapping[str, Any] | None) -> bytes:
        """Endpoints differ in the options that they refuse, and all take a call with none."""
        import openai

        options: dict[str, Any] = {"temperature": 0, "max_tokens": _MAX_TOKENS}
        if schema:
            wanted = {"name": "reply", "schema": schema, "strict": True}
            options["response_format"] = {"type": "json_schema", "json_schema": wanted}
        if self._takes_options:
            try:
                return await self._post(messages, options)
            except (openai.BadRequestError, openai.UnprocessableEntityError):
                pass
        body = await self._post(messages, {})
        self._takes_options = False
        return body

    async def _post(self, messages: Any, options: Mapping[str, Any]) -> bytes:
        body = bytearray()
        async with self._create(model=self.name, messages=messages, **options) as response:
            async for part in response.iter_bytes():
                body += part
                if len(body) > _MAX_BYTES:
                    raise NotWritten("malformed", "the endpoint's reply is over 1 MiB")
        return bytes(body)


def key_for(url: str) -> str:
    """The key that the environment holds for an endpoint, or "". OpenAI's goes only to OpenAI."""
    for variable in (KEY_VARIABLE, *[_OPENAI_KEY_VARIABLE] * _is_openai(url)):
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise InputError(f"{variable} holds a character that no key has. Set it again.")
            return key
    return ""


def _is_openai(url: str) -> bool:
    return f".{_host(url)}".endswith(".api.openai.com") and urlsplit(url).scheme == "https"


def _refusal(status: int, is_openai: bool) -> NotWritten:
    if status == 429:
        return NotWritten("rate_limited", "the language model is limiting its rate (status 429)")
    key = f"{KEY_VARIABLE} ({_OPENAI_KEY_VARIABLE} is sent only to OpenAI)"
    if is_openai:
        key = f"{KEY_VARIABLE} or {_OPENAI_KEY_VARIABLE}"
    advice = {401: key, 403: key, 404: "--llm-model, and whether --llm needs /v1"}
    hint = f"; check {advice[status]}" if status in advice else ""
    return NotWritten("refused", f"the language model answered with status {status}{hint}")


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise InputError("--llm must be an http or https address, such as http://127.0.0.1:8080/v1")


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
