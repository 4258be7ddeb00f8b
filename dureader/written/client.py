"""An OpenAI-compatible endpoint, with a bound on how long its calls may take."""

import asyncio
import ipaddress
import os
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from dureader.errors import InputError, needs_extra
from dureader.written.failures import NotWritten

Messages = Sequence[Mapping[str, str]]
When = Literal["always", "unsure"]
_Value = TypeVar("_Value")

KEY_VARIABLE, _OPENAI_KEY_VARIABLE = "DUREADER_LLM_API_KEY", "OPENAI_API_KEY"
TIMEOUT_SECONDS, CONTEXT_TOKENS = 30.0, 4000
_AT_ONCE = 8
_MAX_TOKENS, _MAX_BYTES = 2000, 1 << 20
_SECRET_LENGTH = 8  # Local servers take placeholders such as "none", which are also words.
_STREAMED = "X-Stainless-Raw-Response"  # The SDK reads this header back from its own request.
_CAP, _NEWER_CAP = "max_tokens", "max_completion_tokens"
_NO_THINKING = "--llm-option enable_thinking=false"


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class LanguageModel:
    """A model at an endpoint, with the operator's settings for it. Threads may share it.

    The SDK's own timeout is for each read, which a reply that trickles in never reaches. So calls
    run on an event loop of their own, where they can be cancelled.

    Args:
        timeout: The seconds that a job may take: its turn, its calls and their `retries`.
        when: With "unsure", it is sent no question that the reader is sure of.
        context: The tokens that a prompt and its reply may take together.
        options: Fields of each request, which replace ours. None leaves one of ours out.
    """

    def __init__(
        self,
        url: str,
        name: str,
        timeout: float = TIMEOUT_SECONDS,
        retries: int = 0,
        *,
        when: When = "always",
        context: int = CONTEXT_TOKENS,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        with needs_extra("llm", "--llm"):
            import openai
        self.name, self.timeout, self.when, self.context = name, timeout, when, context
        self.calls = 0
        """How many requests have been sent, including any that were refused."""
        self._is_openai, self._key = _is_openai(url), key_for(url)
        is_local = _is_loopback(_host(url))
        try:
            # Neither a redirect nor a proxy in front of loopback may take the passages elsewhere.
            connections = openai.DefaultAsyncHttpxClient(
                follow_redirects=False,
                trust_env=not is_local,
                event_hooks={"request": [] if self._is_openai else [self._replace_headers]},
            )
        except Exception as error:  # Its message may hold the proxy's password.
            raise InputError(
                f"--llm cannot use this shell's proxy or certificates ({type(error).__name__})."
                " ALL_PROXY, HTTPS_PROXY and HTTP_PROXY must start with http://, https:// or"
                " socks5://, which needs the package socksio. SSL_CERT_FILE must name a file."
            ) from None
        client = openai.AsyncOpenAI(
            base_url=url,
            api_key=self._key or "none",
            timeout=None,
            max_retries=retries,
            http_client=connections,
        )
        self._create = client.chat.completions.with_streaming_response.create
        self._options = dict(options or {})
        self._cap = _NEWER_CAP if _NEWER_CAP in self._options else _CAP
        self._refused: set[str] = set()
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="llm", daemon=True).start()

    def complete(self, messages: Messages) -> str:
        """Make one call and wait for its text. Raises `NotWritten`."""
        return self.start(lambda: self.ask(messages)).result()

    def start(self, job: Callable[[], Awaitable[_Value]]) -> Future[_Value]:
        """Run a job that calls `ask`. Cancelling the future closes its connection."""

        async def in_turn() -> _Value:
            try:
                async with asyncio.timeout(self.timeout), self._turns:
                    return await job()
            except TimeoutError:
                cause = f"the language model did not answer within {self.timeout:g} seconds"
                raise NotWritten("timeout", cause) from None

        return asyncio.run_coroutine_threadsafe(in_turn(), self._loop)

    async def ask(
        self, messages: Messages, schema: Mapping[str, Any] | None = None, tokens: int = _MAX_TOKENS
    ) -> str:
        """The reply's text, of at most `tokens`. The endpoint may ignore the JSON `schema`."""
        import openai

        wanted = {"name": "reply", "schema": schema, "strict": True}
        shape = {"response_format": {"type": "json_schema", "json_schema": wanted}}
        fields: dict[str, Any] = {**(shape if schema else {}), "temperature": 0, self._cap: tokens}
        try:
            text = _text(await self._negotiate(messages, fields))
        except openai.APIStatusError as error:
            raise _refusal(error.status_code, str(error.body), self._is_openai) from None
        except NotWritten:
            raise
        except Exception as error:  # The SDK does not wrap what fails while a body is read.
            cause = f"the connection to the language model failed ({type(error).__name__})"
            raise NotWritten("unreachable", cause) from None
        return text.replace(self._key, "…") if len(self._key) >= _SECRET_LENGTH else text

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

    async def _negotiate(self, messages: Messages, fields: Mapping[str, Any]) -> bytes:
        """Endpoints differ in the fields that they take, so after a 400 one of ours is left out.

        A 400 may be about this request alone. Later calls leave a field out only if the endpoint
        named it, and they always try a cap on the tokens.
        """
        import openai

        settled = self._refused | self._options.keys()
        ours = {key: value for key, value in fields.items() if key not in settled}
        theirs = {key: value for key, value in self._options.items() if value is not None}
        refused: set[str] = set()
        while True:
            try:
                body = await self._post(messages, ours | theirs)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                said = str(error.body)
                if not ours or "enable_thinking" in said:
                    raise
                named = [key for key in ours if key in said]
                value = ours.pop(key := (named or list(ours))[0])
                if key == _CAP and _NEWER_CAP in said:
                    ours[_NEWER_CAP] = value
                elif named == [key] and key not in (_CAP, _NEWER_CAP):
                    refused.add(key)
            else:
                self._refused |= refused
                self._cap = _NEWER_CAP if _NEWER_CAP in ours else self._cap
                return body

    async def _post(self, messages: Any, fields: Mapping[str, Any]) -> bytes:
        self.calls += 1
        body = bytearray()
        async with self._create(model=self.name, messages=messages, extra_body=fields) as response:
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


def _text(body: bytes) -> str:
    """A reply without its thinking, whose opening tag some chat templates put in the prompt."""
    try:
        choice = _Completion.model_validate_json(body).choices[0]
    except ValidationError:
        raise NotWritten("malformed", "the endpoint's reply is no chat completion") from None
    text = (choice.message.content or "").strip()
    thinks = text.startswith("<think>") or ("</think>" in text and not text.startswith("{"))
    said = text.partition("</think>")[2].strip() if thinks else text
    if choice.finish_reason == "length" or (thinks and not said):
        raise NotWritten(
            "cut_off",
            "the language model ran out of tokens before it had answered; give it more with "
            f"--llm-option max_tokens=4000, or turn its thinking off, as with {_NO_THINKING}",
        )
    if choice.message.content is None:
        raise NotWritten("malformed", "the endpoint's reply holds no text")
    return said


def _refusal(status: int, said: str, is_openai: bool) -> NotWritten:
    """What the endpoint `said` only chooses the hint, because it may quote the key."""
    if status == 429:
        return NotWritten("rate_limited", "the language model is limiting its rate (status 429)")
    if status in (401, 403) and is_openai:
        hint = f"check {KEY_VARIABLE} or {_OPENAI_KEY_VARIABLE}"
    elif status in (401, 403):
        hint = f"check {KEY_VARIABLE} ({_OPENAI_KEY_VARIABLE} is sent only to OpenAI)"
    elif status >= 500:
        hint = "it failed, and its own log should say why"
    elif "enable_thinking" in said:
        hint = f"it may need {_NO_THINKING}"
    elif status in (400, 413, 422):
        hint = "check --llm-model, --llm-context and --llm-option"
    else:
        hint = "check --llm-model, and whether --llm needs /v1"
    return NotWritten("refused", f"the language model answered with status {status}; {hint}")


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
